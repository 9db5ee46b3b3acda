package study

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"monro/engine/api"
	"monro/engine/stats"
)

func (l *law) result(_ goal, options api.ResultOptions, seconds float64) any {
	return l.describe(options, seconds)
}

func (l *law) describe(options api.ResultOptions, seconds float64) *api.LawResult {
	l.sort()
	n := l.samples()
	r := &api.LawResult{
		State: l.state.Name, Direction: l.Direction, Alpha: l.Alpha, Sigma: l.Sigma,
		Paths: l.ensemble.Paths, Seed: strconv.FormatUint(l.ensemble.Seed, 10), Samples: n, Diverged: l.diverged,
		BurnIn: l.BurnIn, Stationary: l.Stationary, Partial: n < l.ensemble.Paths,
		PathSteps: float64(n) * float64(l.lastStep()), Seconds: seconds, Sine: l.mean(math.Sin),
	}
	for _, power := range []func(y float64) float64{
		func(y float64) float64 { return y },
		func(y float64) float64 { return y * y },
		func(y float64) float64 { return y * y * y },
		func(y float64) float64 { return y * y * y * y },
	} {
		m := l.mean(power)
		r.Moments, r.MomentErrors = append(r.Moments, m.Value), append(r.MomentErrors, m.Stderr)
	}
	r.W1, r.Notes = l.distance()
	if options.Detail && len(l.sorted) > 0 {
		r.Histogram, r.CDFDifference, r.QQ = l.density(), l.cdfDifference(), l.quantilePairs()
		r.Cloud = slices.DeleteFunc(slices.Clone(l.cloud[:]), func(point []float64) bool { return point == nil })
	}
	return r
}

func (l *law) mean(f func(float64) float64) api.Mean {
	if l.diverged > 0 {
		return api.Mean{Value: math.NaN(), Stderr: math.NaN()}
	}
	var moments stats.Moments
	var values [stats.MaxBlock]float64
	for block := range slices.Chunk(l.sorted, len(values)) {
		for i, y := range block {
			values[i] = f(y)
		}
		moments.Add(0, values[:len(block)])
	}
	value, stderr := moments.Estimate()
	return api.Mean{Value: value, Stderr: stderr}
}

func (l *law) distance() (w api.SampledW1, notes []string) {
	nan := math.NaN()
	w = api.SampledW1{Value: nan, Low: nan, High: nan, Floor: nan}
	switch {
	case l.diverged > 0:
		return w, []string{fmt.Sprintf("%d of %d paths diverged, so there is no distance and no mean.", l.diverged, l.samples())}
	case len(l.sorted) == 0:
		return w, nil
	}
	w = stats.GaussianW1(l.sorted, l.Sigma)
	if w.Resolved = w.Low > 0; w.Resolved {
		return w, nil
	}
	if len(l.sorted) == 1 {
		return w, []string{"One sample gives no interval."}
	}
	// With the floor at a quarter of the distance, the estimate is good to about a tenth.
	hidden := fmt.Sprintf("The sampling floor, %.2g, hides the distance, which is below %.2g.", w.Floor, w.High)
	if needed := stats.SamplesFor(l.Expected/4, l.Sigma); l.Expected > 0 && needed > float64(len(l.sorted)) {
		w.SamplesNeeded = roundUp(needed)
		return w, []string{fmt.Sprintf("%s Theory puts it near %.2g: about %g samples would show it.", hidden, l.Expected, w.SamplesNeeded)}
	}
	w.SamplesNeeded = roundUp(16 * float64(len(l.sorted)))
	return w, []string{fmt.Sprintf("%s About %g samples would show a distance as small as this floor.", hidden, w.SamplesNeeded)}
}

// roundUp rounds a count up to two significant digits.
func roundUp(n float64) float64 {
	unit := math.Pow10(max(int(math.Log10(n))-1, 0))
	return math.Ceil(n/unit) * unit
}

// cdf is the fraction of the samples that are at most y. Diverged paths rank last.
func (l *law) cdf(y float64) float64 {
	return float64(sort.Search(len(l.sorted), func(i int) bool { return l.sorted[i] > y })) / float64(l.samples())
}

// grid spans the Gaussian to four standard deviations, and all but the outer thousandths of the samples.
func (l *law) grid(points int) []float64 {
	tail := len(l.sorted) / 1000
	lo, hi := min(-4*l.Sigma, l.sorted[tail]-l.Sigma/4), max(4*l.Sigma, l.sorted[len(l.sorted)-1-tail]+l.Sigma/4)
	return floats.Span(make([]float64, points), lo, hi)
}

func (l *law) density() *api.Histogram {
	bins := min(max(int(2*math.Cbrt(float64(len(l.sorted)))), 20), 160) // Rice's rule
	d := &api.Histogram{Edges: l.grid(bins + 1)}
	for i, hi := range d.Edges[1:] {
		d.Density = append(d.Density, (l.cdf(hi)-l.cdf(d.Edges[i]))/(hi-d.Edges[i]))
	}
	return d
}

func (l *law) cdfDifference() *api.CDFDifference {
	grid := l.grid(401)
	return &api.CDFDifference{Y: grid, Value: each(grid, func(y float64) float64 { return l.cdf(y) - distuv.UnitNormal.CDF(y/l.Sigma) })}
}

// quantilePairs spaces its ranks evenly on the Gaussian's axis, so that the tails are seen.
func (l *law) quantilePairs() *api.QuantilePairs {
	n, pairs, previous := float64(l.samples()), &api.QuantilePairs{}, -1
	for _, z := range floats.Span(make([]float64, 161), -4, 4) {
		if rank := int(distuv.UnitNormal.CDF(z) * n); rank > previous && rank < len(l.sorted) {
			pairs.Gaussian = append(pairs.Gaussian, l.Sigma*distuv.UnitNormal.Quantile((float64(rank)+0.5)/n))
			pairs.Sample, previous = append(pairs.Sample, l.sorted[rank]), rank
		}
	}
	return pairs
}
