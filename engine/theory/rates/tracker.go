package rates

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory/papers"
	"monro/engine/theory/tolerance"
)

// findTracker looks for a state that takes in the same remainder as some slow variables, and cancels it there at rest.
func (p *problem) findTracker(slow []int, remainder shape) *papers.Tracker {
	if remainder.direction == nil {
		return nil
	}
	inverse, err := dense.CleanInverse(p.Pulled)
	if err != nil {
		return nil
	}
	rest := dense.CleanApply(inverse, remainder.direction)
	v := slices.IndexFunc(p.all, func(v int) bool {
		return remainder.direction[v] != 0 && rest[v] != 0 && dense.LargestEntry(dense.Block(p.Jacobian, slow, []int{v})) != 0
	})
	if v < 0 || !dense.IsZero(dense.Pick(rest, slow)) {
		return nil
	}
	step, a := p.Scale(v), p.fastest(p.remainder.curved[v])
	return &papers.Tracker{
		State: p.List(v), Slow: p.List(slow...), Step: step, FirstStep: p.Schedule(step)(0),
		A: a, S: a * remainder.order(), Pull: -p.Jacobian[v][v] * step.Constant, SlowRate: p.levelOf(slow[0]).rate,
	}
}

// describeTracker says what a tracker does for a slow state on the level l.
func describeTracker(t *papers.Tracker, l *level, rate *api.Rate, offset float64) *api.Tracker {
	report := &api.Tracker{State: t.State, Exponent: tolerance.Round(t.Step.Exponent), Window: t.Window(), Untracked: rate.Exponent, HarmUntil: math.NaN()}
	if rate.RemainderMean == nil {
		return report
	}
	q := rate.RemainderMean.Exponent
	report.Untracked = min(rate.Exponent, tolerance.Round(2*q))
	if unit, noise := l.Constant*dense.Norm(rate.RemainderMean.Vector), termOf(rate, api.Noise); l.Harmonic() {
		report.HarmUntil = t.Harm(q, max(1, offset), func(k float64) float64 {
			if !(noise.Constant > 0) {
				return 0
			}
			return noise.Constant * math.Pow(k, 2*q-noise.Exponent) / (unit * unit)
		}) - offset
	}
	return report
}
