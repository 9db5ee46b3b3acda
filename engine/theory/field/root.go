package field

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory"
	"monro/engine/theory/expect"
)

// Root is a zero of the mean field, which may be unstable.
type Root struct {
	X        []float64
	Jacobian [][]float64
	Kinked   bool // a kink or a jump of the increments, which no continuous draw smooths, lies at X
	Flat     bool // the Jacobian is singular, and yet X is the only root nearby
	// Isolated is false if X lies in a line or plane of roots. The recursion then conserves the coordinates along it,
	// so X is the root that its start leads to, and Neutral projects onto those directions.
	Isolated bool
	Neutral  [][]float64

	unbalanced error // why the drift is not 0 at X, if X is only where the flow comes to rest
}

// Root returns the root that the mean flow reaches from the start, or an unstable one if it reaches none.
func (s *System) Root() (*Root, error) {
	root, err := s.root()
	if err == nil {
		err = root.unbalanced
	}
	if err != nil {
		return nil, err
	}
	return root, nil
}

func (s *System) findRoot() (*Root, error) {
	if len(s.Coords) == 0 {
		return &Root{Isolated: true}, nil
	}
	start, free, random, err := s.begin()
	if err != nil {
		return nil, err
	}
	f := s.newFlow(free)
	if len(free) == 0 {
		return s.describe(f, start, start)
	}
	if err := s.settle(f, start); err != nil {
		return s.stalled(f, err)
	}
	root, err := s.describe(f, f.x, start)
	if err != nil || s.Affine() {
		return root, err
	}
	if err := s.checkPace(root, free); err != nil {
		return nil, err
	}
	if root.Isolated && root.unbalanced == nil {
		err = s.checkBasin(root, free, random)
	}
	return root, err
}

// checkBasin fails if chance decides between roots: noise leaves one that repels, and a random start may lie in any basin.
func (s *System) checkBasin(root *Root, free []int, random bool) error {
	starts := [][]float64{dense.Along(root.X, 1e-4*max(1, dense.Largest(root.X)), masked(scattered(len(root.X), 1), free))}
	if random {
		starts = append(starts, s.probes(root.X, free)...)
	}
	if other, _ := s.otherRoot(root, free, starts); other != nil {
		return theory.Failed(api.UniqueRoot, "the mean field has several roots, %s and %s, and chance decides which a path goes to",
			spell(root.X), spell(other))
	}
	return nil
}

// checkPace fails if a noisy nonlinear update has no step size, and forgets most of its past at each step or is
// not linear in another such state. The noise is then not averaged out, and the root says nothing of where it goes.
func (s *System) checkPace(root *Root, free []int) error {
	if !s.Model.Graph.Reads(s.Increment...).Has(expr.Chain, expr.Draw) {
		return nil
	}
	read := where(len(s.Coords), func(v int) bool { return s.Scales[s.ScaleOf[v]] == noStep && !slices.Contains(free, v) })
	if slices.Max(s.Model.Graph.Degree(dense.Pick(s.Increment, free), dense.Pick(s.leaves, read))) > 1 {
		return theory.Undecided(api.Stepless, "%s is noisy and has no step size, and the drift is not linear in it", s.name(s.Coords[read[0]]))
	}
	for v, row := range root.Jacobian {
		if s.Scales[s.ScaleOf[v]] == noStep && !(math.Abs(row[v]) < 0.5) {
			return theory.Failed(api.Form, "%s has no step size, and moves too far in one step to follow a mean field", s.name(s.Coords[v]))
		}
	}
	return nil
}

// begin returns where to start, with the states that are only read at their own limits, and the variables to solve for.
func (s *System) begin() (start []float64, free []int, random bool, err error) {
	g := s.Model.Graph
	typical := map[expr.Expr]expr.Expr{g.Leaf(expr.K, 0): expr.Zero}
	for i, u := range scattered(len(s.Model.Draws), 2) {
		switch d := s.Model.Draws[i]; {
		case d.Law == model.Uniform:
			typical[d.Leaf] = expr.Const(math.Abs(u))
		case expect.Continuous(d):
			typical[d.Leaf] = expr.Const(u)
		default:
			typical[d.Leaf] = expr.One
		}
	}
	start = make([]float64, len(s.Coords))
	for _, state := range s.States {
		variables, own := s.Variables(state), s.Model.States[state]
		if len(variables) > 0 && !s.analysis.clock.totals[state] && len(s.analysis.closure(state)) < len(s.States) {
			limit, err := s.analysis.Limit(state)
			if err != nil {
				reason := theory.Reason(api.HasRoot, err)
				return nil, nil, false, theory.Assume(reason.ID, reason.Status, "it reads %s, and %s", own.Name, reason.Detail)
			}
			for _, v := range variables {
				start[v] = limit[s.Coords[v]-own.Offset]
			}
			continue
		}
		for _, v := range variables {
			e := s.start(s.Coords[v])
			start[v], random = g.Substitute([]expr.Expr{e}, typical)[0].Value(), random || g.Reads(e).Has(expr.Draw)
		}
		free = append(free, variables...)
	}
	return start, free, random, nil
}

// settle searches, and searches on if the quadrature had to be refined at the root.
func (s *System) settle(f *flow, start []float64) error {
	q, err := s.drift()
	if err != nil {
		return err
	}
	if err := q.Screen(f.project(slices.Clone(start))); err != nil {
		return err
	}
	if err := f.search(start); err != nil {
		return err
	}
	before := q.Work
	if _, err := q.Verify(f.x); err != nil || q.Work == before {
		return err
	}
	return f.search(f.x)
}

// atJump returns the point at which a failed search in one variable stalled, if the drift there jumps from up to down.
// The quantile of a table is one.
func (s *System) atJump(f *flow) *Root {
	if len(f.free) != 1 || f.h == nil {
		return nil
	}
	v, x := f.free[0], slices.Clone(f.x)
	drift := func(at float64) float64 {
		x[v] = at
		if h, size, err := s.sizedDrift(x); err == nil && math.Abs(h[v]) > 1e-9*size[v] {
			return h[v]
		}
		return 0
	}
	width := max(1, math.Abs(x[v])) / 1e6
	lo, hi := f.x[v]-width, f.x[v]+width
	if !(drift(lo) > 0 && drift(hi) < 0) {
		return nil
	}
	x[v] = expect.Bisect(lo, hi, func(at float64) bool { return drift(at) > 0 })
	return &Root{X: x, unbalanced: theory.Failed(api.Smooth, "the mean field of %s has no root: it jumps across 0 at the limit, %.6g", s.name(s.Coords[v]), x[v])}
}

// stalled looks at where a failed search ended: at a jump of the drift, or on the boundary of a projection.
func (s *System) stalled(f *flow, err error) (*Root, error) {
	if root := s.atJump(f); root != nil {
		q, _ := s.drift()
		_, err := q.Verify(root.X)
		return root, err
	}
	if s.fence != nil && f.h != nil && dense.Largest(f.h) > 0 {
		pushed := dense.Along(f.x, 1e-3*max(1, dense.Largest(f.x))/dense.Largest(f.h), f.h)
		if dense.Distance(f.project(pushed), pushed) > 1e-9 {
			return nil, theory.Failed(api.Interior, "the projection is active: the drift pushes against its boundary, and has no root inside")
		}
	}
	return nil, err
}

// probes are starts at several distances from x.
func (s *System) probes(x []float64, free []int) [][]float64 {
	var starts [][]float64
	for trial, distance := range []float64{0.5, 2.5, 12, 1000} {
		u := masked(scattered(len(x), 5+trial), free)
		distance *= max(1, dense.Largest(x)) / dense.Largest(u)
		starts = append(starts, dense.Along(x, distance, u), dense.Along(x, -distance, u))
	}
	return starts
}

func masked(x []float64, keep []int) []float64 {
	y := make([]float64, len(x))
	for _, i := range keep {
		y[i] = x[i]
	}
	return y
}

// otherRoot follows the flow from each start, until one leads to another root. It counts those that lead back.
func (s *System) otherRoot(root *Root, free []int, starts [][]float64) (other []float64, returned int) {
	defer s.hurry()()
	deadline := s.work + probeWork
	for _, start := range starts {
		f := s.newFlow(free)
		if f.home = root.X; !root.Kinked && dense.Distance(start, root.X) < 1e-3*max(1, dense.Largest(root.X)) {
			f.j = root.Jacobian
		}
		switch err := f.from(start, f.manners()[0]); {
		case errors.Is(err, errHome):
			returned++
		case err == nil && s.attracts(f):
			return f.x, returned
		}
		if s.work > deadline {
			break
		}
	}
	return nil, returned
}

// attracts reports whether a search ended at a true root, and not where the drift has faded away.
func (s *System) attracts(f *flow) bool {
	j, err := s.Glimpse(f.x)
	if err != nil {
		return false
	}
	directions := [][]float64{dense.Along(f.x, -1, f.home)}
	for _, v := range f.free {
		if dense.Largest(j[v]) < 1e-12*dense.LargestEntry(j) {
			directions = append(directions, masked(slices.Repeat([]float64{1}, len(j)), []int{v}))
		}
	}
	_, inwards, _ := s.restores(f.x, directions)
	return inwards && dense.Distance(f.x, f.home) > 1e-3*max(1, dense.Largest(f.home))
}

// Unique says whether the root is the only one that attracts. Unless the drift is affine, that is only probed.
func (s *System) Unique() api.Assumption { return s.unique() }

func (s *System) probeRoots() api.Assumption {
	root, err := s.Root()
	switch {
	case err != nil:
		return theory.Reason(api.UniqueRoot, err)
	case !root.Isolated:
		return theory.Assume(api.UniqueRoot, api.Unknown, "the roots form a line or a plane; the recursion conserves its start along it, which picks one")
	case s.Affine():
		return theory.Assume(api.UniqueRoot, api.Holds, "the drift is affine, with one root")
	}
	all := where(len(root.X), func(int) bool { return true })
	starts := s.probes(root.X, all)
	other, returned := s.otherRoot(root, all, starts)
	if other != nil {
		return theory.Assume(api.UniqueRoot, api.Fails, "the mean field has another root, at %s, and noise can carry a path from one to the other", spell(other))
	}
	return theory.Assume(api.UniqueRoot, api.Unknown, "only probed: the mean flow came to %s from %d of %d starts around it, and found no other root",
		spell(root.X), returned, len(starts))
}

// spell writes the first few coordinates of a point.
func spell(x []float64) string {
	var parts []string
	for _, v := range x[:min(len(x), 4)] {
		parts = append(parts, fmt.Sprintf("%.4g", math.Round(v*1e9)/1e9+0))
	}
	switch {
	case len(x) == 1:
		return parts[0]
	case len(x) > 4:
		parts = append(parts, "…")
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
