package audit

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"monro/engine/api"
	"monro/engine/dense"
)

// Summary is the part of a run's JSON that is compared with theory.
type Summary struct {
	K, Counts   []float64
	Observables map[string]Means
}

// Means are those of one observable, at each step of a summary.
type Means struct {
	Mean, Stderr []Number
	Slope        struct{ Value, Low, High Number }
}

// Remarks says where a run that someone else has sized contradicts an exact curve, or has not reached an asymptote.
func Remarks(run Summary, t *Theory) (remarks []api.Remark) {
	for _, name := range slices.Sorted(maps.Keys(run.Observables)) {
		means := run.Observables[name]
		if n := len(run.K); n == 0 || len(run.Counts) != n || len(means.Mean) != n || len(means.Stderr) != n {
			continue
		}
		for _, remark := range []api.Remark{run.againstCurve(name, t), run.againstAsymptote(name, t)} {
			if remark.Observable = name; remark.Kind != "" {
				remarks = append(remarks, remark)
			}
		}
	}
	return remarks
}

// margin is how far a mean may be from the truth by chance. Only its standard error is known, so its skewness is taken
// to be twice that of a squared normal error: see sample.margins. It is NaN if there is no standard error to trust.
func (r Summary) margin(means Means, at int, z float64) float64 {
	const skewness, fewest = 6, 32
	stderr, n := float64(means.Stderr[at]), r.Counts[at]
	if n < fewest {
		return math.Inf(1)
	}
	return stderr * (z + skewShift(skewness, n, z))
}

// againstCurve finds the steps at which a run misses an exact curve. A miss or two early on is put down to events that
// the paths have not met yet.
func (r Summary) againstCurve(name string, t *Theory) api.Remark {
	means, curve, errors := r.Observables[name], floatsOf(t.Exact.Observables[name]), floatsOf(t.Exact.Errors[name])
	if len(curve) != len(t.Exact.K) || len(errors) != len(curve) {
		return api.Remark{}
	}
	z, size := threshold(len(r.K)*len(r.Observables)), 0.0
	for _, root := range t.Equilibrium {
		size = max(size, largest(floatsOf(root)))
	}
	var remark api.Remark
	compared, misses, missesLast := 0, 0, false
	for i, k := range t.Exact.K {
		at, found := slices.BinarySearch(r.K, k)
		if !found || !dense.Finite(curve[i]) || !dense.Finite(float64(means.Mean[at])) {
			continue
		}
		mean, margin := float64(means.Mean[at]), r.margin(means, at, z)
		size = max(size, math.Abs(mean))
		// The relative part covers a GPU's float32.
		off := math.Abs(mean-curve[i]) - roundingError*size - 1e-4*math.Abs(mean) - 3*errors[i]
		compared++
		switch missesLast = true; {
		case off > margin:
			remark = api.Remark{Kind: api.Contradicts, K: k, Text: fmt.Sprintf(
				"The run contradicts the exact curve of %s: at k = %s its mean is %s ± %s, and the curve is at %s. "+
					"Either the paths miss rare events that carry the mean, or the curve is wrong.",
				name, numeral(k, 7), numeral(mean, 4), numeral(float64(means.Stderr[at]), 2), numeral(curve[i], 4))}
		case math.IsNaN(margin) && off > math.Abs(curve[i])/2:
			remark = api.Remark{Kind: api.FewPaths, K: k, Text: fmt.Sprintf(
				"The run misses the exact curve of %s: at k = %s its mean is %s, and the curve is at %s. "+
					"A few paths carry this mean, so the run is no test of the curve.",
				name, numeral(k, 7), numeral(mean, 3), numeral(curve[i], 3))}
		default:
			missesLast = false
			continue
		}
		misses++
	}
	if !missesLast && 4*misses <= compared {
		return api.Remark{}
	}
	return remark
}

// againstAsymptote compares a run's last mean with the asymptote, or its slope if the constant is not known.
func (r Summary) againstAsymptote(name string, t *Theory) api.Remark {
	last, means, rate := len(r.K)-1, r.Observables[name], t.rateOf(name)
	k := r.K[last]
	if rate == nil || k < 2 {
		return api.Remark{}
	}
	remark := func(kind api.RemarkKind, format string, args ...any) api.Remark {
		return api.Remark{Kind: kind, K: k, Text: fmt.Sprintf(format, args...)}
	}
	if from := float64(rate.HoldsFrom); from > k {
		return remark(api.TooEarly, "The asymptote of %s holds only from about k = %s, and the run has reached %s.", name, numeral(from, 1), numeral(k, 7))
	}
	asymptote := 0.0
	for _, term := range rate.knownTerms() {
		asymptote += term.at(k + t.Falling.Offset)
	}
	const z = 3
	mean, slope, exponent := float64(means.Mean[last]), means.Slope, float64(rate.Exponent)
	if margin := r.margin(means, last, z); asymptote > 0 && rate.Kind == "sharp" {
		if math.IsNaN(margin) {
			margin = asymptote / 2
		}
		if math.Abs(mean-asymptote) > resolution*asymptote+margin {
			return remark(api.NotReached, "The run has not reached the asymptote of %s: at k = %s its mean is %s times as large.",
				name, numeral(k, 7), numeral(mean/asymptote, 3))
		}
		return api.Remark{}
	}
	allowed := resolution*exponent + float64(slope.High-slope.Low)*z/4 // The interval is two standard errors each way.
	if off := float64(slope.Value) + exponent; off > allowed || off < -allowed && rate.Kind == "sharp" {
		return remark(api.NotReached, "The run has not reached the rate of %s: up to k = %s its slope is %s, and the limit is %s.",
			name, numeral(k, 7), numeral(float64(slope.Value), 3), numeral(-exponent, 3))
	}
	return api.Remark{}
}

// numeral writes a number to some digits, with a short exponent.
func numeral(x float64, digits int) string {
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−").Replace(strconv.FormatFloat(x, 'g', digits, 64))
}
