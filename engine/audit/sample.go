package audit

import (
	"math"

	"monro/engine/dense"

	"gonum.org/v1/gonum/floats"
)

// sample has a value for each path, and its mean is an estimate. Paths are independent, so any sum of samples from the
// same paths has an honest standard error, however its parts depend on each other.
type sample []float64

func (s sample) mean() float64 { return floats.Sum(s) / float64(len(s)) }

func (s sample) deviation() float64 {
	mean, size, squares := s.mean(), s.reach(), 0.0
	if size == 0 {
		return 0
	}
	for _, x := range s {
		squares += (x - mean) / size * ((x - mean) / size)
	}
	return size * math.Sqrt(squares/float64(len(s)-1))
}

// reach is the range of the values, which keeps their powers from overflow and underflow.
func (s sample) reach() float64 { return floats.Max(s) - floats.Min(s) }

func (s sample) stderr() float64 { return s.deviation() / math.Sqrt(float64(len(s))) }

// combine is p·s + q·t.
func combine(p float64, s sample, q float64, t sample) sample {
	sum := floats.ScaleTo(make(sample, len(s)), p, s)
	floats.AddScaled(sum, q, t)
	return sum
}

// linearise gives a sample for a smooth function of the means of others, by the delta method.
func linearise(value float64, slopes []float64, of ...sample) sample {
	result := make(sample, len(of[0]))
	for i, s := range of {
		floats.AddScaled(result, slopes[i], s)
	}
	floats.AddConst(value-result.mean(), result)
	return result
}

// varianceOf is E y² − (E y)², times a factor.
func varianceOf(y, square sample, factor float64) sample {
	mean := y.mean()
	return linearise(factor*(square.mean()-mean*mean), []float64{factor, -2 * factor * mean}, square, y)
}

// fewestCarriers is how many paths must share a tail's weight for the standard error to be trusted on that side.
const fewestCarriers = 20

// margins gives how far below and above the mean an interval of z standard errors must reach.
//
// It reaches further on the side of the skew, which is taken half as large again, since samples understate it. Where a
// few paths carry a tail, the sample says nothing of how much more it holds, and that side has no end.
func (s sample) margins(z float64) (below, above float64) {
	mean, sd, n := s.mean(), s.deviation(), float64(len(s))
	if !(sd > 0) {
		return sd, sd
	}
	var cubes float64
	var fourths [2]float64
	for _, x := range s {
		d := (x - mean) / sd
		cubes += d * d * d
		if d > 0 {
			fourths[1] += d * d * d * d
		} else {
			fourths[0] += d * d * d * d
		}
	}
	student := z + (z*z*z+z)/(4*n)
	shift := skewShift(1.5*cubes/n, n, z)
	reach := [2]float64{student + max(-shift, 0), student + max(shift, 0)}
	for side := range reach {
		if carriers := n * n / fourths[side]; carriers < fewestCarriers {
			reach[side] = math.Inf(1)
		}
	}
	return reach[0] * sd / math.Sqrt(n), reach[1] * sd / math.Sqrt(n)
}

// skewShift is how many more standard errors the studentised mean of n skewed values needs: the first term of its
// Cornish-Fisher expansion.
func skewShift(skewness, n, z float64) float64 { return skewness / math.Sqrt(n) * (2*z*z + 1) / 6 }

// standard says how cautious an interval is.
type standard struct {
	z           float64 // standard errors on each side
	leastFactor float64 // a limit is taken to be approached at least this fast: see limitOf. 0 assumes nothing.
}

// interval is an estimate with its range.
type interval struct {
	value, low, high float64
	// doubt says why the range may miss the truth. It can then confirm a claim, but not refute one.
	doubt string
}

var unknown = interval{value: math.NaN(), low: math.NaN(), high: math.NaN()}

func (i interval) width() float64 { return i.high - i.low }

func (s sample) interval(by standard) interval {
	mean := s.mean()
	below, above := s.margins(by.z)
	return interval{value: mean, low: mean - below, high: mean + above}
}

// limitOf bounds the limit of three estimates, whose distance from it should shrink by at least a factor each time.
//
// The slowest such approach leaves change/(factor − 1) still to go after a change, in a direction that a turning point
// may hide. The change over both stages is the better measured, so it sets the allowance, and its error joins that of
// the last estimate. The last stage counts if it is clearly larger. Two corrections may partly cancel in a change, so
// where no least factor is assumed, a change that is beyond doubt counts twice.
func limitOf(first, second, last sample, factor float64, by standard) interval {
	factor = max(factor, by.leastFactor)
	early, late, both := combine(1, first, -1, second), combine(1, second, -1, last), combine(1, first, -1, last)
	remainder := max(math.Abs(both.mean())/(factor*factor-1), (math.Abs(late.mean())-2*late.stderr())/(factor-1))
	if by.leastFactor == 0 {
		remainder += max(math.Abs(both.mean())-2*both.stderr(), 0) / (factor*factor - 1)
	}
	noise := by.z * both.stderr() / (factor*factor - 1)
	below, above := last.margins(by.z)
	value := last.mean()
	limit := interval{value: value, low: value - remainder - math.Hypot(below, noise), high: value + remainder + math.Hypot(above, noise)}
	excess := math.Abs(late.mean()) - math.Abs(early.mean())/factor
	if excess > 3*math.Hypot(late.stderr(), early.stderr()/factor)+1e-12*math.Abs(value) {
		limit.doubt = "the simulation has not settled"
	}
	return limit
}

// near reports whether two numbers differ by at most a fraction of the larger.
func near(x, y, fraction float64) bool {
	return math.Abs(x-y) <= fraction*max(math.Abs(x), math.Abs(y))
}

// largest is the size of the largest finite value, or 0.
func largest(values []float64) (size float64) {
	for _, x := range values {
		if dense.Finite(x) {
			size = max(size, math.Abs(x))
		}
	}
	return size
}
