package study

import (
	"slices"

	"monro/engine/api"
	"monro/engine/theory/rates"
)

// Exponents is the part of a theory that a phase diagram draws, by observable. It is a small fraction of the whole.
type Exponents struct {
	Predicted map[string]PredictedExponent `json:"predicted"`
	// LocalSlope holds the exact curves' slopes at the steps asked for.
	LocalSlope map[string][]float64 `json:"localSlope,omitempty"`
}

// PredictedExponent is the rate of an observable that is a squared error.
type PredictedExponent struct {
	Exponent float64  `json:"exponent"`
	Kind     api.Kind `json:"kind"`
	Margin   float64  `json:"margin"`
	Slowest  bool     `json:"slowest"` // whether its state is on the slowest time scale
}

// exponents derives no more of a theory than that part.
func exponents(request TheoryRequest) (*Exponents, error) {
	a, err := request.analyse()
	if err != nil {
		return nil, err
	}
	report := rates.Analyse(a, rates.Options{Bare: true})
	r := &TheoryResult{Rates: report.Rates, Falling: report.Falling}
	if !request.Quick {
		r.Exact, _ = exactMoments(a, request.At)
	}
	return new(r.exponents()), nil
}

func (r *TheoryResult) exponents() Exponents {
	e := Exponents{Predicted: map[string]PredictedExponent{}}
	if r.Exact != nil {
		e.LocalSlope = r.Exact.LocalSlope
	}
	var slowest []string
	if r.Falling != nil && len(r.Falling.Scales) > 0 {
		slowest = r.Falling.Scales[len(r.Falling.Scales)-1].States
	}
	for state, rate := range r.Rates {
		for ; rate != nil; rate = rate.Tracking {
			for _, name := range rate.Observables {
				e.Predicted[name] = PredictedExponent{rate.Exponent, rate.Kind, rate.Margin, slices.Contains(slowest, state)}
			}
		}
	}
	return e
}
