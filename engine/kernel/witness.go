package kernel

import (
	"cmp"
	"math"
	"slices"

	"monro/engine/dense"
)

// The first paths of each batch on a GPU are also stepped on the CPU, from the same random numbers. These witnesses
// show what float32 has cost, whatever the cause.
const witnesses = 32

const (
	// No witness may be off by more than this part of the spread among paths.
	maxGap = 0.01
	// Their mean error may not pass this part of the ensemble's standard error.
	maxBias = 0.5
	// What is the same on all paths must keep this relative precision.
	maxRelative = 1e-5
	// A state may be off by this much in any case, since float32 has no smaller numbers.
	negligible = 0x1p-100
)

// jury compares quantities on the witnesses.
type jury struct {
	paths int64 // of the ensemble
	// excused is how many witnesses may have parted from their twins. Rounding turns about one comparison in ten
	// million the other way, which moves a path and leaves the law as it is.
	excused int
}

func newJury(paths, k int64, compares bool) jury {
	j := jury{paths: paths}
	if compares && k >= 1000 {
		j.excused = int(min(1+k/10000, witnesses/4))
	}
	return j
}

// agrees reports whether what float32 got is as good as what float64 wants. Errors up to slack do not count.
func (j jury) agrees(got, want []float64, slack float64) bool {
	var errors, finite []float64
	for i, w := range want {
		if dense.Finite(w) != dense.Finite(got[i]) {
			return false
		}
		if dense.Finite(w) {
			errors, finite = append(errors, got[i]-w), append(finite, w)
		}
	}
	if len(errors) <= j.excused {
		return true
	}
	slices.SortFunc(errors, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	errors = errors[:len(errors)-j.excused]
	worst, size, spread := math.Abs(errors[len(errors)-1]), math.Abs(finite[0]), deviation(finite)
	if spread <= 1e-14*size { // nothing but float64's own rounding
		return worst <= maxRelative*size+slack
	}
	return worst <= maxGap*spread+slack && math.Abs(mean(errors)) <= maxBias*spread/math.Sqrt(float64(j.paths))+slack
}

func mean(values []float64) (sum float64) {
	for _, x := range values {
		sum += x / float64(len(values))
	}
	return sum
}

// deviation is the mean distance from the mean: a little under the standard deviation, and no square can overflow.
func deviation(values []float64) (sum float64) {
	middle := mean(values)
	for _, x := range values {
		sum += math.Abs(x-middle) / float64(len(values))
	}
	return sum
}
