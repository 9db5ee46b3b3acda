package stationary

import (
	"gonum.org/v1/gonum/floats"

	"monro/engine/api"
	"monro/engine/dense"
)

const (
	maxEntries = 50_000
	maxLags    = 200
	lagWork    = 30_000_000
)

func (p *problem) dependence(direction []float64, w func() [][]float64) *api.Dependence {
	noise, n := p.noise, len(p.gains)
	vectors := func(table [][]float64) (out [][]float64) {
		for _, row := range table {
			out = append(out, entries(floats.MulTo(make([]float64, n), row, p.gains), p.order))
		}
		return out
	}
	matrices := func(table [][]float64) (out [][][]float64) {
		for _, row := range table {
			out = append(out, block(p.scaled(dense.Rows(row, n)), p.order))
		}
		return out
	}
	d := &api.Dependence{Correctors: api.Correctors{Noise: vectors(noise.Conditional), V: vectors(noise.V)}}
	d.Correctors.Stationary, _ = noise.Chain.Stationary()
	for _, c := range noise.Chains {
		d.Correctors.Chains = append(d.Correctors.Chains, p.Model.Chains[c].Name)
	}
	states := noise.Chain.Len()
	if states*n*n <= maxEntries {
		d.Correctors.C, d.Correctors.W = matrices(noise.C), matrices(w())
	}
	if p.Filter != nil {
		return d
	}
	for _, gamma := range noise.Autocovariances(min(maxLags, max(2, lagWork/(states*n*(states+n))))) {
		gamma = p.scaled(gamma)
		if d.Autocovariance = append(d.Autocovariance, quadratic(gamma, p.widen(direction))); maxLags*n*n <= maxEntries {
			d.Autocovariances = append(d.Autocovariances, block(gamma, p.order))
		}
	}
	return d
}
