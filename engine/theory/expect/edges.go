package expect

import (
	"slices"

	"monro/engine/expr"
)

// edge is a function of a part's integrated draws at whose zeros, or whole values, a mesh is cut.
type edge struct {
	grid    bool
	output  int   // in the program; its slope in each axis follows
	place   int   // the same, among the edges' enclosed outputs
	parents []int // the places of the kinks and jumps that it was taken from, one of which must change sign too
	stage   stage // what computes it; made when it is first needed
}

// addEdges makes outputs of the edges of a part and their slopes.
func (q *Quadrature) addEdges(p *part, late expr.Expr) (edges []*edge) {
	g, axes, first := q.m.Graph, leavesOf(p.integrated), len(q.outputs)
	known := map[expr.Edge]*edge{}
	for _, parent := range edgesOf(g, append(slices.Clone(q.values), late), axes) {
		place, parts := len(q.outputs)-first, []expr.Expr{parent.At}
		if q.outputs = append(q.outputs, parent.At); !parent.Grid {
			parts = factors(g, parent.At, axes, 4)
		}
		for _, at := range parts {
			key := expr.Edge{At: at, Grid: parent.Grid}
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

// edgesOf finds the kinks, jumps and singular points of some roots that depend on the given leaves.
func edgesOf(g *expr.Graph, roots, leaves []expr.Expr) (edges []expr.Edge) {
	order, seen := g.OrderReading(expr.KindsOf(expr.Draw), roots...), map[expr.Edge]bool{}
	for i, degree := range g.Degree(order, leaves) {
		if degree == 0 {
			continue
		}
		if edge, ok := g.EdgeOf(g.Node(order[i])); ok && !seen[edge] && !g.Bounds(edge.At).Whole {
			edges, seen[edge] = append(edges, edge), true
		}
	}
	return edges
}

// factors returns simpler expressions, one of which changes sign wherever e changes sign or leaves 0, unless an inner
// kink or jump is there. Two spellings of one edge mostly give the same. It branches to the given depth.
func factors(g *expr.Graph, e expr.Expr, axes []expr.Expr, depth int) []expr.Expr {
	order := g.OrderReading(expr.KindsOf(expr.Draw), e)
	degrees := g.Degree(order, axes)
	if len(order) == 0 || degrees[len(order)-1] == 0 {
		return nil
	}
	n := g.Node(e)
	if n.Op == expr.Sub && (g.Node(n.B).Op == expr.Sqrt || n.A < n.B && g.Node(n.A).Op != expr.Sqrt) {
		n.A, n.B = n.B, n.A
		e = g.Build(n)
	}
	switch {
	case n.Op == expr.Neg || n.Op == expr.Sqrt:
		return factors(g, n.A, axes, depth)
	case depth == 0:
		return []expr.Expr{e}
	case n.Op == expr.Mul || n.Op == expr.Times || n.Op == expr.Div:
		return append(factors(g, n.A, axes, depth-1), factors(g, n.B, axes, depth-1)...)
	case n.Op == expr.Sub && g.Node(n.A).Op == expr.Sqrt:
		return factors(g, g.Sub(g.Node(n.A).A, g.Mul(n.B, n.B)), axes, depth-1)
	}
	for i, inner := range slices.Backward(order) {
		if above, ok := g.Branch(g.Node(inner), expr.One); ok && degrees[i] > 0 {
			below, _ := g.Branch(g.Node(inner), g.Neg(expr.One))
			on := func(branch expr.Expr) []expr.Expr {
				return factors(g, g.Substitute([]expr.Expr{e}, map[expr.Expr]expr.Expr{inner: branch})[0], axes, depth-1)
			}
			return append(on(above), on(below)...)
		}
	}
	return []expr.Expr{e}
}
