package papers

import (
	"fmt"
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
	"monro/engine/theory/local"
	"monro/engine/theory/recursion"
	"monro/engine/theory/tolerance"
)

// suggest adds the nearest value that would meet a condition.
func suggest(a api.Assumption, what string, value float64) api.Assumption {
	a.Detail += fmt.Sprintf("; it would hold with %s %.6g", what, value)
	return a.With("nearest", value)
}

// timeScales is a recursion with falling steps, linearised at its root.
type timeScales struct {
	*local.Linear
	noise *local.Noise
}

// TimeScales checks what section 2 asks of the falling steps that the model chooses.
func TimeScales(lin *local.Linear, noise *local.Noise) []api.Assumption {
	c := timeScales{lin, noise}
	chosen := slices.DeleteFunc(slices.Clone(c.Levels), func(l *local.Level) bool { return l.Exponent == 0 || c.onlyAverages(l) })
	if len(chosen) == 0 {
		return nil
	}
	list := []api.Assumption{c.noiseCondition()}
	for i, l := range chosen {
		contraction, pull := c.contraction(l)
		list = append(list, contraction)
		if l.Harmonic() {
			list = append(list, c.strength(l, pull))
		}
		// The conditions on k₀ are those of a fast step and a slow one.
		if paired := len(chosen) > 1 && (i == 0 || l.Harmonic()); paired && l.Exact && pull > 0 {
			list = append(list, offsetCondition(l, l.Offset, pull))
		}
		for _, faster := range chosen[:i] {
			list = append(list, c.ordering(faster, l))
		}
	}
	if c.Slowest().Harmonic() && !chosen[0].Harmonic() {
		list = append(list, exponentCondition(chosen[0]))
	}
	return list
}

// Localisation is Assumption 4.1, for states whose drift is not linear.
func Localisation(states string) api.Assumption {
	return theory.Assume(api.Localisation, api.Unknown,
		"the drift of %s is not linear, and was expanded at the root only; the rates hold if the paths come near it and stay", states)
}

// Regularity is Assumption 2.2 near the root, given the orders of the even and the odd part of a state's remainder,
// and the largest factor that was seen before the lower one.
func Regularity(state string, even, odd, size float64) api.Assumption {
	order := min(even, odd)
	rho := tolerance.Round(order - 1)
	switch {
	case math.IsInf(rho, 1):
		return theory.Assume(api.Regularity, api.Holds, "the drift of %s has no remainder in the fast error near the root", state).About(state)
	case rho < 0:
		return theory.Assume(api.Regularity, api.Fails,
			"the remainder of %s has order %.4g, so ρ = %.4g; the nearest ρ in [0, 1] is 0", state, order, rho).With("rho", rho).About(state)
	}
	a := theory.Assume(api.Regularity, api.Holds, "near the root the remainder of %s has order %.4g or more, so ρ = %.4g will do",
		state, order, min(rho, 1)).With("rho", rho).About(state)
	if tolerance.Below(odd, even) {
		a.Detail += "; its leading term is odd, and so has no mean (Remark 3.3)"
	}
	if size > 0 {
		a = a.With("L_R", size)
		a.Detail += fmt.Sprintf("; the largest factor seen is L_R = %.4g", size)
	}
	return a
}

// onlyAverages reports whether a level has no step that the model chooses.
func (c timeScales) onlyAverages(l *local.Level) bool {
	return !slices.ContainsFunc(l.Vars, func(v int) bool { return c.Model.States[c.StateOf(v)].Average == nil })
}

func exponentCondition(fast *local.Level) api.Assumption {
	a := theory.Assume(api.StepExponents, theory.HoldsIf(tolerance.Below(0.5, fast.Exponent)),
		"the fast step %s has exponent a = %.4g, and the slow one 1; the paper takes 1/2 < a < 1", fast.Name, fast.Exponent,
	).With("a", tolerance.Round(fast.Exponent))
	if a.Status == api.Fails {
		return suggest(a, "a =", 0.51)
	}
	return a
}

// noiseCondition is (11) and (12).
func (c timeScales) noiseCondition() api.Assumption {
	const instead = "; its long-run covariance takes the place of its covariance"
	correlated := dense.Where(len(c.X), func(v int) bool { return c.Correlated(c.noise, v) })
	switch moments, known := c.noise.Moments(); {
	case known && moments <= 4:
		return theory.Assume(api.Martingale, api.Fails, "the noise has moments of order below %.4g only, and so no fourth moment", moments).With("dof", moments)
	case len(correlated) > 0 && c.Filter != nil:
		return theory.Assume(api.Martingale, api.Fails, "the noise passes through a state with no step size, which the paper does not allow"+instead)
	case len(correlated) > 0:
		return theory.Assume(api.Martingale, api.Fails, "the noise depends on its past, so it is no martingale difference"+instead)
	case slices.ContainsFunc(c.Rows(), func(row recursion.Row) bool { return row.Chains }) && !c.Additive():
		return theory.Assume(api.Martingale, api.Unknown, "the noise is a martingale difference at the root; elsewhere it reads a chain, and may not be one")
	case !known:
		return theory.Assume(api.Martingale, api.Unknown, "the noise is a martingale difference with a variance; its fourth moment was not checked")
	}
	return theory.Assume(api.Martingale, api.Holds, "the noise is a martingale difference with finite fourth moments")
}

// contraction is (10). It returns the best λ or b: the norm is convex in the step, so the first step decides.
// If that step is too large, it returns the value for small steps, the least eigenvalue of the symmetric part.
func (c timeScales) contraction(l *local.Level) (api.Assumption, float64) {
	const name = api.Contraction
	letter, symbol, step := "A", "λ", l.Name
	if len(l.Faster) > 0 || l.Harmonic() {
		letter, symbol = "B", "b"
	}
	if c.Conserved != nil {
		return theory.Assume(name, api.Fails, "the roots form a line or a plane, and no step contracts along it; the rates are those across it"), 0
	}
	a := dense.ScaledMatrix(1/l.Constant, l.Drift)
	limit, _ := dense.Extremes(a)
	if !(limit > 0) {
		return theory.Assume(name, api.Fails,
			"on the time scale %s, the symmetric part of %s has the eigenvalue %.4g, so no step contracts the Euclidean norm; "+
				"the eigenvalues of %[2]s itself have real parts of %.4[4]g or more, which is enough for the rates",
			step, letter, limit, l.Rate/l.Constant).With(symbol, limit), limit
	}
	pull := func(size float64) float64 {
		return (1 - dense.OperatorNorm(dense.Shifted(dense.ScaledMatrix(-size, a), 1))) / size
	}
	first := c.Schedule(l.Scale)(0)
	if best := min(pull(first), limit); best > 0 {
		return theory.Assume(name, api.Holds, "‖I − %s·%s‖ ≤ 1 − %s·%[1]s at every step, with %[3]s = %.6[4]g",
			step, letter, symbol, best).With(symbol, best), best
	}
	failed := theory.Assume(name, api.Fails, "at k = 0 the step %s = %.4g is too large: ‖I − %[1]s·%[3]s‖ = %.4[4]g",
		step, first, letter, 1-first*pull(first)).With(symbol, limit)
	return suggest(failed, "the first step just below", boundary(1e-12*first, first, func(s float64) bool { return pull(s) > 0 })), limit
}

// boundary bisects, on a log scale, for the point at which a test that holds at low stops holding.
func boundary(low, high float64, holds func(float64) bool) float64 {
	for high > low*(1+1e-7) {
		if middle := math.Sqrt(low) * math.Sqrt(high); holds(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// strength is (15).
func (c timeScales) strength(l *local.Level, b float64) api.Assumption {
	if b <= 0 {
		b = l.Rate / l.Constant
	}
	r := b * l.Constant
	a := theory.Assume(api.Strength, theory.HoldsIf(tolerance.Below(0.5, r)),
		"for the step %s, r = bβ₀ = %.4g × %.4g = %.4g, and must be above 1/2", l.Name, b, l.Constant, r).With("r", r)
	if !tolerance.Same(r, l.Rate) {
		a.Detail += fmt.Sprintf(" (the rates turn on the eigenvalues, which give r = %.4g)", l.Rate)
	}
	if a.Status == api.Fails {
		return suggest(a, "β₀ just above", 0.5/b)
	}
	return a
}

// offsetCondition is what section 2 asks of k₀: 4a/k₀ ≤ λα₀k₀^−a ≤ 1/4 for the fast step, bβ₀/k₀ ≤ 1/2 for the slow one, and k₀ ≥ 2.
func offsetCondition(l *local.Level, k0, pull float64) api.Assumption {
	const name = api.Offset
	a, strength := l.Exponent, pull*l.Constant
	first := strength * math.Pow(k0, -a)
	least := max(2, 2*strength)
	detail := fmt.Sprintf("for the step %s, k₀ = %.6g and bβ = %.4g at k = 0; the paper asks for bβ ≤ 1/2 and k₀ ≥ 2", l.Name, k0, first)
	if !l.Harmonic() {
		least = max(2, math.Pow(4*strength, 1/a), math.Pow(4*a/strength, 1/(1-a)))
		detail = fmt.Sprintf("for the step %s, k₀ = %.6g and λα = %.4g at k = 0; the paper asks for 4a/k₀ = %.4g ≤ λα ≤ 1/4 and k₀ ≥ 2",
			l.Name, k0, first, 4*a/k0)
	}
	result := theory.Assume(name, theory.HoldsIf(!tolerance.Below(k0/least, 1)), "%s", detail).With("k0", k0)
	if result.Status == api.Holds {
		return result
	}
	result = suggest(result, "the same numerator and k₀ =", math.Ceil(least*(1-1e-12)))
	if !l.Harmonic() && k0 >= max(2, 16*a) {
		nearest := min(max(first, 4*a/k0), 0.25) / first * l.Constant
		result.Detail += fmt.Sprintf(", or with this k₀ and the numerator at %.6g", nearest)
	}
	result.Detail += "; the same rates hold after a burn-in"
	return result
}

// ordering tells whether the step that is smaller in the end is the larger one for a while. That is no failure for
// a step between the fast and the slow one, such as a tracker's, unless the faster states read what it moves.
func (c timeScales) ordering(fast, slow *local.Level) api.Assumption {
	const name, horizon = api.StepOrder, 1e300
	quick, late := c.Schedule(fast.Scale), c.Schedule(slow.Scale)
	inverted := func(k float64) bool { return late(k-1) > quick(k-1)*(1+1e-12) }
	last := horizon
	for last >= 1 && !inverted(last) {
		last = math.Floor(last / max(2, math.Sqrt(last/1e12)))
	}
	if last < 1 {
		return theory.Assume(name, api.Holds, "the slower step %s is never larger than the faster step %s", slow.Name, fast.Name)
	}
	until := math.Ceil(boundary(last, horizon, inverted) - 1)
	if !slow.Harmonic() && !slices.Contains(dense.Pick(c.Downstream(slow.Vars...), fast.Vars), true) {
		return theory.Assume(name, api.Holds, "%s falls faster than %s. It is the larger until k = %.3g, which does no harm, since %s does not read %s",
			slow.Name, fast.Name, until, c.List(fast.Vars...), c.List(slow.Vars...)).With("until", until)
	}
	when := "for the whole run"
	if until < float64(c.Model.Run.Steps) {
		when = "early in the run"
	}
	a := theory.Assume(name, api.Fails, "the slower step %s is larger than the faster step %s %s, until k = %.3g",
		slow.Name, fast.Name, when, until).With("until", until)
	if inverted(1) {
		return suggest(a, "the constant of "+slow.Name+" at", slow.Constant*quick(0)/late(0))
	}
	return a
}
