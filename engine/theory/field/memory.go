package field

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory"
)

// remember deals with the moved coordinates w, which follow w′ = Aw + c when every step size is 0.
//
// If A has the eigenvalue 1, with eigenvectors R and L where LR = I, then Lw is one more variable, as in the heavy ball.
// The rest of w is memory. It rests at R·Lw + (I − A + RL)⁻¹c, and a drift that is linear in it has the same mean and
// long-run covariance when that stands in its place.
func (s *System) remember(coords []int, motions []motion, moved []int) error {
	g, leaves := s.Model.Graph, s.leavesOf(coords)
	w, stills := dense.Pick(leaves, moved), make([]expr.Expr, len(moved))
	for i, at := range moved {
		stills[i] = motions[at].still
	}
	a := make([][]float64, len(w))
	for i, e := range stills {
		var linear bool
		if a[i], linear = expr.Values(g.Gradient(e, w)); !linear || g.Degree(stills[i:i+1], w)[0] > 1 {
			return s.withoutStep(coords, motions, moved, i)
		}
	}
	gap := dense.Identity(len(a))
	for i, row := range gap {
		dense.AddScaled(row, -1, a[i])
	}
	kept, ok := neutralOf(gap, nil)
	for i := 0; ok && i < len(a); i++ {
		dense.AddScaled(a[i], -1, kept.projector[i])
		dense.AddScaled(gap[i], 1, kept.projector[i])
	}
	inverse, err := dense.Solve(gap, dense.Identity(len(a)))
	if !ok || err != nil || !contracts(a) {
		return theory.Failed(api.Stepless, "%s does not settle when the step sizes are 0", s.name(coords[moved[0]]))
	}
	forcing := g.Substitute(stills, expr.Pairs(w, make([]expr.Expr, len(w))))
	resting := make([]expr.Expr, len(w))
	for i := range resting {
		resting[i] = g.Add(g.Dot(expr.Consts(kept.right[i]), dense.Pick(w, kept.pivots)), g.Dot(tidy(inverse[i]), forcing))
	}
	if err := s.promote(coords, motions, moved, kept, resting, forcing); err != nil {
		return err
	}
	var variables []motion
	for i, coordinate := range coords {
		if at := slices.Index(moved, i); at >= 0 && !slices.Contains(kept.pivots, at) {
			s.Memory, s.resting = append(s.Memory, coordinate), append(s.resting, resting[at])
		} else {
			s.Coords, variables = append(s.Coords, coordinate), append(variables, motions[i])
		}
	}
	if err := s.drive(variables); err != nil {
		return err
	}
	return s.eliminate(stills, a, forcing)
}

// promote replaces the motion of each pivot by that of the combination Lw which it stands for.
func (s *System) promote(coords []int, motions []motion, moved []int, kept neutral, resting, forcing []expr.Expr) error {
	g, c := s.Model.Graph, s.analysis.clock
	next := make([]expr.Expr, len(moved))
	for i, at := range moved {
		next[i] = motions[at].next
		s.pushes = append(s.pushes, c.terms(c.pieces(motions[at]))...)
	}
	for i, pivot := range kept.pivots {
		left := tidy(kept.left[i])
		combined, _ := c.motions([]expr.Expr{g.Dot(left, next)})
		if g.Dot(left, forcing) != expr.Zero || g.Node(resting[pivot]).Op != expr.State || len(c.pieces(combined[0])) == 0 {
			return theory.Failed(api.Form, "%s moves even when every step size is 0, and nothing pulls it back", s.name(coords[moved[pivot]]))
		}
		motions[moved[pivot]] = combined[0]
	}
	return nil
}

// tidy makes constants of a row, with 0 for what is only rounding.
func tidy(row []float64) []expr.Expr {
	floor := 1e-13 * dense.Largest(row)
	return expr.Map(expr.Consts(row), func(e expr.Expr) expr.Expr {
		if math.Abs(e.Value()) < floor {
			return expr.Zero
		}
		return e
	})
}

// contracts reports whether the spectral radius of a is below 1, by squaring it.
func contracts(a [][]float64) bool {
	for range 40 {
		switch size := dense.LargestEntry(a) * float64(len(a)); {
		case size < 0.5:
			return true
		case !(size < 1e100):
			return false
		}
		a = dense.Product(a, a)
	}
	return false
}

// atRest puts the memory at rest in some expressions. They must be linear in what is noisy, with factors that are not.
func (s *System) atRest(values ...expr.Expr) ([]expr.Expr, error) {
	g, memory := s.Model.Graph, s.leavesOf(s.Memory)
	for i, leaf := range memory {
		if !g.Reads(s.resting[i]).Has(expr.Draw, expr.Chain) {
			continue
		}
		slopes := g.Substitute(g.Derivative(values, leaf), expr.Pairs(memory, s.resting))
		if slices.Max(g.Degree(values, memory[i:i+1])) > 1 || g.Reads(slopes...).Has(expr.Draw, expr.Chain) {
			return nil, theory.Undecided(api.Stepless, "%s is noisy and has no step size, and the drift is not linear in it", s.name(s.Memory[i]))
		}
		s.couples = s.couples || g.Reads(slopes...).Has(expr.State)
	}
	return g.Substitute(values, expr.Pairs(memory, s.resting)), nil
}

// eliminate takes the memory out of the drifts and the smaller terms.
func (s *System) eliminate(stills []expr.Expr, a [][]float64, forcing []expr.Expr) error {
	if len(s.Increment) == 0 {
		return nil
	}
	increments, err := s.atRest(s.Increment...)
	if err != nil {
		if s.coloured = s.newColoured(a, forcing); s.coloured == nil {
			return s.follow(stills, err)
		}
		increments, s.couples = s.coloured.at(s, s.coloured.now, map[expr.Expr]expr.Expr{}), true
	}
	s.Increment = s.settled(increments)
	return nil
}

// follow eliminates the memory as a trace, or else returns the refusal.
func (s *System) follow(next []expr.Expr, refusal error) (err error) {
	if s.trace = s.newTrace(next); s.trace == nil {
		return refusal
	}
	if s.resting, err = s.trace.means(); err != nil {
		return err
	}
	s.couples = true
	s.Increment = s.settled(s.Increment)
	return nil
}

// settled puts the memory at rest in the smaller terms, and in the increments that it returns.
func (s *System) settled(increments []expr.Expr) []expr.Expr {
	g, with := s.Model.Graph, expr.Pairs(s.leavesOf(s.Memory), s.resting)
	for _, terms := range append(slices.Clone(s.Rest), s.pushes) {
		for i, t := range terms {
			terms[i].Value = g.Substitute([]expr.Expr{t.Value}, with)[0]
		}
	}
	return g.Substitute(increments, with)
}

// withoutStep reads the moved coordinates as a trace, or else as iterates whose step is a number in their update.
// That finds a root, as long as the other drifts are linear in them.
func (s *System) withoutStep(coords []int, motions []motion, moved []int, culprit int) error {
	g, leaves := s.Model.Graph, s.leavesOf(coords)
	refusal := theory.Undecided(api.Stepless, "the update of %s does not vanish with the step sizes, and is not linear with constant factors",
		s.name(coords[moved[culprit]]))
	driven := where(len(coords), func(i int) bool { return !slices.Contains(moved, i) })
	if slices.ContainsFunc(moved, func(i int) bool { return len(s.analysis.clock.pieces(motions[i])) > 0 }) {
		return refusal
	}
	s.Coords = dense.Pick(coords, driven)
	if err := s.drive(dense.Pick(motions, driven)); err != nil {
		return err
	}
	w, stills := dense.Pick(leaves, moved), make([]expr.Expr, len(moved))
	for i, at := range moved {
		stills[i] = motions[at].still
	}
	if s.Memory = dense.Pick(coords, moved); len(driven) > 0 && s.newTrace(stills) != nil {
		return s.follow(stills, refusal)
	}
	s.Memory = nil
	if len(driven) > 0 && (slices.Max(g.Degree(s.Increment, w)) > 1 ||
		g.Reads(g.Directional(s.Increment, w, g.Fresh(len(w)))...).Has(expr.Draw, expr.Chain)) {
		return refusal
	}
	s.Scales = append([]Scale{noStep}, s.Scales...)
	for v := range s.ScaleOf {
		s.ScaleOf[v]++
	}
	for _, i := range moved {
		s.Coords, s.ScaleOf, s.Rest = slices.Insert(s.Coords, i, coords[i]), slices.Insert(s.ScaleOf, i, 0), slices.Insert(s.Rest, i, nil)
		s.Increment = slices.Insert(s.Increment, i, g.Sub(motions[i].still, leaves[i]))
	}
	return nil
}
