package expect

import (
	"slices"

	"monro/engine/expr"
)

// Edge marks where an expression is not smooth.
type Edge struct {
	At   expr.Expr
	Jump bool // the value may jump, and not only its slope
	Grid bool // it is wherever At is a whole number, and not only where At is 0
}

// Edges finds the kinks, jumps and singular points of the values that depend on the given kinds of leaf.
func Edges(g *expr.Graph, values []expr.Expr, kinds ...expr.Op) []Edge {
	var edges []Edge
	seen := map[Edge]bool{}
	add := func(edge Edge) {
		if g.Reads(edge.At).Has(kinds...) && !seen[edge] && !g.Bounds(edge.At).Whole {
			seen[edge] = true
			edges = append(edges, edge)
		}
	}
	for _, e := range g.OrderReading(expr.KindsOf(kinds...), values...) {
		switch n := g.Node(e); n.Op {
		case expr.Abs, expr.Sqrt, expr.Pow, expr.Sign:
			add(Edge{At: n.A, Jump: n.Op == expr.Sign})
		case expr.Floor, expr.Ceil:
			add(Edge{At: n.A, Jump: true, Grid: true})
		case expr.Min, expr.Max:
			add(Edge{At: g.Sub(n.A, n.B)})
		case expr.Less, expr.LessEq, expr.Equal, expr.NotEqual:
			add(Edge{At: g.Sub(n.A, n.B), Jump: true})
		}
	}
	return edges
}

// edge is a function of a part's integrated draws at whose zeros, or whole values, a mesh is cut.
type edge struct {
	grid    bool
	output  int   // in the program; its slope in each axis follows
	place   int   // the same, among the edges' enclosed outputs
	parents []int // the places of the Edges that it was taken from, one of which must change sign too
	stage   stage // what computes it; made when it is first needed
}

// addEdges makes outputs of the edges of a part and their slopes.
func (q *Quadrature) addEdges(p *part, late expr.Expr) (edges []*edge) {
	g, axes, first := q.m.Graph, leavesOf(p.integrated), len(q.outputs)
	found, known := Edges(g, append(slices.Clone(q.values), late), expr.Draw), map[Edge]*edge{}
	ats := make([]expr.Expr, len(found))
	for i, parent := range found {
		ats[i] = parent.At
	}
	for i, degree := range g.Degree(ats, axes) {
		if degree == 0 {
			continue
		}
		place, parts := len(q.outputs)-first, ats[i:i+1]
		if q.outputs = append(q.outputs, ats[i]); !found[i].Grid {
			parts = factors(g, ats[i], 3)
		}
		for _, at := range parts {
			key := Edge{At: at, Grid: found[i].Grid}
			if known[key] == nil {
				known[key] = &edge{grid: key.Grid, output: len(q.outputs), place: len(q.outputs) - first}
				edges, q.outputs = append(edges, known[key]), append(q.outputs, at)
				q.outputs = append(q.outputs, g.Gradient(at, axes)...)
			}
			known[key].parents = append(known[key].parents, place)
		}
	}
	return edges
}

// factors returns simpler expressions, one of which changes sign wherever e changes sign or leaves 0. Two spellings of
// one edge mostly give the same. It looks through kinks to the given depth.
func factors(g *expr.Graph, e expr.Expr, depth int) []expr.Expr {
	if !g.Reads(e).Has(expr.Draw) {
		return nil
	}
	a, b := e, expr.Zero
	switch n := g.Node(e); {
	case n.Op == expr.Neg || n.Op == expr.Sqrt:
		return factors(g, n.A, depth)
	case depth == 0:
		return []expr.Expr{e}
	case n.Op == expr.Mul || n.Op == expr.Times || n.Op == expr.Div:
		return append(factors(g, n.A, depth-1), factors(g, n.B, depth-1)...)
	case n.Op == expr.Sub:
		a, b = max(n.A, n.B), min(n.A, n.B)
	}
	for _, sides := range [][2]expr.Expr{{a, b}, {b, a}} {
		switch n, level := g.Node(sides[0]), sides[1]; {
		case !g.Reads(sides[0]).Has(expr.Draw):
		case n.Op == expr.Sqrt:
			return factors(g, g.Sub(n.A, g.Mul(level, level)), depth-1)
		case n.Op == expr.Abs:
			n.B = g.Neg(n.A)
			fallthrough
		case n.Op == expr.Min || n.Op == expr.Max:
			return append(factors(g, g.Sub(n.A, level), depth-1), factors(g, g.Sub(n.B, level), depth-1)...)
		}
	}
	return []expr.Expr{g.Sub(a, b)}
}
