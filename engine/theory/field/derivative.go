package field

import (
	"math"
	"slices"
	"sync"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory"
	"monro/engine/theory/expect"
)

// shape is what the form of the increments says about their derivatives.
type shape struct {
	edges []expect.Edge // that move with the variables, in the increments or in the laws of the draws
	// pathwise is how many derivatives may be taken before the expectation: 0, 1 or 2.
	pathwise int
	steered  bool // the law of a draw or a chain depends on the variables
	affine   bool
	additive func() bool
}

func (s *System) findShape() shape {
	g := s.Model.Graph
	_, laws := expect.Sources(s.Model, s.Increment)
	sh := shape{edges: expect.Edges(g, slices.Concat(s.Increment, laws), expr.State), pathwise: 2}
	sh.steered = g.Reads(laws...).Has(expr.State)
	sh.affine = !sh.steered && slices.Max(append(g.Degree(s.Increment, s.leaves), 0)) <= 1
	for _, edge := range sh.edges {
		if s.blurred(edge) && edge.Jump {
			sh.pathwise = 0
		} else if s.blurred(edge) {
			sh.pathwise = min(sh.pathwise, 1)
		}
	}
	if sh.steered && slices.ContainsFunc(g.Directional(laws, s.leaves, g.Fresh(len(s.leaves))), func(e expr.Expr) bool { return e != expr.Zero }) {
		sh.pathwise = 0
	}
	sh.additive = sync.OnceValue(func() bool {
		if sh.steered || s.couples {
			return false
		}
		if slices.ContainsFunc(sh.edges, func(e expect.Edge) bool { return e.Jump }) {
			return !slices.ContainsFunc(g.Order(s.Increment...), func(e expr.Expr) bool { return mixes(g, e) })
		}
		return !g.Reads(g.Directional(s.Increment, s.leaves, g.Fresh(len(s.leaves)))...).Has(expr.Chain, expr.Draw)
	})
	return sh
}

// mixes reports whether a node combines states and noise in any way but a weighted sum.
func mixes(g *expr.Graph, e expr.Expr) bool {
	n := g.Node(e)
	sum := n.Op == expr.Add || n.Op == expr.Sub || n.Op == expr.Neg || n.Op == expr.Mul && n.A.IsConst() || n.Op == expr.Div && n.B.IsConst()
	return !sum && g.Reads(e).Has(expr.State) && g.Reads(e).Has(expr.Chain, expr.Draw)
}

// Additive reports whether the noise is the same whatever the variables are.
func (s *System) Additive() bool { return s.shape().additive() }

// blurred reports whether a continuous draw moves an edge, so that the expectation smooths it.
func (s *System) blurred(edge expect.Edge) bool {
	return slices.ContainsFunc(s.Model.Graph.Leaves(expr.Draw, edge.At), func(d int) bool { return expect.Continuous(s.Model.Draws[d]) })
}

// Affine reports whether the increments are affine in the variables, with noise whose law does not depend on them.
func (s *System) Affine() bool { return s.shape().affine }

// Drift is the mean field at x.
func (s *System) Drift(x []float64) ([]float64, error) {
	h, _, err := s.sizedDrift(x)
	return h, err
}

// totalWork bounds all the work on one system's drift.
const totalWork = 1_500_000_000

// sizedDrift also gives the size of the terms that were summed.
func (s *System) sizedDrift(x []float64) (h, size []float64, err error) {
	if s.work > totalWork {
		return nil, nil, theory.Undecided(api.Affordable, "the analysis of the mean field was stopped after %d million operations", totalWork/1_000_000)
	}
	q, err := s.drift()
	if err != nil {
		return nil, nil, err
	}
	before := q.Work
	q.Native = s.hurried
	defer func() { s.work += q.Work - before }()
	return q.Mean(x)
}

// newSlopes prepares the mean of the Jacobian of the increments, row by row.
func (s *System) newSlopes() (*expect.Quadrature, error) {
	g := s.Model.Graph
	slopes := make([]expr.Expr, 0, len(s.leaves)*len(s.leaves))
	for _, e := range s.Increment {
		slopes = append(slopes, g.Gradient(e, s.leaves)...)
	}
	return s.quadrature(s.leaves, slopes, 1)
}

// Jacobian is the derivative of the mean field at x. At a kink it is the mean of the derivatives on the two sides.
func (s *System) Jacobian(x []float64) ([][]float64, error) {
	j, _, err := s.sizedJacobian(x, true)
	return j, err
}

// Glimpse is the Jacobian to about six digits, which is quicker.
func (s *System) Glimpse(x []float64) ([][]float64, error) {
	defer s.hurry()()
	j, _, err := s.sizedJacobian(x, false)
	return j, err
}

// hurry gives up the same bits on every platform, until the function that it returns is called.
func (s *System) hurry() func() {
	was := s.hurried
	s.hurried = true
	return func() { s.hurried = was }
}

// sizedJacobian also gives the sizes of the terms that were summed, if it is no difference.
// Unless it is to be precise, differences are not extrapolated.
func (s *System) sizedJacobian(x []float64, precise bool) (j, sizes [][]float64, err error) {
	if s.shape().pathwise == 0 {
		j, err = differences(s.Drift, x, precise)
		return j, nil, err
	}
	q, err := s.slopes()
	if err != nil {
		return nil, nil, err
	}
	before := q.Work
	q.Native = s.hurried
	if precise {
		if _, err := q.Refine(x); err != nil {
			return nil, nil, err
		}
	}
	mean, size, err := q.Mean(x)
	if s.work += q.Work - before; err != nil {
		return nil, nil, err
	}
	return dense.Rows(mean, len(x)), dense.Rows(size, len(x)), nil
}

// newBend prepares the second derivative of the mean field along a direction, whose coordinates follow the variables.
func (s *System) newBend() (*expect.Quadrature, error) {
	g := s.Model.Graph
	u := g.Fresh(len(s.leaves))
	return s.quadrature(slices.Concat(s.leaves, u), g.Directional(g.Directional(s.Increment, s.leaves, u), s.leaves, u), 1)
}

// Curvature is the second derivative of the mean field at x along u, where it is smooth.
func (s *System) Curvature(x, u []float64) ([]float64, error) {
	defer s.hurry()()
	switch {
	case s.Affine() || dense.Largest(u) == 0:
		return make([]float64, len(x)), nil
	case s.shape().pathwise < 2:
		return difference(s.Drift, x, u, 2, true)
	}
	q, err := s.bend()
	if err != nil {
		return nil, err
	}
	q.Native = true
	mean, _, err := q.Mean(slices.Concat(x, u))
	return mean, err
}

// differences is the Jacobian of f at x.
func differences(f func([]float64) ([]float64, error), x []float64, precise bool) ([][]float64, error) {
	columns := make([][]float64, len(x))
	for v, unit := range dense.Identity(len(x)) {
		var err error
		if columns[v], err = difference(f, x, unit, 1, precise); err != nil {
			return nil, err
		}
	}
	return dense.Transpose(columns), nil
}

// difference is the first or second derivative of f at x along u, by central differences. A precise one extrapolates
// them over shrinking steps, and keeps the estimate that agrees best with its neighbours (Ridders, 1982).
func difference(f func([]float64) ([]float64, error), x, u []float64, order int, precise bool) ([]float64, error) {
	unit := max(1, math.Abs(dense.Dot(x, u))/dense.Largest(u)/16) / dense.Largest(u)
	var centre []float64
	if order == 2 {
		var err error
		if centre, err = f(x); err != nil {
			return nil, err
		}
	}
	central := func(h float64) ([]float64, error) {
		ahead, err := f(dense.Along(x, h, u))
		if err != nil {
			return nil, err
		}
		behind, err := f(dense.Along(x, -h, u))
		if err != nil {
			return nil, err
		}
		var estimates []float64
		for i := range ahead {
			estimates = append(estimates, (ahead[i]-behind[i])/h/2)
		}
		for i, middle := range centre {
			estimates = append(estimates, ((ahead[i]-middle)+(behind[i]-middle))/(h*h))
		}
		return estimates, nil
	}
	if !precise {
		return central(1e-6 * unit)
	}
	estimates, err := extrapolate(central, unit/4, len(centre))
	return estimates[len(centre):], err
}

// extrapolate finds the limit at 0 of first differences, followed by the given number of second differences.
// Errors are judged against the first, which show whether the step is short enough to resolve the function.
func extrapolate(estimate func(h float64) ([]float64, error), h float64, seconds int) ([]float64, error) {
	const depth, halvings = 5, 24
	var above [][]float64
	resolved := 0.0 // the first step that was short enough
	best, least, rounding := make([]float64, seconds), math.Inf(1), 1e-15
	for i := 0; i < halvings && least > 1e-12 && rounding < least; i, h = i+1, h/2 {
		first, err := estimate(h)
		if err != nil {
			return best, err
		}
		row, firsts := [][]float64{first}, len(first)-seconds
		rounding *= 2
		for k, coarse := range above[:min(len(above), depth)] {
			row = append(row, dense.Along(row[k], 1/float64(int(4)<<(2*k)-1), dense.Along(row[k], -1, coarse)))
			change := dense.Along(row[k+1], -1, coarse)
			slope := max(dense.Largest(row[k+1][:firsts]), 1e-300)
			gap := dense.Largest(change[:firsts])/slope + rounding
			if resolved == 0 && gap < 1e-2 {
				resolved = h
			}
			if seconds > 0 {
				gap = resolved*dense.Largest(change[firsts:])/slope + rounding*resolved/h
			}
			if resolved > 0 && gap < least && i > 1 {
				best, least = row[k+1], gap
			}
		}
		above = row
	}
	if math.IsInf(least, 1) {
		return best, theory.Failed(api.Smooth, "the mean field has no finite derivative")
	}
	return best, nil
}

// Steered reports whether the law of a draw or of a chain depends on the variables.
func (s *System) Steered() bool { return s.shape().steered }

// Linearised is the derivative at the root of the mean of the whole update, with the steps at their last values.
// It runs over the variables and then the memory.
func (s *System) Linearised() ([][]float64, error) {
	m, coords := s.Model, slices.Concat(s.Coords, s.Memory)
	x, next := make([]float64, len(coords)), make([]expr.Expr, len(coords))
	for i, coordinate := range coords {
		state := m.StateOf(coordinate)
		limit, err := s.analysis.Limit(state)
		if err != nil {
			return nil, err
		}
		x[i], next[i] = limit[coordinate-m.States[state].Offset], s.Update(state)[coordinate-m.States[state].Offset]
	}
	next = m.Graph.Substitute(m.Scheduled(next...), map[expr.Expr]expr.Expr{m.Graph.Leaf(expr.K, 0): expr.Const(1e30)})
	q, err := s.quadrature(s.leavesOf(coords), next, 1)
	if err != nil {
		return nil, err
	}
	return differences(func(x []float64) ([]float64, error) {
		mean, _, err := q.Mean(x)
		return mean, err
	}, x, false)
}

// Work is the number of operations spent so far on the drift and its Jacobian.
func (s *System) Work() int { return s.work }
