package expect

import (
	"slices"

	"monro/engine/expr"
)

// maxSymbolic bounds the nodes that a symbolic mean may visit.
const maxSymbolic = 400_000

var reaches = []float64{16, 2}

// Symbolic returns the stationary mean of each value as an expression of the inputs. There is none if the rule's points
// or weights would depend on the inputs, or if it would be large. A quadrature is made accurate at the given inputs
// and, for the states that a function of an integrated draw reads, as far from them as one of the reaches.
func (q *Quadrature) Symbolic(near []float64) ([]expr.Expr, bool) {
	chain, err := q.Chain(near)
	if err != nil || q.rotated || q.ruleMoves() {
		return nil, false
	}
	if _, err := q.Verify(near); err != nil {
		return nil, false
	}
	pi, _ := chain.Stationary()
	for _, reach := range reaches {
		widened := q.widen(near, reach)
		if means, ok := q.formula(near, pi); ok || !widened {
			return means, ok
		}
	}
	return nil, false
}

// widen gives the parts meshes that serve for a range of states. It reports whether any needed one.
func (q *Quadrature) widen(near []float64, reach float64) (widened bool) {
	g := q.m.Graph
	var loose []int
	var ranges []expr.Rectangle
	inside := g.OrderReading(expr.KindsOf(expr.State), opaque(g, q.values, nil)...)
	for i, leaf := range q.inputs {
		if slices.Contains(inside, leaf) {
			loose, ranges = append(loose, i), append(ranges, expr.Rectangle{Lo: near[i] - reach, Hi: near[i] + reach})
		}
	}
	for _, p := range q.parts {
		if p.mesh != nil && loose != nil {
			p.mesh, widened = q.newMesh(p, loose, ranges), true
		}
	}
	return widened
}

// formula sums the values over the nodes.
func (q *Quadrature) formula(near, pi []float64) ([]expr.Expr, bool) {
	g := q.m.Graph
	leaves, terms := q.leaves[len(q.inputs):], make([][]expr.Expr, len(q.values))
	cost, spent := len(g.OrderReading(expr.KindsOf(expr.Chain, expr.Draw), q.values...)), 0
	add := func(weight float64) {
		if spent += cost; spent <= maxSymbolic && weight != 0 {
			here := expr.Consts(q.program.Inputs()[len(q.inputs):])
			for i, e := range g.Substitute(q.values, expr.Pairs(leaves, here)) {
				terms[i] = append(terms[i], g.Mul(expr.Const(weight), e))
			}
		}
	}
	parts := slices.DeleteFunc(slices.Clone(q.parts), func(p *part) bool { return p.linear })
	q.begin(near)
	for z, chance := range pi {
		q.enter(z, nil)
		add(chance * float64(1-len(parts)))
		for _, p := range parts {
			q.sweep(p, func(weight float64) { add(chance * weight) })
		}
	}
	means := slices.Clone(q.values)
	for i, e := range means {
		if g.Reads(e).Has(expr.Chain, expr.Draw) {
			means[i] = g.Sum(terms[i]...)
		}
	}
	return means, spent <= maxSymbolic && q.err() == nil
}

// ruleMoves reports whether a probability, or an edge that cuts a quadrature, depends on the inputs.
func (q *Quadrature) ruleMoves() bool {
	_, laws := Sources(q.m, q.values)
	return q.m.Graph.Reads(slices.Concat(laws, q.outputs[len(q.values):])...)&q.m.Graph.Reads(q.inputs...) != 0
}
