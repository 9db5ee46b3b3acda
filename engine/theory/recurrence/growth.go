package recurrence

import (
	"errors"
	"math"

	"monro/engine/dense"
)

// GrowthRate returns the logarithm of the spectral radius of I + G at the given factors, over the unknowns that are
// wanted and those that they read. size is that of the terms of G, which sets the scale of its rounding error.
// The work is taken from the budget.
func (sys *System) GrowthRate(factors []float64, budget *int) (rate, size float64, err error) {
	rate = math.Inf(-1)
	for _, b := range sys.partition() {
		n := len(b.members)
		if 15*n*n*n > *budget {
			return 0, 0, ErrBudget
		}
		*budget -= 15 * n * n * n
		g := make([]float64, n*n)
		for _, t := range b.inside {
			g[int(t.Row)*n+int(t.Col)] += t.Weight * factors[t.Factor]
			size = max(size, math.Abs(t.Weight*factors[t.Factor]))
		}
		values := dense.Eigenvalues(dense.Rows(g, n))
		if values == nil {
			return 0, 0, errors.New("its eigenvalues could not be found")
		}
		for _, v := range values {
			rate = max(rate, math.Log1p(max(real(v)*(2+real(v))+imag(v)*imag(v), -1))/2)
		}
	}
	return rate, size, nil
}
