package audit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"monro/engine/expr"
)

// direction is a linear form of a state's coordinates, along which a covariance or a bias is tested.
type direction struct {
	name    string // empty for a scalar
	weights []float64
}

// directions picks a few coordinates and sums of them. For up to three coordinates they fix the whole covariance.
func (a *auditor) directions(state int, covariance [][]float64) []direction {
	s := a.model.States[state]
	d := len(s.Leaves)
	if d == 1 {
		return []direction{{weights: []float64{1}}}
	}
	var all, sums []direction
	for i, n := 0, min(d, 4); i < n; i++ {
		all = append(all, direction{a.names[s.Offset+i*d/n], make([]float64, d)})
		all[i].weights[i*d/n] = 1
	}
	// In a sum each coordinate is divided by its claimed deviation, so that none drowns the others.
	sum := func(name string, sign func(j int) float64) {
		weights := make([]float64, d)
		for j := range weights {
			if weights[j] = sign(j); covariance != nil && covariance[j][j] > 0 {
				weights[j] /= math.Sqrt(covariance[j][j])
			}
		}
		floats.Scale(1/floats.Norm(weights, 2), weights)
		sums = append(sums, direction{name, weights})
	}
	if d > 3 {
		sum("a sum of all coordinates", func(int) float64 { return 1 })
		sum("an alternating sum", func(j int) float64 { return float64(1 - j%2*2) })
		return slices.Concat(all, sums)
	}
	for i, p := range all {
		for _, q := range all[:i] {
			sum("a sum of "+q.name+" and "+p.name, func(j int) float64 { return p.weights[j] + q.weights[j] })
		}
	}
	return slices.Concat(all, sums)
}

// project is a state's error along some weights.
func (a *auditor) project(state int, weights []float64) expr.Expr {
	return a.model.Graph.Dot(expr.Consts(weights), a.errorsOf(state))
}

// variance is uᵀΣu, and the size that an error in it is measured against. A direction with next to none of the variance
// is held to a part of the largest.
func (u direction) variance(covariance [][]float64) (variance, scale float64) {
	for j, row := range covariance {
		variance += u.weights[j] * floats.Dot(row, u.weights)
		scale = max(scale, row[j])
	}
	if variance > 1e-9*scale {
		scale = variance
	}
	return variance, scale
}
