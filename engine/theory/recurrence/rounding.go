package recurrence

import (
	"math"
	"slices"

	"monro/engine/dense"
)

// rounding is the relative error that each term is taken to have.
const rounding = 0x1p-51

// propagateDoubt returns the rounding error of the unknowns u, reached after a stretch of the given number of steps.
// It is one implicit step of the equation that errors obey, forced by the rounding of every term. So it grows where
// terms cancel, and where the equation is nearly singular.
func (s *solver) propagateDoubt(steps float64, u, factors []float64) []float64 {
	doubt, f := slices.Clone(s.doubt), &s.panel.matrices[0]
	for i := range s.blocks {
		b := &s.blocks[i]
		values, x := dense.Pick(u, b.members), make([]float64, len(b.members))
		accumulateSizes(x, b.entry, factors, u)
		accumulateSizes(x, b.inside, factors, values)
		for j, m := range b.members {
			carried := s.doubt[m]
			if math.Abs(u[m]) < math.Abs(s.u[m]) { // one step damps too little: let the error fall with its unknown
				carried *= math.Abs(u[m] / s.u[m])
			}
			// Uneven weights, so that no symmetry of the equation can cancel them.
			x[j] = x[j]*rounding*(0.5+float64(m*7%11)/10) + carried/steps
		}
		accumulate(x, b.entry, factors, doubt)
		if slices.ContainsFunc(x, func(v float64) bool { return v != 0 }) && dense.AllFinite(values) {
			f.reset(len(x))
			f.place(b, 0, 1/steps, factors)
			f.factor(sizesOf(values))
			f.solve(x)
			s.work += len(x) * len(x) * len(x) / 3
		}
		for j, m := range b.members {
			doubt[m] = x[j]
		}
	}
	return doubt
}

// noise is the rounding error of each output, given that of the unknowns.
func (s *solver) noise(u, doubt, factors []float64) []float64 {
	noise, sizes := make([]float64, s.outputs), make([]float64, s.outputs)
	accumulateSizes(noise, s.Outputs, factors, doubt)
	accumulateSizes(sizes, s.Outputs, factors, u)
	for i := range noise {
		noise[i] += rounding * sizes[i]
	}
	return noise
}
