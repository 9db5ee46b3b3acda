package stationary

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
)

// correct adds the bias and the sharp constant to a limit, and says why if it cannot.
func (p *problem) correct(l *Limit, brief bool) []api.Assumption {
	declined := func(name api.AssumptionID, err error) []api.Assumption {
		reason := theory.Reason(name, err)
		return []api.Assumption{theory.Assume(name, reason.Status, "%s", reason.Detail)}
	}
	var w [][]float64
	corrector := func() [][]float64 {
		if w == nil {
			w = p.noise.W()
		}
		return w
	}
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
	if !p.smooth {
		return nil, theory.Failed(api.Smooth, "the mean field has a kink at its root, so the bias may be of a lower order than α")
	}
	shift, err := p.sys.Push(p.step)
	if err != nil {
		return nil, err
	}
	drift, err := p.noise.Feedback(p.gains)
	if err != nil {
		return nil, err
	}
	for _, axis := range p.axes() {
		bend, err := p.sys.Curvature(p.root.X, axis)
		if err != nil {
			return nil, err
		}
		floats.AddScaled(drift, 0.5, bend)
	}
	floats.Mul(drift, p.gains)
	floats.Add(shift, drift)
	if math.IsNaN(floats.Sum(shift) * 0) {
		return nil, theory.Failed(api.Smooth, "the mean field has no finite second derivative at its root")
	}
	return p.schur.Tensor(shift, 1), nil
}

// axes returns vectors whose outer products add up to Σ. There are none if the drift is affine, and so has no curvature.
func (p *problem) axes() [][]float64 {
	n := len(p.sigma)
	var eigen mat.EigenSym
	if p.sys.Affine() || !eigen.Factorize(mat.NewSymDense(n, slices.Concat(p.sigma...)), true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	axes := dense.Zeros(n, n)
	for i, value := range eigen.Values(nil) {
		floats.Scale(math.Sqrt(max(value, 0)), mat.Col(axes[i], i, &vectors))
	}
	return axes
}
