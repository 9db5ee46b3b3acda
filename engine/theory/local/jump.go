package local

import (
	"math"
	"slices"

	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory/tolerance"
)

// ramped returns the increments with each jump that no draw smooths made a ramp of the given half width, and each
// divisor that may vanish, such as a norm, kept above it. Indices and laws stay as they are.
func (f *Field) ramped(width expr.Expr) []expr.Expr {
	g := f.Model.Graph
	ramp := func(at expr.Expr) expr.Expr {
		return g.Binary(expr.Max, expr.Const(-1), g.Binary(expr.Min, expr.One, g.Div(at, width)))
	}
	return g.Rewrite(f.Increment, expr.KindsOf(expr.State), func(e expr.Expr, n expr.Node) expr.Expr {
		was := g.Node(e)
		switch edge, ok := f.EdgeOf(e); {
		case n.Op == expr.Div && g.Reads(was.B).Has(expr.State) && g.Bounds(was.B).Lo == 0:
			n.B = g.Binary(expr.Max, n.B, width)
		case n.Op == expr.Select && n.A != was.A && g.Bounds(was.A).Within(expr.Wholes(0, 1)):
			return g.Blend(n)
		case n.Op == expr.Select || n.Op == expr.Pick:
			n.A = was.A
		case n.Op >= expr.Equal && n.Op <= expr.NotEqual:
			return e
		case ok && edge.Grid && len(edge.Draws) == 0:
			nearest := g.Unary(expr.Floor, g.Add(edge.At, expr.Const(0.5)))
			return g.Add(g.Unary(n.Op, g.Add(nearest, expr.Const(-0.5))), g.Div(g.Add(expr.One, ramp(g.Sub(edge.At, nearest))), expr.Const(2)))
		case ok && edge.Jump && len(edge.Draws) == 0:
			branch, _ := g.Branch(n, ramp(edge.At))
			return branch
		}
		return g.Build(n)
	})
}

// acrossJumps finds a point at which 0 lies between the values of a mean field that jumps: an equilibrium in the sense
// of Filippov, such as the median of a table or the minimum of a hinge loss. It follows the root of the ramped field as
// the ramps narrow. That is in the end linear in their width, so it is extrapolated to 0. The result is nil on failure.
func (f *Field) acrossJumps(start []float64, free []int) []float64 {
	const narrowing, narrowest, stages = 4, 1e-8, 40
	width := f.Model.Graph.Fresh(1)
	ramped := f.ramped(width[0])
	if slices.Equal(ramped, f.Increment) {
		return nil
	}
	smooth := f.analysis.newField(f.With(ramped))
	smooth.width, smooth.widthValue = width, []float64{max(1, dense.Largest(start))}
	var before, limit []float64
	for stage, guess := 0, start; stage < stages; stage++ {
		flow := smooth.newFlow(free)
		if flow.search(guess) != nil {
			return nil
		}
		previous, change := limit, make([]float64, len(start))
		if before != nil {
			change = dense.Along(flow.x, -1, before)
		}
		before, guess, limit = flow.x, dense.Along(flow.x, 1.0/narrowing, change), dense.Along(flow.x, 1.0/(narrowing-1), change)
		if smooth.widthValue[0] /= narrowing; smooth.widthValue[0] > narrowest*min(1, dense.Largest(limit)) && stage < stages-1 {
			continue
		}
		if previous != nil && dense.Distance(limit, previous) <= tolerance.AtRoot*max(1, dense.Largest(limit)) {
			for v, x := range limit {
				limit[v] = decimalNear(x, tolerance.Decimal*math.Max(dense.Largest(limit), smooth.widthValue[0]/narrowest))
			}
			return limit
		}
	}
	return nil
}
