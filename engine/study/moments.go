package study

import (
	"monro/engine/api"
	"monro/engine/theory"
	"monro/engine/theory/field"
	"monro/engine/theory/moments"
	"monro/engine/theory/rates"
)

// exactMoments gives the mean of each observable at some steps. It binds the model's observables.
func exactMoments(a *field.Analysis, at []float64) (*moments.Result, []api.Assumption) {
	if len(at) == 0 {
		return nil, nil
	}
	if err := bind(a.Model); err != nil {
		return nil, []api.Assumption{theory.Reason(api.ExactMoments, err)}
	}
	return moments.Compute(a, a.Model.Observables, at, rates.Offset(a.Model))
}
