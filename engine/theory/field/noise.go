package field

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/markov"
	"monro/engine/theory"
	"monro/engine/theory/expect"
)

// Noise describes ξ = g − h with the variables held at one point. Tables have a row for each state of the joint chain.
//
// ξ is a martingale difference D plus a coboundary V(Z) − V(Z′). Names are those of Lemma 5 of
// "Sharp Stationary Gaussian Approximation for Constant-Stepsize SGD".
type Noise struct {
	Chains      []int
	Chain       *markov.Chain
	Conditional [][]float64 // E[ξ | z]
	V           [][]float64
	C           [][]float64 // E[DDᵀ | z], row by row
	LongRun     [][]float64 // Σ_M = πC
	OneStep     [][]float64 // Γ₀ = E ξξᵀ
	// Arriving is E[ξ · 1{Z′ = z}], which ties the noise to the chain's future.
	Arriving [][]float64
	Largest  float64 // of |ξ|; infinite if a draw is unbounded, and NaN if it is not known
	Error    float64 // of the quadrature, relative; 0 if it is exact

	s    *System
	x, h []float64
	pi   []float64
}

// Noise analyses the noise at x.
func (s *System) Noise(x []float64) (*Noise, error) {
	switch {
	case s.loud != "":
		return nil, theory.Failed(api.Form, "the noise of %s shrinks more slowly than its step, so it does not concentrate at the root as the theory assumes", s.loud)
	case s.changing:
		return nil, theory.Undecided(api.Form, "the law of a draw or a chain changes with k")
	case slices.Contains(s.Scales, noStep):
		return nil, theory.Failed(api.Form, "%s has no step size: declare one with `step`", s.name(s.Coords[slices.Index(s.ScaleOf, 0)]))
	}
	if s.trace != nil {
		equivalent, err := s.trace.equivalent(x)
		if err != nil {
			return nil, err
		}
		return equivalent.Noise(x)
	}
	return s.measureNoise(x)
}

func (s *System) measureNoise(x []float64) (*Noise, error) {
	mean, err := s.drift()
	if err != nil {
		return nil, err
	}
	mean.Native = true
	q, err := s.spread()
	if err != nil {
		return nil, err
	}
	n := &Noise{Chains: q.Chains, s: s, x: x}
	if n.Error, err = q.Verify(x); err != nil {
		return nil, err
	}
	if n.Chain, err = mean.Chain(x); err != nil {
		return nil, err
	}
	means, _, err := mean.Means(x)
	if err != nil {
		return nil, err
	}
	n.pi, _ = n.Chain.Stationary()
	n.h, n.Conditional, n.V = n.Chain.Mean(means), n.Chain.Centre(means), n.Chain.Poisson(means)
	if err := n.covariances(q); err != nil {
		return nil, err
	}
	if s.coloured != nil {
		if err := s.coloured.addLags(n); err != nil {
			return nil, err
		}
	}
	if !dense.Finite(dense.LargestEntry(n.LongRun)) {
		return nil, theory.Failed(api.FiniteMoments, "the noise has no finite variance at the root")
	}
	return n, nil
}

// differences visits the values of D, with weights that are conditional on z and right up to degree 3.
// It also gives the ξ behind each. Where ξ is independent of Z′, the two parts of D come one after the other,
// and ξ is nil for that of the chain.
func (n *Noise) differences(q *expect.Quadrature, visit func(z, next int, weight float64, d, xi []float64)) error {
	d, xi, loose := make([]float64, len(n.x)), make([]float64, len(n.x)), make([]float64, q.Size)
	err := q.Visit(n.x, func(node *expect.Node) {
		for i, g := range node.Values {
			xi[i] = g - n.h[i]
			if d[i] = xi[i] - n.Conditional[node.Z][i]; node.Next >= 0 {
				d[i] = xi[i] + (n.V[node.Next][i] - n.V[node.Z][i])
			}
		}
		if node.Next < 0 {
			loose[node.Z] += node.Weight
		}
		visit(node.Z, node.Next, node.Weight, d, xi)
	})
	for z, weight := range loose {
		for _, next := range n.Chain.Next(z) {
			if weight < 0.5 || q.Size == 1 {
				break
			}
			for i, mean := range n.Conditional[z] {
				d[i] = mean + (n.V[next][i] - n.V[z][i])
			}
			visit(z, next, n.Chain.Matrix()[z][next], d, nil)
		}
	}
	return err
}

func (n *Noise) covariances(q *expect.Quadrature) error {
	size := len(n.x)
	n.C, n.Arriving = dense.Zeros(q.Size, size*size), dense.Zeros(q.Size, size)
	oneStep := make([]float64, size*size)
	err := n.differences(q, func(z, next int, weight float64, d, xi []float64) {
		addOuter(n.C[z], weight, d)
		if weight *= n.pi[z]; xi == nil {
			xi = n.Conditional[z]
		} else if weight != 0 {
			addOuter(oneStep, weight, xi)
			n.Largest = max(n.Largest, dense.Dot(xi, xi))
		}
		if next >= 0 {
			dense.AddScaled(n.Arriving[next], weight, xi)
		}
	})
	for _, c := range append(slices.Clone(n.C), oneStep) {
		for i := range size {
			for j := range i {
				c[j*size+i] = c[i*size+j]
			}
		}
	}
	n.LongRun, n.OneStep = dense.Rows(n.Chain.Mean(n.C), size), dense.Rows(oneStep, size)
	n.dropRounding()
	n.Largest = n.bound(q)
	return err
}

// dropRounding clears the variances that are only rounding error: what a coboundary leaves, and the noise at a root
// where it vanishes, as when a model fits its data exactly.
func (n *Noise) dropRounding() {
	erase := func(covariance [][]float64, i int) {
		for j := range covariance {
			covariance[i][j], covariance[j][i] = 0, 0
		}
	}
	root, err := n.s.Root()
	for i := range n.x {
		terms := 0.0
		for j := 0; err == nil && !n.s.Additive() && j < len(n.x); j++ {
			terms += math.Abs(root.Jacobian[i][j] * n.x[j])
		}
		if n.OneStep[i][i] <= 1e-24*terms*terms {
			erase(n.OneStep, i)
		}
		if n.LongRun[i][i] <= 1e-24*n.OneStep[i][i] || n.OneStep[i][i] == 0 {
			erase(n.LongRun, i)
		}
	}
}

// bound is the largest |ξ|, given its square over the nodes of the quadrature.
func (n *Noise) bound(q *expect.Quadrature) float64 {
	m := n.s.Model
	if q.Exhaustive() {
		return math.Sqrt(n.Largest)
	}
	square := 0.0
	for i, e := range m.Graph.Substitute(n.s.Increment, expr.Pairs(n.s.leaves, expr.Consts(n.x))) {
		bounds := m.Graph.Bounds(e)
		reach := max(bounds.Hi-n.h[i], n.h[i]-bounds.Lo)
		square += float64(reach * reach)
	}
	return math.Sqrt(square)
}

// addOuter adds weight · vvᵀ to the lower triangle of a matrix that is stored by rows.
func addOuter(sum []float64, weight float64, v []float64) {
	for i, a := range v {
		dense.AddScaled(sum[i*len(v):], weight*a, v[:i+1])
	}
}

// W is the second corrector, the solution of W − PW = C − Σ_M, with its matrices stored by rows.
func (n *Noise) W() [][]float64 {
	size := len(n.x)
	packed := make([][]float64, len(n.C))
	for z, c := range n.C {
		for i := range size {
			packed[z] = append(packed[z], c[i*size:i*size+i+1]...)
		}
	}
	w := dense.Zeros(len(n.C), size*size)
	for z, row := range n.Chain.Poisson(packed) {
		for i := range size {
			for j, v := range row[i*(i+1)/2:][:i+1] {
				w[z][i*size+j], w[z][j*size+i] = v, v
			}
		}
	}
	return w
}

// Autocovariances returns Γ_ℓ = E ξ₀ξ_ℓᵀ from ℓ = 0 until it has faded, or up to the given lag.
func (n *Noise) Autocovariances(most int) [][][]float64 {
	const least, quiet = 10, 4
	gamma, arriving, ahead := [][][]float64{n.OneStep}, dense.Transpose(n.Arriving), n.Conditional
	faded := 5e-3 * dense.LargestEntry(n.OneStep)
	for lag, loud := 1, 0; lag <= min(most, max(least, loud+quiet)); lag++ {
		gamma, ahead = append(gamma, dense.Product(arriving, ahead)), n.Chain.Apply(ahead)
		if dense.LargestEntry(gamma[lag]) > faded {
			loud = lag
		}
	}
	return gamma
}
