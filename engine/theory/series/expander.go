package series

import "monro/engine/expr"

// Expander expands expressions, given the series of some leaves, and remembers that of every node.
type Expander struct {
	Algebra
	kinds expr.Kinds // of the leaves that were given
	known map[expr.Expr]Series
}

// NewExpander starts with no leaf that depends on t.
func NewExpander(a Algebra) *Expander { return &Expander{Algebra: a, known: map[expr.Expr]Series{}} }

// Set gives a leaf its series. Nodes that read it and were expanded before change only by Evaluate.
func (x *Expander) Set(leaf expr.Expr, s Series) {
	x.known[leaf], x.kinds = s, x.kinds|x.Graph.Reads(leaf)
}

// Of is the series of a leaf, or of a node that has been expanded.
func (x *Expander) Of(e expr.Expr) Series {
	if s, ok := x.known[e]; ok {
		return s
	}
	return Monomial(e, 0)
}

// Expand returns the series of each root.
func (x *Expander) Expand(roots ...expr.Expr) []Series {
	var open []expr.Expr
	for _, e := range x.Graph.OrderReading(x.kinds, roots...) {
		if _, done := x.known[e]; !done {
			open = append(open, e)
		}
	}
	return x.Evaluate(open, roots)
}

// Evaluate expands the given nodes afresh, in their order, and returns the series of each root.
func (x *Expander) Evaluate(nodes, roots []expr.Expr) []Series {
	lists := map[int]Series{}
	for _, e := range nodes {
		switch n := x.Graph.Node(e); {
		case n.Op.IsLeaf() || !x.varies(n):
		case n.Op == expr.Pick:
			x.known[e] = x.pick(lists, n)
		default:
			x.known[e] = x.apply(n.Op, x.Of(n.A), x.Of(n.B), x.Of(n.C))
		}
	}
	out := make([]Series, len(roots))
	for i, e := range roots {
		out[i] = x.Of(e)
	}
	return out
}

// varies reports whether an operand of n has a series.
func (x *Expander) varies(n expr.Node) (found bool) {
	x.Graph.Operands(n, func(e expr.Expr) {
		if !found {
			_, found = x.known[e]
		}
	})
	return found
}

// pick reads a list. The series of a list has lists for coefficients, which are stored as numbers counted from 1.
func (x *Expander) pick(lists map[int]Series, n expr.Node) Series {
	g := x.Graph
	index, rest, ok := x.Of(n.A).Split()
	if !ok || len(rest.Terms) > 0 {
		return unknown
	}
	if index.IsConst() {
		return x.Of(g.Pick(n.Index, index))
	}
	if _, ok := lists[n.Index]; !ok {
		items, _ := g.List(n.Index)
		all := make([]Series, len(items))
		for i, e := range items {
			all[i] = x.Of(e)
		}
		lists[n.Index] = x.combine(all, func(values []expr.Expr) expr.Expr { return expr.Const(float64(g.NewList(values) + 1)) })
	}
	return x.combine([]Series{lists[n.Index]}, func(v []expr.Expr) expr.Expr { return g.Pick(int(v[0].Value())-1, index) })
}
