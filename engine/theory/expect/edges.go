package expect

import (
	"slices"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/theory"
)

// maxEdgeNodes bounds the nodes behind the edges of a part, counted once for each.
const maxEdgeNodes = 100_000

// edge is a function of a part's integrated draws at whose zeros, or whole values, a mesh is cut.
type edge struct {
	grid    bool
	output  int   // in the program; its slope in each axis follows
	place   int   // the same, among the edges' enclosed outputs
	parents []int // the places of the kinks and jumps that it was taken from, one of which must change sign too
	stage   stage // what computes it; made when it is first needed
}

// addEdges makes outputs of the edges of a part and their slopes.
func (q *Quadrature) addEdges(p *part, late expr.Expr) error {
	g, axes, first := q.m.Graph, leavesOf(p.integrated), len(q.outputs)
	known, nodes := map[expr.Edge]*edge{}, 0
	for _, parent := range edgesOf(g, append(slices.Clone(q.values), late), axes) {
		if nodes += len(g.OrderReading(expr.KindsOf(expr.Draw), parent.At)); nodes > maxEdgeNodes {
			return theory.Undecided(api.Affordable, "the noise has too many kinks and jumps in %s", names(q.m, q.draws))
		}
		place, parts := len(q.outputs)-first, []expr.Expr{parent.At}
		if q.outputs = append(q.outputs, parent.At); !parent.Grid {
			parts = g.Factors(parent.At, axes, 4)
		}
		for _, at := range parts {
			key := expr.Edge{At: at, Grid: parent.Grid}
			if known[key] == nil {
				known[key] = &edge{grid: key.Grid, output: len(q.outputs), place: len(q.outputs) - first}
				p.edges, q.outputs = append(p.edges, known[key]), append(q.outputs, at)
				q.outputs = append(q.outputs, g.Gradient(at, axes)...)
			}
			known[key].parents = append(known[key].parents, place)
		}
	}
	p.edgeOutputs = span(first, len(q.outputs))
	return nil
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
