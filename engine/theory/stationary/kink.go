package stationary

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
)

// directions returns unit vectors in general position, each with its opposite, along which the state can move.
func (p *problem) directions(pairs int) [][]float64 {
	random := rand.New(rand.NewPCG(1, 2))
	var all [][]float64
	for range pairs {
		u := make([]float64, len(p.gains))
		for i := range u {
			u[i] = random.NormFloat64()
		}
		free := slices.Clone(u)
		for i, row := range p.root.Neutral {
			free[i] -= floats.Dot(row, u)
		}
		floats.Scale(1/max(floats.Norm(free, 2), 1e-100), free)
		all = append(all, free, floats.ScaleTo(u, -1, free))
	}
	return all
}

// near is the point at a distance from the root, which is relative if the root is large.
func (p *problem) near(distance float64, u []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(u)), p.root.X, distance*max(1, dense.Largest(p.root.X)), u)
}

// checkDerivative fails if a kink at the root leaves the mean field without a derivative there.
// The kink may also be only apparent, as in norm(x)^2.
func (p *problem) checkDerivative() error {
	if p.smooth = true; !p.root.Kinked {
		return nil
	}
	for _, u := range p.directions(4) {
		var misses [2]float64
		for i, distance := range []float64{1e-4, 1e-8} {
			x := p.near(distance, u)
			h, err := p.sys.Drift(x)
			if err != nil {
				return err
			}
			floats.Sub(x, p.root.X)
			for v, row := range p.root.Jacobian {
				h[v] -= floats.Dot(row, x)
			}
			misses[i] = floats.Norm(h, 2) / max(floats.Norm(x, 2)*dense.LargestEntry(p.root.Jacobian), 1e-300)
		}
		if !(misses[1] < max(1e-6, misses[0]/2)) {
			return theory.Failed(api.Smooth, "the mean field has a kink or a jump at its root, so the limit is not Gaussian")
		}
		p.smooth = p.smooth && misses[0] < 1e-7
	}
	return nil
}

// checkContinuity fails if the covariance of the noise jumps at the root.
func (p *problem) checkContinuity() error {
	if !p.root.Kinked || p.sys.Additive() {
		return nil
	}
	for _, u := range p.directions(1) {
		beside, err := p.sys.Noise(p.near(1e-9, u))
		if err != nil {
			return err
		}
		gap := floats.Distance(slices.Concat(beside.LongRun...), slices.Concat(p.noise.LongRun...), math.Inf(1))
		if !(gap <= 1e-5*max(dense.LargestEntry(p.noise.LongRun), 1e-3*dense.LargestEntry(dense.Product(p.h, p.h)))) {
			return theory.Failed(api.Smooth, "the covariance of the noise jumps at the root")
		}
	}
	return nil
}
