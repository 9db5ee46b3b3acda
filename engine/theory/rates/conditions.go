package rates

import (
	"fmt"
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
)

// suggest adds the nearest value that would meet a condition.
func suggest(a api.Assumption, what string, value float64) api.Assumption {
	a.Detail += fmt.Sprintf("; it would hold with %s %.6g", what, value)
	return a.With("nearest", value)
}

// conditions checks what section 2 of the paper asks of the falling steps that the model chooses.
// The predictions need less, so a failure here does not stop them.
func (c *cone) conditions() []api.Assumption {
	chosen := slices.DeleteFunc(slices.Clone(c.levels), func(l *level) bool { return l.exponent == 0 || c.onlyAverages(l) })
	if len(chosen) == 0 {
		return nil
	}
	list := []api.Assumption{c.noiseCondition()}
	for i, l := range chosen {
		contraction, pull := c.contraction(l)
		list = append(list, contraction)
		if l.harmonic() {
			list = append(list, c.strength(l, pull))
		}
		// The conditions on k₀ are those of a fast step and a slow one.
		paired := len(chosen) > 1 && (i == 0 || l.harmonic())
		if offset, exact := offsetOf(c.sys.Model, l.scale.Size); paired && exact && pull > 0 {
			list = append(list, offsetCondition(l, offset, pull))
		}
		for _, faster := range chosen[:i] {
			list = append(list, c.ordering(faster, l))
		}
	}
	if c.slowest().harmonic() && !chosen[0].harmonic() {
		list = append(list, exponentCondition(chosen[0]))
	}
	return list
}

// onlyAverages reports whether a level has no step that the model chooses.
func (c *cone) onlyAverages(l *level) bool {
	return !slices.ContainsFunc(l.vars, func(v int) bool { return c.sys.Model.States[c.stateOf[v]].Average == nil })
}

func exponentCondition(fast *level) api.Assumption {
	a := theory.Assume(api.StepExponents, theory.HoldsIf(below(0.5, fast.exponent)),
		"the fast step %s has exponent a = %.4g, and the slow one 1; the paper takes 1/2 < a < 1", fast.scale.Name, fast.exponent,
	).With("a", round(fast.exponent))
	if a.Status == api.Fails {
		return suggest(a, "a =", 0.51)
	}
	return a
}

// noiseCondition is (11) and (12).
func (c *cone) noiseCondition() api.Assumption {
	switch moments := c.moments(); {
	case moments <= 4:
		return theory.Assume(api.Martingale, api.Fails,
			"noise with %.4g degrees of freedom has no fourth moment; it would have one with more than 4", moments).With("dof", moments)
	case slices.ContainsFunc(c.all, c.remembers):
		return theory.Assume(api.Martingale, api.Fails,
			"the noise depends on its past, so it is no martingale difference; its long-run covariance takes the place of its covariance")
	}
	return theory.Assume(api.Martingale, api.Holds, "the noise is a martingale difference with finite fourth moments")
}

// contraction is (10). It returns the best λ or b: the norm is convex in the step, so the first step decides.
// If that step is too large, it returns the value for small steps, the least eigenvalue of the symmetric part.
func (c *cone) contraction(l *level) (api.Assumption, float64) {
	const name = api.Contraction
	letter, symbol, step := "A", "λ", l.scale.Name
	if len(l.faster) > 0 || l.harmonic() {
		letter, symbol = "B", "b"
	}
	a := scaledMatrix(1/l.scale.Constant, l.drift)
	limit, _ := dense.Extremes(a)
	if !(limit > 0) {
		return theory.Assume(name, api.Fails,
			"on the time scale %s, the symmetric part of %s has the eigenvalue %.4g, so no step contracts the Euclidean norm; "+
				"the eigenvalues of %[2]s itself have real parts of %.4[4]g or more, which is enough for the rates",
			step, letter, limit, l.rate/l.scale.Constant).With(symbol, limit), limit
	}
	pull := func(size float64) float64 { return (1 - dense.OperatorNorm(shifted(scaledMatrix(-size, a), 1))) / size }
	first := schedule(c.sys.Model, l.scale.Size)(0)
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
func (c *cone) strength(l *level, b float64) api.Assumption {
	if b <= 0 {
		b = l.rate / l.scale.Constant
	}
	r := b * l.scale.Constant
	a := theory.Assume(api.Strength, theory.HoldsIf(below(0.5, r)),
		"for the step %s, r = bβ₀ = %.4g × %.4g = %.4g, and must be above 1/2", l.scale.Name, b, l.scale.Constant, r).With("r", r)
	if !same(r, l.rate) {
		a.Detail += fmt.Sprintf(" (the rates turn on the eigenvalues, which give r = %.4g)", l.rate)
	}
	if a.Status == api.Fails {
		return suggest(a, "β₀ just above", 0.5/b)
	}
	return a
}

// offsetCondition is what section 2 asks of k₀: 4a/k₀ ≤ λα₀k₀^−a ≤ 1/4 for the fast step, bβ₀/k₀ ≤ 1/2 for the slow one, and k₀ ≥ 2.
func offsetCondition(l *level, k0, pull float64) api.Assumption {
	const name = api.Offset
	a, strength := l.exponent, pull*l.scale.Constant
	first := strength * math.Pow(k0, -a)
	least := max(2, 2*strength)
	detail := fmt.Sprintf("for the step %s, k₀ = %.6g and bβ = %.4g at k = 0; the paper asks for bβ ≤ 1/2 and k₀ ≥ 2", l.scale.Name, k0, first)
	if !l.harmonic() {
		least = max(2, math.Pow(4*strength, 1/a), math.Pow(4*a/strength, 1/(1-a)))
		detail = fmt.Sprintf("for the step %s, k₀ = %.6g and λα = %.4g at k = 0; the paper asks for 4a/k₀ = %.4g ≤ λα ≤ 1/4 and k₀ ≥ 2",
			l.scale.Name, k0, first, 4*a/k0)
	}
	result := theory.Assume(name, theory.HoldsIf(!below(k0/least, 1)), "%s", detail).With("k0", k0)
	if result.Status == api.Holds {
		return result
	}
	result = suggest(result, "the same numerator and k₀ =", math.Ceil(least*(1-1e-12)))
	if !l.harmonic() && k0 >= max(2, 16*a) {
		nearest := min(max(first, 4*a/k0), 0.25) / first * l.scale.Constant
		result.Detail += fmt.Sprintf(", or with this k₀ and the numerator at %.6g", nearest)
	}
	result.Detail += "; the same rates hold after a burn-in"
	return result
}

// ordering tells whether the step that is smaller in the end is the larger one for a while. That is no failure for
// a step between the fast and the slow one, such as a tracker's, unless the faster states read what it moves.
func (c *cone) ordering(fast, slow *level) api.Assumption {
	const name, horizon = api.StepOrder, 1e300
	m := c.sys.Model
	quick, late := schedule(m, fast.scale.Size), schedule(m, slow.scale.Size)
	inverted := func(k float64) bool { return late(k-1) > quick(k-1)*(1+1e-12) }
	last := horizon
	for last >= 1 && !inverted(last) {
		last = math.Floor(last / max(2, math.Sqrt(last/1e12)))
	}
	if last < 1 {
		return theory.Assume(name, api.Holds, "the slower step %s is never larger than the faster step %s", slow.scale.Name, fast.scale.Name)
	}
	until := math.Ceil(boundary(last, horizon, inverted) - 1)
	if !slow.harmonic() && !slices.Contains(dense.Pick(downstream(c.acts, slow.vars), fast.vars), true) {
		return theory.Assume(name, api.Holds, "%s falls faster than %s. It is the larger until k = %.3g, which does no harm, since %s does not read %s",
			slow.scale.Name, fast.scale.Name, until, c.list(fast.vars), c.list(slow.vars)).With("until", until)
	}
	when := "for the whole run"
	if until < float64(m.Run.Steps) {
		when = "early in the run"
	}
	a := theory.Assume(name, api.Fails, "the slower step %s is larger than the faster step %s %s, until k = %.3g",
		slow.scale.Name, fast.scale.Name, when, until).With("until", until)
	if inverted(1) {
		return suggest(a, "the constant of "+slow.scale.Name+" at", slow.scale.Constant*quick(0)/late(0))
	}
	return a
}
