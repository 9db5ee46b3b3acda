package rates

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
)

// tracker is a state that takes in the same remainder as a slow state, and cancels it there once both are at rest.
type tracker struct {
	*cone
	own, slow []int
	a, c, s   float64 // the exponents of the fast step, of its own step and of the squared remainder
	pull      float64 // its contraction a step is about pull · k̄^−c
	r         float64 // that of the slow state, likewise
}

func (c *cone) findTracker(slow []int, remainder shape) *tracker {
	inverse, err := invert(c.jacobian)
	if remainder.direction == nil || err != nil {
		return nil
	}
	rest := apply(inverse, remainder.direction)
	at := slices.IndexFunc(c.all, func(v int) bool {
		return remainder.direction[v] != 0 && rest[v] != 0 && !isZero(slices.Concat(block(c.jacobian, slow, []int{v})...))
	})
	if at < 0 || !isZero(dense.Pick(rest, slow)) {
		return nil
	}
	t := &tracker{cone: c, own: c.sys.Variables(c.stateOf[at]), slow: slow, a: c.fastest(c.curved(at)), c: c.levelOf(at).exponent}
	t.s = t.a * remainder.order()
	t.pull, t.r = -c.jacobian[at][at]*c.sys.Scales[c.sys.ScaleOf[at]].Constant, c.levelOf(slow[0]).rate
	return t
}

func (t *tracker) describe(rate *api.Rate, offset float64) *api.Tracker {
	report := &api.Tracker{
		State: t.list(t.own), Exponent: round(t.c), Window: [2]float64{round(t.a), round(min(1, (1+t.s)/2))},
		Untracked: rate.Exponent, HarmUntil: math.NaN(),
	}
	if rate.RemainderMean == nil {
		return report
	}
	report.Untracked = min(rate.Exponent, round(2*rate.RemainderMean.Exponent))
	if t.levelOf(t.slow[0]).harmonic() {
		report.HarmUntil = t.harm(rate, max(1, offset)) - offset
	}
	return report
}

// harm returns the last k̄ at which the tracker raises the mean square error by more than 0.1%, or NaN.
// With q = s/2 and in units of the remainder's mean, the tracker's shortfall d and the plain and tracked means y and w obey
//
//	d′ = −q + (q − k̄γ_k) d,  y′ = 1 + (q − r) y,  w′ = d + (q − r) w
//
// in log k̄. So it overshoots by more than the whole bias while k̄γ_k is below about s.
func (t *tracker) harm(rate *api.Rate, first float64) float64 {
	const h, horizon = 0.05, 1e300
	q, last := rate.RemainderMean.Exponent, math.NaN()
	unit := t.levelOf(t.slow[0]).scale.Constant * norm(rate.RemainderMean.Vector)
	noise := termOf(rate, api.Noise)
	d, y, w := 1.0, 0.0, 0.0
	for k := first; k < horizon && q < t.r; k *= math.Exp(h) {
		strength := t.pull * math.Pow(k, 1-t.c)
		d = (d - h*q) / (1 + h*(strength-q))
		y, w = (y+h)/(1+h*(t.r-q)), (w+h*d)/(1+h*(t.r-q))
		floor := 0.0
		if noise.Constant > 0 {
			floor = noise.Constant * math.Pow(k, 2*q-noise.Exponent) / (unit * unit)
		}
		if w*w+floor > 1.001*(y*y+floor) {
			last = k
		} else if strength > 4*q {
			break
		}
	}
	return last
}

// conditions are the window (29), the bound γ_k ≤ 1, and whether the tracker helps.
func (t *tracker) conditions(report *api.Tracker) []api.Assumption {
	const inside = 0.01
	low, high, step := report.Window[0], report.Window[1], t.sys.Scales[t.sys.ScaleOf[t.own[0]]]
	window := theory.Assume(api.TrackerWindow, theory.HoldsIf(below(low, t.c) && below(t.c, high)),
		"the step %s of the tracker %s has exponent c = %.4g; the window is %.4g < c < %.4g", step.Name, report.State, t.c, low, high,
	).With("c", report.Exponent).With("low", low).With("high", high)
	if margin := min(inside, (high-low)/2); window.Status == api.Fails && margin > 0 {
		window = suggest(window, "c =", round(min(max(t.c, low+margin), high-margin)))
	}
	first := t.pull / step.Constant * schedule(t.sys.Model, step.Size)(0)
	size := theory.Assume(api.TrackerStep, theory.HoldsIf(!below(1, first)),
		"at k = 0 the tracker %s moves by %.4g of its error, and may move by at most 1", report.State, first).With("gamma_0", first)
	if size.Status == api.Fails {
		size = suggest(size, "the constant of "+step.Name+" at", step.Constant/first)
	}
	const benefit = api.TrackerBenefit
	helps := theory.Assume(benefit, api.Holds, "the tracker %s keeps up with the falling remainder", report.State)
	if !math.IsNaN(report.HarmUntil) {
		offset, _ := offsetOf(t.sys.Model, step.Size)
		helps = theory.Assume(benefit, api.Fails,
			"the tracker %s lags behind the falling remainder and overcorrects: it makes the error larger until about k = %.2g, "+
				"and helps once k·%s is well above s = %.4g", report.State, report.HarmUntil, step.Name, t.s).With("until", report.HarmUntil)
		helps = suggest(helps, "the constant of "+step.Name+" at", step.Constant/t.pull*t.s*math.Pow(max(1, offset), t.c-1))
	}
	state := t.list(t.slow)
	return []api.Assumption{window.About(state), size.About(state), helps.About(state)}
}
