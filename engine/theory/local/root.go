package local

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
	"monro/engine/theory/recursion"
	"monro/engine/theory/tolerance"
)

// Root is a zero of the mean field, which may be unstable.
type Root struct {
	X        []float64
	Jacobian [][]float64
	Flat     bool // the Jacobian is singular, and yet no other root was found nearby
	// Conserved lists the combinations of the variables that no step changes. If there are any, X lies in a line or
	// plane of roots, and is the one that the start leads to.
	Conserved [][]float64
	*Regularity

	unbalanced error // why the drift is not 0 at X, if X is only where the flow comes to rest
}

// Root returns the root that the mean flow reaches from the start, or an unstable one if it reaches none.
func (f *Field) Root() (*Root, error) {
	root, err := f.root()
	if err == nil {
		err = root.unbalanced
	}
	if err != nil {
		return nil, err
	}
	return root, nil
}

func (f *Field) findRoot() (*Root, error) {
	switch {
	case len(f.Coords) == 0:
		return &Root{}, nil
	case len(f.Coords) > maxVariables:
		return nil, theory.Undecided(api.Affordable, "a root is sought for at most %d coordinates, and this one has %d", maxVariables, len(f.Coords))
	}
	start, free, random, err := f.begin()
	if err != nil {
		return nil, err
	}
	search := f.newFlow(free)
	if len(free) == 0 {
		return f.describe(search, start, start)
	}
	if err := search.search(start); err != nil {
		if root, err := f.stalled(search, start, err); root != nil || err != nil {
			return root, err
		}
	}
	root, err := f.describe(search, search.x, start)
	if err == nil {
		err = f.checkRead(root, free)
	}
	if err != nil || f.Affine {
		return root, err
	}
	if err := f.checkAveraging(root, free); err != nil {
		return nil, err
	}
	if root.Conserved == nil && root.unbalanced == nil {
		err = f.checkBasin(root, free, random)
	}
	return root, err
}

// describe linearises at a root.
func (f *Field) describe(search *flow, x, start []float64) (root *Root, err error) {
	if err := f.CheckInterior(x); err != nil {
		if theory.Reason(api.Interior, err).ID != api.Interior {
			return nil, err
		}
		return &Root{X: x, unbalanced: err}, nil
	}
	root = &Root{X: x, Regularity: f.regularityAt(x)}
	var sizes [][]float64
	if root.Jacobian, sizes, err = f.jacobianAt(root); err != nil {
		// With no derivative, the point is still a limit if the drift leads to it.
		if isolated, _ := f.isFlat(x, dense.Identity(len(x))); isolated && theory.Reason(api.Form, err).ID == api.Smooth {
			return &Root{X: x, unbalanced: err}, nil
		}
		return nil, err
	}
	if !dense.Finite(dense.LargestEntry(root.Jacobian)) {
		return root, nil
	}
	return root, f.checkRank(search, root, sizes, start)
}

// stalled deals with a failed search, which may have met a jump of the drift or the boundary of a projection.
// It returns nothing if the search has found a root after all.
func (f *Field) stalled(search *flow, start []float64, failure error) (*Root, error) {
	if theory.Reason(api.HasRoot, failure).ID != api.HasRoot {
		return nil, failure
	}
	if x := f.acrossJumps(start, search.free); x != nil {
		if again := f.newFlow(search.free); again.from(x, damped) == nil && !distinct(again.x, x) {
			*search = *again
			return nil, nil
		}
		return &Root{X: x, unbalanced: theory.Failed(api.Smooth,
			"the mean field of %s jumps across 0 at the limit, %s, so it has no derivative there", f.List(search.free...), spell(x))}, nil
	}
	if f.Projection != nil && !dense.IsZero(search.h) {
		pushed := dense.Along(search.x, tolerance.Distinct*max(1, dense.Largest(search.x))/dense.Largest(search.h), search.h)
		if dense.Distance(search.project(pushed), pushed) > tolerance.AtRoot {
			return nil, theory.Failed(api.Interior, "the projection is active: the drift pushes against its boundary, and no root was found inside")
		}
	}
	return nil, failure
}

func distinct(x, root []float64) bool {
	return dense.Distance(x, root) > tolerance.Distinct*max(1, dense.Largest(root))
}

// checkBasin fails if chance decides between roots: noise leaves one that repels, and a random start may lie in any basin.
func (f *Field) checkBasin(root *Root, free []int, random bool) error {
	starts := [][]float64{dense.Along(root.X, tolerance.Distinct/10*max(1, dense.Largest(root.X)), direction(len(root.X), free, 1))}
	if random {
		starts = append(starts, otherStarts(root.X, free)...)
	}
	if other, _ := f.otherRoot(root, free, starts); other != nil {
		return theory.Failed(api.UniqueRoot, "the mean field has several roots, %s and %s, and the start does not single one out",
			spell(root.X), spell(other))
	}
	return nil
}

// checkAveraging fails if a noisy nonlinear update has no step size, and forgets most of its past at each step or is
// not linear in another such state. The noise is then not averaged out, and the root says nothing of where it goes.
func (f *Field) checkAveraging(root *Root, free []int) error {
	if !f.Random(f.Increment...) {
		return nil
	}
	read := dense.Where(len(f.Coords), func(v int) bool { return f.Scale(v) == recursion.NoStep && !slices.Contains(free, v) })
	if slices.Max(f.Model.Graph.Degree(dense.Pick(f.Increment, free), dense.Pick(f.Leaves, read))) > 1 {
		return theory.Undecided(api.Stepless, "%s is noisy and has no step size, and the drift is not linear in it", f.List(read[0]))
	}
	for v, row := range root.Jacobian {
		if f.Scale(v) == recursion.NoStep && !(math.Abs(row[v]) < 0.5) {
			return theory.Failed(api.Form, "%s has no step size, and moves too far in one step to follow a mean field", f.List(v))
		}
	}
	return nil
}

// checkRead passes on that a state which is only read rests on a jump or a boundary. It fails if the free variables
// can tell the sides of that apart, since their limit then turns on the share of the time that it spends on each.
func (f *Field) checkRead(root *Root, free []int) error {
	for _, state := range f.States {
		vars := f.Variables(state)
		if len(vars) == 0 || slices.Contains(free, vars[0]) {
			continue
		}
		read, _ := f.analysis.Of(state) // begin has found its limit
		_, unbalanced := read.Root()
		if unbalanced == nil {
			continue
		}
		root.unbalanced = reading(f.List(vars...), unbalanced)
		onJump := func(edge recursion.Edge) bool {
			return edge.Jump && len(edge.Draws) == 0 && f.regularityAt(root.X).Touches(edge)
		}
		if slices.ContainsFunc(f.EdgesIn(dense.Pick(f.Increment, free)...), onJump) ||
			slices.ContainsFunc(dense.Pick(f.Rest, free), func(rest recursion.Rest) bool { return rest.StepInIncrement }) {
			return root.unbalanced
		}
	}
	return nil
}

// reading is the reason of a state that reads another.
func reading(name string, err error) error {
	reason := theory.Reason(api.HasRoot, err)
	reason.Detail = fmt.Sprintf("it reads %s, and %s", name, reason.Detail)
	return reason
}

// begin returns where to start, with the states that are only read at their own limits, and the variables to solve for.
func (f *Field) begin() (start []float64, free []int, random bool, err error) {
	g := f.Model.Graph
	typical := map[expr.Expr]expr.Expr{g.Leaf(expr.K, 0): expr.Zero}
	for i, u := range recursion.Scattered(len(f.Model.Draws), 2) {
		switch d := f.Model.Draws[i]; {
		case d.Law == model.Uniform:
			typical[d.Leaf] = expr.Const(math.Abs(u))
		case expect.Continuous(d):
			typical[d.Leaf] = expr.Const(u)
		default:
			typical[d.Leaf] = expr.One
		}
	}
	start = make([]float64, len(f.Coords))
	for _, state := range f.States {
		variables, own := f.Variables(state), f.Model.States[state]
		if len(variables) > 0 && !f.Recursion.IsTotal(state) && len(f.Recursion.Closure(state)) < len(f.States) {
			limit, err := f.analysis.Limit(state)
			if err != nil {
				return nil, nil, false, reading(own.Name, err)
			}
			for _, v := range variables {
				start[v] = limit[f.Coords[v]-own.Offset]
			}
			continue
		}
		for _, v := range variables {
			e := f.Recursion.Start(f.Coords[v])
			if start[v] = e.Value(); !e.IsConst() {
				start[v], random = g.Substitute([]expr.Expr{e}, typical)[0].Value(), true
			}
		}
		free = append(free, variables...)
	}
	return start, free, random, nil
}

// direction is one in general position that moves the given variables only.
func direction(n int, vars []int, trial int) []float64 {
	return dense.Scatter(n, vars, dense.Pick(recursion.Scattered(n, trial), vars))
}

// otherStarts lie at several distances from x.
func otherStarts(x []float64, free []int) [][]float64 {
	var starts [][]float64
	for trial, distance := range []float64{0.5, 2.5, 12, 1000} {
		u := direction(len(x), free, 5+trial)
		distance *= max(1, dense.Largest(x)) / dense.Largest(u)
		starts = append(starts, dense.Along(x, distance, u), dense.Along(x, -distance, u))
	}
	return starts
}

// otherRoot follows the flow from each start, until one leads to another root. It counts those that lead back.
func (f *Field) otherRoot(root *Root, free []int, starts [][]float64) (other []float64, returned int) {
	deadline := f.Work() + probeWork
	for _, start := range starts {
		search := f.newFlow(free)
		if search.known = root.X; !root.OnEdge() && !distinct(start, root.X) {
			search.j = root.Jacobian
		}
		switch err := search.from(start, search.methods()[0]); {
		case errors.Is(err, errReturned):
			returned++
		case err == nil && f.attracts(search):
			return search.x, returned
		}
		if f.Work() > deadline {
			break
		}
	}
	return nil, returned
}

// attracts reports whether a search ended at a true root, and not where the drift has faded away.
func (f *Field) attracts(search *flow) bool {
	j, err := f.RoughJacobian(search.x)
	if err != nil {
		return false
	}
	directions := [][]float64{dense.Along(search.x, -1, search.known)}
	for _, v := range search.free {
		if dense.Largest(j[v]) < 10*tolerance.Eigenvalue*dense.LargestEntry(j) {
			directions = append(directions, dense.Scatter(len(j), []int{v}, []float64{1}))
		}
	}
	_, inwards, _ := f.restores(search.x, directions)
	return inwards && distinct(search.x, search.known)
}

func (f *Field) probeRoots() api.Assumption {
	root, err := f.Root()
	switch {
	case err != nil:
		return theory.Reason(api.UniqueRoot, err)
	case root.Conserved != nil:
		return theory.Assume(api.UniqueRoot, theory.HoldsOrUnknown(f.Affine),
			"the roots form a line or a plane; the recursion conserves its start along it, which picks one")
	case f.Affine:
		return theory.Assume(api.UniqueRoot, api.Holds, "the drift is affine, with one root")
	}
	all := dense.Where(len(root.X), func(int) bool { return true })
	starts := otherStarts(root.X, all)
	other, returned := f.otherRoot(root, all, starts)
	if other != nil {
		return theory.Assume(api.UniqueRoot, api.Fails, "the mean field has another root, at %s, which attracts too", spell(other))
	}
	return theory.Assume(api.UniqueRoot, api.Unknown,
		"only probed: the mean flow came to %s from %d of %d starts around it, and to no other root. Predictions are for paths that come near it",
		spell(root.X), returned, len(starts))
}

// spell writes the first few coordinates of a point.
func spell(x []float64) string {
	var parts []string
	for _, v := range dense.Cleared(x[:min(len(x), 4)], tolerance.AtRoot*max(1, dense.Largest(x))) {
		parts = append(parts, fmt.Sprintf("%.4g", v))
	}
	switch {
	case len(x) == 1:
		return parts[0]
	case len(x) > 4:
		parts = append(parts, "…")
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
