package field

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory"
)

// read sorts the coordinates into variables and memory, given their updates.
func (s *System) read(coords []int, next []expr.Expr) error {
	g, leaves := s.Model.Graph, s.leavesOf(coords)
	if !g.Reads(next...).Has(expr.K, expr.Step) {
		s.stepless(coords, next)
		return nil
	}
	motions, bad := s.analysis.clock.motions(next)
	if bad >= 0 {
		return theory.Failed(api.Form, "the update of %s has no limit as k grows and the step sizes shrink", s.name(coords[bad]))
	}
	moved := s.moved(leaves, motions)
	if len(moved) > 0 {
		motions, moved = s.unproject(leaves, motions, moved)
	}
	// A coordinate that never changes is a constant: memory that forgets at once.
	for i, m := range motions {
		if m.constant.isZero() && m.falling.isZero() && !slices.Contains(moved, i) {
			if motions[i].still = s.start(coords[i]); !motions[i].still.IsConst() {
				return theory.Failed(api.Form, "%s keeps its random start for ever", s.name(coords[i]))
			}
			moved, s.fixed = append(moved, i), append(s.fixed, coords[i])
		}
	}
	if len(moved) == 0 {
		s.Coords = coords
		return s.drive(motions)
	}
	slices.Sort(moved)
	return s.remember(coords, motions, moved)
}

// stepless treats whole updates as drifts, on a step of 1.
func (s *System) stepless(coords []int, next []expr.Expr) {
	s.Coords, s.Scales = coords, []Scale{noStep}
	s.ScaleOf, s.Rest = make([]int, len(coords)), make([][]Term, len(coords))
	for i, leaf := range s.leavesOf(coords) {
		s.Increment = append(s.Increment, s.Model.Graph.Sub(next[i], leaf))
	}
}

var noStep = Scale{Name: "no step size", Size: expr.One, Constant: 1}

// moved lists the coordinates that change even when every step size is 0.
func (s *System) moved(leaves []expr.Expr, motions []motion) []int {
	g := s.Model.Graph
	return where(len(leaves), func(i int) bool {
		still := motions[i].still
		if still == leaves[i] || g.Reads(still).Has(expr.Chain, expr.Draw) {
			return still != leaves[i]
		}
		program, compared := g.Compile(leaves, []expr.Expr{still}), 0
		for trial, size := range []float64{1, -1, 30, -30, 1e-3, -1e-3, 1e9, -1e9} {
			x := scattered(len(leaves), trial/2)
			for j := range x {
				x[j] *= size
			}
			y := program.Eval(x, nil)[0]
			if !dense.Finite(y) {
				continue
			}
			if compared++; math.Abs(y-x[i]) > 1e-12*max(1, math.Abs(size)) {
				return true
			}
		}
		return compared == 0
	})
}
