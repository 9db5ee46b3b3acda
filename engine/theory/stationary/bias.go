package stationary

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory"
	"monro/engine/theory/recursion"
	"monro/engine/theory/tolerance"
)

// correct adds the bias and the sharp constant to a limit, and says why if it cannot.
func (p *problem) correct(l *Limit, brief bool) []api.Assumption {
	declined := func(id api.AssumptionID, err error) []api.Assumption {
		return []api.Assumption{theory.Assume(id, theory.Reason(id, err).Status, "%v", err)}
	}
	corrector := sync.OnceValue(p.noise.W)
	if !brief && len(p.noise.Chains) > 0 {
		l.Dependence = p.dependence(l.Direction, corrector)
	}
	bias, err := p.bias()
	if err != nil {
		return declined(api.BiasKnown, err)
	}
	l.Bias = entries(bias, p.own)
	if l.SharpCorrection, err = p.sharp(l, corrector, brief); err != nil {
		if least := math.Abs(floats.Dot(l.Bias, l.Direction)); least > 0 {
			l.W1AtLeast = &least
		}
		return declined(api.SharpConstant, err)
	}
	return nil
}

// bias solves H·b = ½ h″[Σ] + E[∂V(x*, Z′) ξ] + (the mean of the update's terms in α²), which is E[x′ − x] = 0 at
// second order (Huo, Zhang, Chen and Xie, 2024, for the first two parts).
func (p *problem) bias() ([]float64, error) {
	for v, smoothness := range p.Smoothness {
		if !tolerance.Below(2, smoothness) || p.Rows()[v].Chains && !tolerance.Below(1, p.NoiseSmoothness[v]) {
			return nil, theory.Undecided(api.Smooth,
				"the update of %s has a kink at the root, or one of its derivatives does, so the bias may be of another order than α", p.List(v))
		}
	}
	shift, err := p.secondOrder()
	if err != nil {
		return nil, err
	}
	feedback, err := p.noise.Feedback(p.gains)
	if err != nil {
		return nil, err
	}
	curvature, err := p.MeanCurvature(p.Root, p.sigma)
	if err != nil {
		return nil, err
	}
	floats.Add(shift, floats.MulTo(feedback, p.gains, dense.Along(feedback, 1, curvature)))
	return p.solveTensor(shift, 1), nil
}

// secondOrder is the mean at the root of the terms of second order in the updates, over α².
// It fails if a term between the first and the second order, or a filter, would shift the mean in another way.
func (p *problem) secondOrder() ([]float64, error) {
	g, second, square := p.Model.Graph, make([]expr.Expr, len(p.X)), recursion.Order{Power: 2 * p.step.Power}
	for v, rest := range p.Rest {
		for _, t := range rest.Terms {
			switch order := t.Compare(square); {
			case order > 0:
			case order < 0 || p.Filter != nil:
				return nil, theory.Undecided(api.BiasKnown, "the update of %s has a term of order %.4g in the step", p.List(v), t.Power/p.step.Power)
			default:
				second[v] = g.Div(t.Value, expr.Const(p.step.Constant*p.step.Constant))
			}
		}
		if slices.ContainsFunc(rest.Jumps, func(j recursion.MovingJump) bool { return j.Exponent == 0 && (len(j.Draws) > 0 || p.Touches(j.Edge)) }) {
			return nil, theory.Undecided(api.BiasKnown, "the update of %s has a jump whose place moves with the step", p.List(v))
		}
	}
	if err := p.CheckFilter(p.step); err != nil {
		return nil, err
	}
	return p.MeanAt(p.X, second...)
}
