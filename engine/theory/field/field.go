// Package field reads a model as a stochastic approximation, x′ = x + step · g(x, noise), however it was spelled.
// It finds the mean field h = E g, its root, its derivatives and the covariance of the noise.
//
// Each state is analysed together with the states that it reads, and no others. Every error is a api.Assumption.
// A root has the same bits on every platform, because it feeds observables.
package field

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory"
	"monro/engine/theory/expect"
)

// Analysis answers questions about a model's states, and remembers its work.
// It extends the model's graph, so it serves one goroutine.
type Analysis struct {
	Model *model.Model

	clock   *clock
	updates [][]expr.Expr // by state
	reads   [][]int       // the states that each reads directly
	systems map[string]func() (*System, error)
}

// Scale is a step size. As k grows, Size approaches Constant · k^−Exponent.
type Scale struct {
	Name     string
	Size     expr.Expr // a function of k
	Constant float64
	Exponent float64 // 0 for a constant step
	Power    float64 // of the declared step that a constant one is made of; 0 if the step is a number in the update
}

// Term is Value · k^−Exponent, a part of an update. Value is of order Power in the constant steps, and includes them.
type Term struct {
	Exponent, Power float64
	Value           expr.Expr
}

// System is a set of states that reads no other. Vectors run over its variables: the coordinates that a step drives.
type System struct {
	Model   *model.Model // with more draws, if Increment needs them
	States  []int
	Coords  []int   // of each variable, among the model's
	Scales  []Scale // fastest first
	ScaleOf []int   // for each variable
	// Increment is the g of each variable. It reads variables, chains and draws.
	Increment []expr.Expr
	// Rest holds the other terms of each update: none if it is exactly x + step · g.
	Rest [][]Term
	// Memory lists the coordinates that have no step size and follow a stable linear recursion, like momentum.
	// They are eliminated from Increment, in a way that keeps the drift and the long-run covariance.
	Memory []int
	// Projected says that a projection was left out of the update. Root fails if it is active.
	Projected bool

	analysis *Analysis
	leaves   []expr.Expr
	resting  []expr.Expr // the value of each Memory coordinate, given the variables
	fixed    []int       // the Memory coordinates that never change
	pushes   []Term      // what the step sizes add to the Memory coordinates
	couples  bool        // the drift is not just a constant factor times the noisy Memory coordinates
	loud     string      // a variable whose noise outweighs its step
	changing bool        // the law of a draw changes with k
	coloured *coloured
	trace    *trace
	fence    *fence
	drift    func() (*expect.Quadrature, error)
	slopes   func() (*expect.Quadrature, error)
	spread   func() (*expect.Quadrature, error)
	bend     func() (*expect.Quadrature, error)
	root     func() (*Root, error)
	unique   func() api.Assumption
	shape    func() shape
	work     int  // spent on the drift, its Jacobian and the search for roots
	hurried  bool // the result feeds no path, so its last bits may depend on the platform
}

// Analyse starts the analysis of a model. The work is done when it is asked for.
func Analyse(m *model.Model) *Analysis {
	a := &Analysis{Model: m, clock: newClock(m), systems: map[string]func() (*System, error){}}
	a.updates, a.reads = make([][]expr.Expr, len(m.States)), make([][]int, len(m.States))
	return a
}

// Of returns the system of a state and all that it reads.
func (a *Analysis) Of(state int) (*System, error) {
	if a.clock.totals[state] {
		return nil, theory.Failed(api.HasRoot, "%s is a running total", a.Model.States[state].Name)
	}
	states := a.closure(state)
	key := fmt.Sprint(states)
	if a.systems[key] == nil {
		a.systems[key] = sync.OnceValues(func() (*System, error) { return a.newSystem(states) })
	}
	return a.systems[key]()
}

// closure lists a state and those that it reads, however indirectly, in rising order.
func (a *Analysis) closure(state int) []int {
	states := []int{state}
	for i := 0; i < len(states); i++ {
		for _, read := range a.readBy(states[i]) {
			if !slices.Contains(states, read) {
				states = append(states, read)
			}
		}
	}
	slices.Sort(states)
	return states
}

func (a *Analysis) readBy(state int) []int {
	if a.updates[state] == nil {
		a.updates[state] = a.clock.update(state)
		_, laws := expect.Sources(a.Model, a.updates[state])
		for _, coordinate := range a.Model.Graph.Leaves(expr.State, slices.Concat(a.updates[state], laws)...) {
			a.reads[state] = append(a.reads[state], a.Model.StateOf(coordinate))
		}
		a.reads[state] = slices.Compact(a.reads[state])
	}
	return a.reads[state]
}

func (a *Analysis) newSystem(states []int) (*System, error) {
	s := &System{Model: a.Model, States: states, analysis: a}
	var coords []int
	var next []expr.Expr
	for _, state := range states {
		for i, e := range a.updates[state] {
			coords, next = append(coords, a.Model.States[state].Offset+i), append(next, e)
		}
	}
	if err := s.read(coords, next); err != nil {
		return nil, err
	}
	s.leaves = s.leavesOf(s.Coords)
	if err := s.checkLaws(); err != nil {
		return nil, err
	}
	s.prepare()
	return s, nil
}

// prepare sets up the results that are computed once, when first asked for.
func (s *System) prepare() {
	s.drift = sync.OnceValues(func() (*expect.Quadrature, error) { return s.quadrature(s.leaves, s.Increment, 1) })
	s.spread = sync.OnceValues(func() (*expect.Quadrature, error) { return s.quadrature(s.leaves, s.Increment, 2) })
	s.slopes, s.bend = sync.OnceValues(s.newSlopes), sync.OnceValues(s.newBend)
	s.root, s.unique, s.shape = sync.OnceValues(s.findRoot), sync.OnceValue(s.probeRoots), sync.OnceValue(s.findShape)
}

// checkLaws fails if the law of a draw or a chain reads the memory, or has no limit as k grows.
func (s *System) checkLaws() error {
	g := s.Model.Graph
	var next []expr.Expr
	for _, state := range s.States {
		next = append(next, s.Update(state)...)
	}
	_, laws := expect.Sources(s.Model, next)
	for _, coordinate := range g.Leaves(expr.State, laws...) {
		if !slices.Contains(s.Coords, coordinate) {
			return theory.Undecided(api.Form, "the law of a draw or a chain reads %s, which has no step size", s.name(coordinate))
		}
	}
	s.changing = g.Reads(s.Model.Scheduled(laws...)...).Has(expr.K)
	if slices.ContainsFunc(s.analysis.clock.finally(laws), func(e expr.Expr) bool { return e.IsConst() && math.IsNaN(e.Value()) }) {
		return theory.Undecided(api.Form, "the law of a draw or a chain has no limit as k grows")
	}
	return nil
}

// quadrature prepares expectations under the laws that the draws have in the end.
func (s *System) quadrature(inputs, values []expr.Expr, order int) (*expect.Quadrature, error) {
	m, c := *s.Model, s.analysis.clock
	m.Draws = slices.Clone(m.Draws)
	for i, d := range m.Draws {
		if (m.Graph.Reads(d.Weights...) | m.Graph.Reads(d.Arg)).Has(expr.K, expr.Step) {
			m.Draws[i].Arg, m.Draws[i].Weights = c.finally([]expr.Expr{d.Arg})[0], c.finally(d.Weights)
		}
	}
	return expect.New(&m, inputs, values, order)
}

// Limit is the root of the mean field for one state. Against an active clamp, it is the point on the boundary.
func (a *Analysis) Limit(state int) ([]float64, error) {
	s, err := a.Of(state)
	if err != nil {
		return nil, err
	}
	root, err := s.root()
	if err != nil {
		return nil, err
	}
	own := a.Model.States[state]
	limit, memory := make([]float64, len(own.Leaves)), []float64(nil)
	for i := range limit {
		if v := slices.Index(s.Coords, own.Offset+i); v >= 0 {
			limit[i] = root.X[v]
			continue
		}
		if memory == nil {
			if memory, err = s.mean(s.resting, root.X); err != nil {
				return nil, err
			}
		}
		if limit[i] = memory[slices.Index(s.Memory, own.Offset+i)]; !dense.Finite(limit[i]) {
			return nil, theory.Failed(api.HasRoot, "%s is not finite at the root", own.Name)
		}
	}
	return limit, nil
}

// mean is the stationary mean of some expressions, with the variables held at x. What is 0 but for rounding is 0.
func (s *System) mean(values []expr.Expr, x []float64) ([]float64, error) {
	q, err := s.quadrature(s.leaves, values, 1)
	if err != nil {
		return nil, err
	}
	if _, err := q.Verify(x); err != nil {
		return nil, err
	}
	mean, size, err := q.Mean(x)
	for i, v := range mean {
		if max(v, -v) <= rounding*size[i] {
			mean[i] = 0
		}
	}
	return mean, err
}

// Mean returns the stationary means of some expressions, as expressions of the states, steps and k.
// It fails if they have no short form, as when a probability depends on a state.
func Mean(m *model.Model, values []expr.Expr) ([]expr.Expr, error) {
	_, laws := expect.Sources(m, values)
	inputs := slices.DeleteFunc(m.Graph.Order(slices.Concat(values, laws)...), func(e expr.Expr) bool {
		op := m.Graph.Node(e).Op
		return !op.IsLeaf() || op == expr.Chain || op == expr.Draw
	})
	q, err := expect.New(m, inputs, values, 1)
	if err != nil {
		return nil, err
	}
	means, ok := q.Symbolic(scattered(len(inputs), 0))
	if !ok {
		return nil, theory.Undecided(api.Affordable, "the mean has no short formula")
	}
	return means, nil
}

// Update is the next value of one of the system's states, in terms of those states alone. Unlike the model's own, it has
// no counter or constant state in it, and a running total is divided by k + 1.
func (s *System) Update(state int) []expr.Expr { return s.analysis.updates[state] }

// Variables lists the variables that are coordinates of a state.
func (s *System) Variables(state int) []int {
	var variables []int
	for v, coordinate := range s.Coords {
		if s.Model.StateOf(coordinate) == state {
			variables = append(variables, v)
		}
	}
	return variables
}

// Fixed reports whether a coordinate that is no variable never changes.
func (s *System) Fixed(coordinate int) bool { return slices.Contains(s.fixed, coordinate) }

// name is that of the state that a coordinate belongs to.
func (s *System) name(coordinate int) string { return s.Model.States[s.Model.StateOf(coordinate)].Name }

func (s *System) leavesOf(coords []int) []expr.Expr {
	leaves := make([]expr.Expr, len(coords))
	for i, c := range coords {
		leaves[i] = s.Model.Graph.Leaf(expr.State, c)
	}
	return leaves
}

func (s *System) start(coordinate int) expr.Expr {
	if s.analysis.clock.totals[s.Model.StateOf(coordinate)] {
		return expr.One
	}
	return s.Model.Scheduled(s.Model.Start(coordinate))[0]
}

// where lists the numbers below n that pass a test.
func where(n int, test func(int) bool) []int {
	var found []int
	for i := range n {
		if test(i) {
			found = append(found, i)
		}
	}
	return found
}
