package papers

import (
	"math"

	"monro/engine/api"
	"monro/engine/theory"
	"monro/engine/theory/recursion"
	"monro/engine/theory/tolerance"
)

// Tracker is a state that takes in the same remainder as a slow state, and cancels it there once both are at rest.
type Tracker struct {
	State, Slow string
	Step        recursion.Scale
	FirstStep   float64
	A, S        float64 // the exponents of the fast step and of the squared remainder
	Pull        float64 // its contraction a step is about Pull · k̄^−c, where c is its step's exponent
	SlowRate    float64 // r, the same for the slow state
}

// Window is (29): the exponents between which the tracker's must lie.
func (t Tracker) Window() [2]float64 {
	return [2]float64{tolerance.Round(t.A), tolerance.Round(min(1, (1+t.S)/2))}
}

// Harm returns the last k̄ at which the tracker raises the mean square error by more than 0.1%, or NaN. The remainder's
// mean falls as k̄^−q, and noise gives the error's term from noise in units of that mean's square.
// In those units the tracker's shortfall d and the plain and tracked means y and w obey
//
//	d′ = −q + (q − k̄γ_k) d,  y′ = 1 + (q − r) y,  w′ = d + (q − r) w
//
// in log k̄. So it overshoots by more than the whole bias while k̄γ_k is below about s.
func (t Tracker) Harm(q, first float64, noise func(k float64) float64) float64 {
	const h, horizon = 0.05, 1e300
	d, y, w, last := 1.0, 0.0, 0.0, math.NaN()
	for k := first; k < horizon && q < t.SlowRate; k *= math.Exp(h) {
		strength := t.Pull * math.Pow(k, 1-t.Step.Exponent)
		d = (d - h*q) / (1 + h*(strength-q))
		y, w = (y+h)/(1+h*(t.SlowRate-q)), (w+h*d)/(1+h*(t.SlowRate-q))
		if floor := noise(k); w*w+floor > 1.001*(y*y+floor) {
			last = k
		} else if strength > 4*q {
			break
		}
	}
	return last
}

// Conditions are the window (29), the bound γ_k ≤ 1, and whether the tracker helps, given the last k at which it does harm.
func (t Tracker) Conditions(harmUntil float64) []api.Assumption {
	const inside = 0.01
	low, high, step, c := t.Window()[0], t.Window()[1], t.Step, t.Step.Exponent
	window := theory.Assume(api.TrackerWindow, theory.HoldsIf(tolerance.Below(low, c) && tolerance.Below(c, high)),
		"the step %s of the tracker %s has exponent c = %.4g; the window is %.4g < c < %.4g", step.Name, t.State, c, low, high,
	).With("c", tolerance.Round(c)).With("low", low).With("high", high)
	if margin := min(inside, (high-low)/2); window.Status == api.Fails && margin > 0 {
		window = suggest(window, "c =", tolerance.Round(min(max(c, low+margin), high-margin)))
	}
	first := t.Pull / step.Constant * t.FirstStep
	size := theory.Assume(api.TrackerStep, theory.HoldsIf(!tolerance.Below(1, first)),
		"at k = 0 the tracker %s moves by %.4g of its error, and may move by at most 1", t.State, first).With("gamma_0", first)
	if size.Status == api.Fails {
		size = suggest(size, "the constant of "+step.Name+" at", step.Constant/first)
	}
	helps := theory.Assume(api.TrackerBenefit, api.Holds, "the tracker %s keeps up with the falling remainder", t.State)
	if !math.IsNaN(harmUntil) {
		helps = theory.Assume(api.TrackerBenefit, api.Fails,
			"the tracker %s lags behind the falling remainder and overcorrects: it makes the error larger until about k = %.2g, "+
				"and helps once k·%s is well above s = %.4g", t.State, harmUntil, step.Name, t.S).With("until", harmUntil)
		helps = suggest(helps, "the constant of "+step.Name+" at", step.Constant/t.Pull*t.S*math.Pow(max(1, step.Offset), c-1))
	}
	return []api.Assumption{window.About(t.Slow), size.About(t.Slow), helps.About(t.Slow)}
}
