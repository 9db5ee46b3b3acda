package recursion

import (
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory"
	"monro/engine/theory/expect"
	"monro/engine/theory/tolerance"
)

// Autoregression is a filter that is a Gaussian process of its own, w′ = Aw + c + Be, such as the input of an adaptive filter.
// Its stationary law is known, so a drift may depend on it in any way.
type Autoregression struct {
	s          *System
	a          [][]float64
	shocks     [][]float64 // BBᵀ
	mean       []expr.Expr
	now, next  []expr.Expr // w − mean at two steps in a row, in terms of draws
	increments []expr.Expr // as they read w
}

// newAutoregression returns nil unless the input of the filter is affine in normal draws, and reads nothing else.
func (s *System) newAutoregression(a [][]float64, input []expr.Expr) *Autoregression {
	g := s.Model.Graph
	draws := g.Leaves(expr.Draw, input...)
	chains, laws := expect.Sources(s.Model, s.Increment)
	if len(input) != len(s.Filter.Coords) || len(s.Filter.Pushes) > 0 || len(chains) > 0 || g.Reads(laws...) != 0 ||
		g.Reads(input...) != expr.KindsOf(expr.Draw) ||
		slices.ContainsFunc(draws, func(d int) bool { return s.Model.Draws[d].Law != model.Normal }) {
		return nil
	}
	leaves := dense.Pick(s.Model.Leaves(expr.Draw), draws)
	if slices.Max(g.Degree(input, leaves)) > 1 {
		return nil
	}
	b := make([][]float64, len(input))
	for i, e := range input {
		b[i], _ = expr.Values(g.Gradient(e, leaves))
	}
	c := &Autoregression{s: s, a: a, shocks: dense.Product(b, dense.Transpose(b)), increments: s.Increment}
	c.mean = g.Substitute(s.Filter.Resting, expr.Pairs(leaves, make([]expr.Expr, len(leaves))))
	factor, err := dense.Cholesky(dense.Stein(a, c.shocks))
	if err != nil {
		return nil
	}
	var fresh []expr.Expr
	s.Model, fresh = withDraws(s.Model, standardNormals(s.name(s.Filter.Coords[0]), len(a)))
	for _, row := range factor {
		c.now = append(c.now, g.Dot(expr.Consts(row), fresh))
	}
	for i, row := range a {
		c.next = append(c.next, g.Add(g.Dot(expr.Consts(row), c.now), g.Dot(expr.Consts(b[i]), leaves)))
	}
	return c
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

// at returns the increments where the filter is its mean plus a deviation.
func (c *Autoregression) at(deviation []expr.Expr, with map[expr.Expr]expr.Expr) []expr.Expr {
	s, g := c.s, c.s.Model.Graph
	for i, leaf := range s.leavesOf(s.Filter.Coords) {
		with[leaf] = g.Add(c.mean[i], deviation[i])
	}
	return g.Substitute(c.increments, with)
}

// maxFilterWork bounds the operations that the moments of a filter may take.
const maxFilterWork = 300_000_000

// Lags is the sum of Γ_ℓ + Γ_ℓᵀ over ℓ ≥ 1 at x, where the mean field is h. Given the filter one step later, that
// ℓ steps later is A^(ℓ−1) times it plus a Gaussian whose covariance is Σ AʲBBᵀAʲᵀ over j < ℓ − 1.
func (c *Autoregression) Lags(x, h []float64) ([][]float64, error) {
	size := len(c.a)
	q, err := c.lagged(x, h)
	if err != nil {
		return nil, err
	}
	sum, power, covariance := dense.Zeros(len(x), len(x)), dense.Identity(size), dense.Zeros(size, size)
	for dense.LargestEntry(power) > tolerance.Typed {
		factor, err := dense.Cholesky(covariance)
		if err != nil {
			return nil, err
		}
		at := slices.Concat(slices.Concat(power...), slices.Concat(factor...))
		gamma, _, err := q.Mean(at)
		if err != nil {
			return nil, err
		}
		if q.Work += 4 * size * size * size; q.Work > 2*maxFilterWork {
			return nil, theory.Undecided(api.Affordable, "%s forgets too slowly for the correlations of the noise to be summed", c.s.name(c.s.Filter.Coords[0]))
		}
		lag := dense.Rows(gamma, len(x))
		sum = dense.Plus(sum, dense.Plus(lag, dense.Transpose(lag)))
		power, covariance = dense.Product(c.a, power), dense.Plus(c.shocks, dense.Sandwich(c.a, covariance))
	}
	return sum, nil
}

// lagged prepares the means of ξ₀ξ_ℓᵀ. Its inputs are the two matrices that give the filter at step ℓ.
func (c *Autoregression) lagged(x, h []float64) (*expect.Quadrature, error) {
	s, size := c.s, len(c.a)
	g := s.Model.Graph
	draws := g.Leaves(expr.Draw, c.increments...)
	m, fresh := withDraws(s.Model, append(dense.Pick(s.Model.Draws, draws), standardNormals(s.name(s.Filter.Coords[0]), size)...))
	inputs, later := g.Fresh(2*size*size), make([]expr.Expr, size)
	for i := range later {
		later[i] = g.Add(g.Dot(inputs[i*size:][:size], c.next), g.Dot(inputs[(size+i)*size:][:i+1], fresh[len(draws):]))
	}
	first := c.at(c.now, expr.Pairs(s.Leaves, expr.Consts(x)))
	second := c.at(later, expr.Pairs(slices.Concat(s.Leaves, dense.Pick(m.Leaves(expr.Draw), draws)), slices.Concat(expr.Consts(x), fresh)))
	var products []expr.Expr
	for i, a := range first {
		for j, b := range second {
			products = append(products, g.Mul(g.Sub(a, expr.Const(h[i])), g.Sub(b, expr.Const(h[j]))))
		}
	}
	return expect.New(m, inputs, products, 1)
}
