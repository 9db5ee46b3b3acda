package recursion

import (
	"slices"

	"monro/engine/expr"
	"monro/engine/theory/series"
	"monro/engine/theory/tolerance"
)

// maxCaseDepth bounds how many edges one update is split at.
const maxCaseDepth = 3

// joinCases deals with an update that is its own coordinate on each side of some edges when every step size is 0,
// as a soft threshold is. Its terms are then written as their mean over the sides plus a multiple of each edge's sign.
func (s reader) joinCases(u *expansion) {
	values := []expr.Expr{u.atZero}
	for _, t := range slices.Concat(u.constant.Terms, u.falling.Terms) {
		values = append(values, t.Value)
	}
	values, ok := s.overCases(u.leaf, values, maxCaseDepth)
	if !ok {
		return
	}
	u.atZero, values = u.leaf, values[1:]
	for _, part := range []*series.Series{&u.constant, &u.falling} {
		terms := part.Terms
		part.Terms = nil
		for _, t := range terms {
			if t.Value, values = values[0], values[1:]; t.Value != expr.Zero {
				part.Terms = append(part.Terms, t)
			}
		}
	}
}

// overCases splits the values at the innermost edge of the first, until that is the leaf in every case.
func (s reader) overCases(leaf expr.Expr, values []expr.Expr, depth int) ([]expr.Expr, bool) {
	g := s.g
	if g.Vanishes(g.Sub(values[0], leaf), tolerance.Typed) {
		return values, true
	}
	for _, e := range g.OrderReading(expr.KindsOf(expr.State), values[0]) {
		if _, branches := g.Branch(g.Node(e), expr.One); !branches || depth == 0 || g.Reads(e) != expr.KindsOf(expr.State) {
			continue
		}
		edge, _ := g.EdgeOf(g.Node(e))
		var sides [][]expr.Expr
		for _, side := range []float64{1, -1} {
			if bounds := g.Bounds(g.Mul(expr.Const(side), edge.At)); bounds.Hi <= 0 {
				continue
			}
			taken, ok := s.overCases(leaf, onSide(g, values, edge.At, side), depth-1)
			if !ok {
				return nil, false
			}
			sides = append(sides, taken)
		}
		if len(sides) < 2 {
			return slices.Concat(sides...), len(sides) == 1
		}
		half := func(op expr.Op, i int) expr.Expr {
			return collected(g, g.Div(g.Binary(op, sides[0][i], sides[1][i]), expr.Const(2)))
		}
		joined := make([]expr.Expr, len(values))
		for i := range joined {
			joined[i] = g.Add(half(expr.Add, i), g.Mul(g.Unary(expr.Sign, edge.At), half(expr.Sub, i)))
		}
		return joined, true
	}
	return nil, false
}

// onSide takes the branch of each kink and jump whose edge is a multiple of the given one.
func onSide(g *expr.Graph, values []expr.Expr, at expr.Expr, side float64) []expr.Expr {
	form := g.LinearForm(at, tolerance.Typed)
	return g.Rewrite(values, expr.KindsOf(expr.State), func(_ expr.Expr, n expr.Node) expr.Expr {
		if edge, ok := g.EdgeOf(n); ok && len(form) > 0 && g.Reads(edge.At) == g.Reads(at) {
			if other := g.LinearForm(edge.At, tolerance.Typed); len(other) == len(form) {
				ratio := expr.Const(other[0].Coefficient / form[0].Coefficient)
				branch, ok := g.Branch(n, g.Unary(expr.Sign, g.Mul(ratio, expr.Const(side))))
				if ok && collected(g, g.Sub(edge.At, g.Mul(ratio, at))) == expr.Zero {
					return branch
				}
			}
		}
		return g.Build(n)
	})
}
