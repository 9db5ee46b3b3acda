package field

import (
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory"
	"monro/engine/theory/expect"
)

// coloured is memory that is a Gaussian process of its own, w′ = Aw + c + Be, such as the input of an adaptive filter.
// Its stationary law is known, so a drift may depend on it in any way.
type coloured struct {
	a          [][]float64
	shocks     [][]float64 // BBᵀ
	mean       []expr.Expr
	now, next  []expr.Expr // w − mean at two steps in a row, in terms of draws
	increments []expr.Expr // as they read w
}

// newColoured returns nil unless the forcing of the memory is affine in normal draws, and reads nothing else.
func (s *System) newColoured(a [][]float64, forcing []expr.Expr) *coloured {
	g := s.Model.Graph
	draws := g.Leaves(expr.Draw, forcing...)
	chains, laws := expect.Sources(s.Model, s.Increment)
	if len(forcing) != len(s.Memory) || len(s.pushes) > 0 || len(chains) > 0 || g.Reads(laws...) != 0 ||
		g.Reads(forcing...) != expr.KindsOf(expr.Draw) ||
		slices.ContainsFunc(draws, func(d int) bool { return s.Model.Draws[d].Law != model.Normal }) {
		return nil
	}
	leaves := dense.Pick(s.Model.Leaves(expr.Draw), draws)
	if slices.Max(g.Degree(forcing, leaves)) > 1 {
		return nil
	}
	b := make([][]float64, len(forcing))
	for i, e := range forcing {
		b[i], _ = expr.Values(g.Gradient(e, leaves))
	}
	c := &coloured{a: a, shocks: dense.Product(b, dense.Transpose(b)), increments: s.Increment}
	c.mean = g.Substitute(s.resting, expr.Pairs(leaves, make([]expr.Expr, len(leaves))))
	// The stationary covariance is Σ AʲBBᵀAʲᵀ, summed by doubling.
	covariance := c.shocks
	for power := a; dense.LargestEntry(power) > 1e-20; power = dense.Product(power, power) {
		covariance = spread(covariance, power, covariance)
	}
	factor, err := dense.Cholesky(covariance)
	if err != nil {
		return nil
	}
	var fresh []expr.Expr
	s.Model, fresh = withDraws(s.Model, standardNormals(s.name(s.Memory[0]), len(a)))
	for _, row := range factor {
		c.now = append(c.now, g.Dot(expr.Consts(row), fresh))
	}
	for i, row := range a {
		c.next = append(c.next, g.Add(g.Dot(expr.Consts(row), c.now), g.Dot(expr.Consts(b[i]), leaves)))
	}
	return c
}

// spread is base + a·c·aᵀ.
func spread(base, a, c [][]float64) [][]float64 {
	sum := dense.Product(dense.Product(a, c), dense.Transpose(a))
	for i, row := range sum {
		dense.AddScaled(row, 1, base[i])
	}
	return sum
}

func standardNormals(name string, n int) []model.Draw {
	return slices.Repeat([]model.Draw{{Name: name, Law: model.Normal}}, n)
}

// withDraws returns a copy of a model that has more draws, and their leaves.
func withDraws(m *model.Model, draws []model.Draw) (*model.Model, []expr.Expr) {
	extended := *m
	extended.Draws = slices.Concat(m.Draws, draws)
	leaves := extended.Leaves(expr.Draw)[len(m.Draws):]
	for i, leaf := range leaves {
		extended.Draws[len(m.Draws)+i].Leaf = leaf
	}
	return &extended, leaves
}

// at returns the increments where the memory is its mean plus a deviation.
func (c *coloured) at(s *System, deviation []expr.Expr, with map[expr.Expr]expr.Expr) []expr.Expr {
	g := s.Model.Graph
	for i, leaf := range s.leavesOf(s.Memory) {
		with[leaf] = g.Add(c.mean[i], deviation[i])
	}
	return g.Substitute(c.increments, with)
}

// addLags adds Γ_ℓ + Γ_ℓᵀ to the long-run covariance for every ℓ ≥ 1. Given the memory one step later, that ℓ steps
// later is A^(ℓ−1) times it plus a Gaussian whose covariance is Σ AʲBBᵀAʲᵀ over j < ℓ − 1.
func (c *coloured) addLags(n *Noise) error {
	size := len(c.a)
	q, err := c.lagged(n)
	if err != nil {
		return err
	}
	power, covariance := dense.Identity(size), dense.Zeros(size, size)
	for dense.LargestEntry(power) > 1e-13 {
		factor, err := dense.Cholesky(covariance)
		if err != nil {
			return err
		}
		at := slices.Concat(slices.Concat(power...), slices.Concat(factor...))
		change, err := q.Verify(at)
		if err != nil {
			return err
		}
		gamma, _, err := q.Mean(at)
		if err != nil {
			return err
		}
		if q.Work += 4 * size * size * size; q.Work > searchWork {
			return theory.Undecided(api.Affordable, "%s forgets too slowly for the correlations of the noise to be summed", n.s.name(n.s.Memory[0]))
		}
		for i, row := range dense.Rows(gamma, len(n.x)) {
			for j, v := range row {
				n.LongRun[i][j] += v
				n.LongRun[j][i] += v
			}
		}
		power, covariance, n.Error = dense.Product(c.a, power), spread(c.shocks, c.a, covariance), max(n.Error, change)
	}
	return nil
}

// lagged prepares the means of ξ₀ξ_ℓᵀ. Its inputs are the two matrices that give the memory at step ℓ.
func (c *coloured) lagged(n *Noise) (*expect.Quadrature, error) {
	s, size := n.s, len(c.a)
	g := s.Model.Graph
	draws := g.Leaves(expr.Draw, c.increments...)
	m, fresh := withDraws(s.Model, append(dense.Pick(s.Model.Draws, draws), standardNormals(s.name(s.Memory[0]), size)...))
	inputs, later := g.Fresh(2*size*size), make([]expr.Expr, size)
	for i := range later {
		later[i] = g.Add(g.Dot(inputs[i*size:][:size], c.next), g.Dot(inputs[(size+i)*size:][:i+1], fresh[len(draws):]))
	}
	first := c.at(s, c.now, expr.Pairs(s.leaves, expr.Consts(n.x)))
	second := c.at(s, later, expr.Pairs(slices.Concat(s.leaves, dense.Pick(m.Leaves(expr.Draw), draws)), slices.Concat(expr.Consts(n.x), fresh)))
	var products []expr.Expr
	for i, a := range first {
		for j, b := range second {
			products = append(products, g.Mul(g.Sub(a, expr.Const(n.h[i])), g.Sub(b, expr.Const(n.h[j]))))
		}
	}
	q, err := expect.New(m, inputs, products, 1)
	if err == nil {
		q.Native = true
	}
	return q, err
}
