package study

import (
	"slices"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/theory"
	"monro/engine/theory/local"
	"monro/engine/theory/manifold"
	"monro/engine/theory/moments"
)

// exactMoments gives the mean of each observable at some steps.
func exactMoments(a *local.Analysis, at []float64) (*api.ExactMeans, []api.Assumption) {
	if len(at) == 0 {
		return nil, nil
	}
	bound := *a.Model // the model itself keeps its limit(x)
	bound.Observables = slices.Clone(bound.Observables)
	err := bound.Bind(func(state int) ([]expr.Expr, error) {
		root, err := a.Limit(state)
		return expr.Consts(root), err
	}, func(state int) ([]expr.Expr, error) { return manifold.Of(a, state) })
	if err != nil {
		return nil, []api.Assumption{theory.Reason(api.ExactMoments, err)}
	}
	return moments.Compute(a, bound.Observables, at, a.Offset)
}
