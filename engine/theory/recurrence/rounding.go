package recurrence

import (
	"math"
	"slices"

	"monro/engine/dense"
)

// rounding is the relative error that each term is taken to have.
const rounding = 0x1p-51

// carried returns the rounding errors of the unknowns, which were from and are now u. An error falls with its unknown.
func (s *solver) carried(from, u []float64) []float64 {
	roundoff := slices.Clone(s.roundoff)
	for i := range roundoff {
		if math.Abs(u[i]) < math.Abs(from[i]) {
			roundoff[i] *= math.Abs(u[i] / from[i])
		}
	}
	return roundoff
}

// propagateRounding returns the rounding error of the unknowns, after a stretch of steps has taken them to u.
// It is one implicit step of the equation that errors obey, forced by the rounding of every term. So it grows where
// terms cancel, and where the equation is nearly singular.
func (s *solver) propagateRounding(steps float64, from, u, factors []float64) []float64 {
	roundoff, f := s.carried(from, u), &s.panel.matrices[0]
	for i := range s.blocks {
		b := &s.blocks[i]
		values, x := dense.Pick(u, b.members), make([]float64, len(b.members))
		accumulateSized(s.scratch, x, b.entry, factors, u)
		accumulateSized(s.scratch, x, b.inside, factors, values)
		for j, m := range b.members {
			// Uneven weights, so that no symmetry of the equation can cancel them.
			x[j] = x[j]*rounding*(0.5+float64(m*7%11)/10) + roundoff[m]/steps
		}
		accumulate(x, b.entry, factors, roundoff)
		switch {
		case !slices.ContainsFunc(x, func(v float64) bool { return v != 0 }) || !dense.AllFinite(values):
		case len(x) > mostFactored: // as if nothing damped them
			for j := range x {
				x[j] = math.Abs(x[j]) * steps
			}
		default:
			f.Reset(len(x))
			b.place(f, 0, 1/steps, factors)
			f.Factor(sizesOf(values))
			f.Solve(x)
			s.work += len(x) * len(x) * len(x) / 3
		}
		for j, m := range b.members {
			roundoff[m] = x[j]
		}
	}
	return roundoff
}

// noise is the rounding error of each output, given that of the unknowns some exact steps ago.
func (s *solver) noise(u, roundoff, factors []float64, steps int) []float64 {
	noise, sizes, sums := make([]float64, s.outputs), make([]float64, s.outputs), make([]float64, s.outputs)
	accumulateSized(sums, noise, s.Outputs, factors, roundoff)
	accumulateSized(sums, sizes, s.Outputs, factors, u)
	for i := range noise {
		noise[i] += rounding * sizes[i] * math.Sqrt(float64(1+steps))
	}
	return noise
}
