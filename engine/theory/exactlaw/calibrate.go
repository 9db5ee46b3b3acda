package exactlaw

import (
	"errors"
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/theory/expect"
	"monro/engine/theory/tolerance"
)

// errCoarse asks for a finer quadrature before any work is spent on this one.
var errCoarse = errors.New("the quadrature is too coarse")

// converge solves the recursion, with ever finer quadratures if it needs any, until their error is accepted.
func (r *update) converge(t *Target) (*api.StationaryLaw, error) {
	r.wanted = 1e-7 * math.Sqrt(t.Alpha)
	fineness := 0.75
	result, err := r.solve(t, fineness)
	for ; errors.Is(err, errCoarse); result, err = r.solve(t, fineness) {
		fineness *= 2
	}
	if err != nil || r.misfit == 0 {
		return result, err
	}
	r.wanted = math.Inf(1)
	for round, done := 0, false; !done; round++ {
		fineness, r.misfit = fineness*[]float64{4.0 / 3, 2, 2}[round], 0
		finer, err := r.solve(t, fineness)
		if round > 0 && errors.Is(err, errCostly) {
			break
		} else if err != nil {
			return nil, err
		}
		change := 4*math.Abs(finer.W1.Value-result.W1.Value) + r.misfit*t.sigma(t.Direction)
		done = change <= max(tolerance.LawAccepted*finer.W1.Value, 4*finer.W1.Error) || round == 2 || r.work > 4*ampleWork
		result = finer
		result.W1.Error += change
	}
	return result, nil
}

// calibrate holds the outcomes at x against the expectations that located the root, which are adaptive and far more
// accurate. An error in the mean would move the law by 1/√α times as much, so it is removed. The relative error of the
// first two moments is noted as the recursion's misfit, and fails the outcomes if finer ones are wanted and affordable.
func (o *outcomes) calibrate(r *update, roots []expr.Expr, x []float64, fineness float64) error {
	n := len(roots)
	squares := expr.Map(roots, func(e expr.Expr) expr.Expr { return r.Graph.Mul(e, e) })
	inputs, at := r.point(x)
	q, err := expect.New(r.Model, inputs, slices.Concat(roots, squares), 1)
	if err != nil {
		return err
	}
	misfit, err := q.Verify(at)
	if err != nil {
		return err
	}
	want, _, err := q.Mean(at)
	if err != nil {
		return err
	}
	gap := slices.Clone(want)
	o.visit(x, func(from, _ int, probability float64, values []float64) {
		for i, v := range values {
			gap[i] -= o.Stationary[from] * probability * v
			gap[n+i] -= o.Stationary[from] * probability * v * v
		}
	})
	if misfit <= 1e-9 { // their rule then converges so fast that it is exact to rounding
		misfit = 1e-15
	}
	for i, square := range want[n:] {
		if square > 0 {
			misfit = max(misfit, math.Abs(gap[i])/math.Sqrt(square), math.Abs(gap[n+i])/square)
		}
	}
	if o.quadrature = o.quadrature || !(misfit < 1e-12); !o.quadrature {
		return nil
	}
	o.correction, r.misfit = gap[:n], max(r.misfit, misfit)
	if misfit > r.wanted && fineness < 6 && o.work*math.Exp2(float64(o.smooth)) < ampleWork/1000 {
		r.misfit = 0
		return errCoarse
	}
	return nil
}

// point returns the recursion's coordinates and the step sizes, with their values at x.
func (r *update) point(x []float64) (inputs []expr.Expr, at []float64) {
	inputs, at = slices.Clone(r.leaves), slices.Clone(x)
	for _, step := range r.Steps {
		inputs, at = append(inputs, step.Leaf), append(at, step.Schedule.Value())
	}
	return inputs, at
}
