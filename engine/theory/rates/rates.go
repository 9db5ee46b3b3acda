// Package rates predicts how fast the error of each state falls when the step sizes do.
//
// It linearises the recursion at its root, one time scale after another, and expands what is left over in powers
// of 1/k. Theorem and equation numbers are those of "Nonlinear Two-Time-Scale Stochastic Approximation:
// A Sharp Phase Transition and How to Beat It".
package rates

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/theory"
	"monro/engine/theory/field"
)

// Options chooses what a report holds beside the rates.
type Options struct {
	At     []float64 // the steps at which to evaluate asymptotes and step sizes
	Curves bool      // trace the fast manifolds
	// Bare is for a cell of a phase diagram. It leaves out the assumptions, the normal form and the tracker,
	// and the states that no observable measures by themselves.
	Bare bool
}

// analysis builds a report, and remembers the systems that it has solved.
type analysis struct {
	Options
	Report
	falling *api.Falling
	solved  []*response
}

// Analyse predicts the rate of every state that has a falling step or reads one that has.
// Each state is judged with the states that it reads and no others, so one that fails does not spoil the rest.
func Analyse(f *field.Analysis, options Options) Report {
	a := &analysis{Options: options, Report: Report{Rates: map[string]*api.Rate{}}}
	a.falling = &api.Falling{Offset: Offset(f.Model), K: append([]float64{}, options.At...), Manifolds: []api.ManifoldCurve{}}
	for state, s := range f.Model.States {
		if err := a.add(f, state); err != nil {
			a.note(theory.Reason(api.Form, err).About(s.Name))
		}
	}
	for _, r := range a.solved {
		if r.feedsBack() && !slices.ContainsFunc(a.solved, r.within) {
			a.note(r.sys.Unique(), r.localisation())
		}
	}
	return a.Report
}

// add reports on one state, or says why it cannot. It passes over a state that no falling step reaches.
func (a *analysis) add(f *field.Analysis, state int) error {
	m := f.Model
	s := m.States[state]
	sys, err := f.Of(state)
	switch {
	case err != nil && m.Graph.Reads(m.Scheduled(s.Next...)...).Has(expr.K):
		return err
	case err != nil || !slices.ContainsFunc(sys.Scales, func(s field.Scale) bool { return !s.Size.IsConst() }):
		return nil //nolint:nilerr // The theory of constant steps reports it.
	}
	vars := sys.Variables(state)
	if len(vars) == 0 {
		return theory.Undecided(api.Form, "%s has no step size of its own, and so no rate is derived for it", s.Name)
	}
	a.Falling = a.falling
	for v, scale := range sys.ScaleOf {
		addScale(a.Falling, m, sys.Scales[scale], m.States[m.StateOf(sys.Coords[v])].Name)
	}
	if a.Bare && !isObserved(m, state) {
		return nil
	}
	r, err := a.solve(sys)
	if err != nil {
		return err
	}
	a.Rates[s.Name] = a.describe(r, state)
	if a.Curves {
		a.Falling.Manifolds = append(a.Falling.Manifolds, r.curves(vars[0])...)
	}
	return nil
}

// within reports whether another response is of all the same variables, and more.
func (r *response) within(other *response) bool {
	return other != r && !slices.ContainsFunc(r.sys.Coords, func(c int) bool { return !slices.Contains(other.sys.Coords, c) })
}

// solve finds the parts of a system's error, and reports the conditions that they rest on.
func (a *analysis) solve(sys *field.System) (*response, error) {
	if at := slices.IndexFunc(a.solved, func(r *response) bool { return slices.Equal(r.sys.Coords, sys.Coords) }); at >= 0 {
		return a.solved[at], nil
	}
	c, err := newCone(sys)
	if err != nil {
		return nil, err
	}
	if !a.Bare {
		a.note(c.conditions()...)
	}
	for _, check := range []func() error{c.checkMoments, c.checkConstantSteps, c.checkFeedback} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	r, err := c.respond()
	if err == nil {
		a.solved = append(a.solved, r)
	}
	return r, err
}

// describe gathers all that is known of one state.
func (a *analysis) describe(r *response, state int) *api.Rate {
	vars, offset := r.sys.Variables(state), a.Falling.Offset
	rate := r.verdict(vars)
	rate.Grade, rate.HoldsFrom = api.GradeAsymptotic, math.NaN()
	compare(rate, offset)
	rate.Asymptote = asymptote(rate, a.At, offset)
	rate.Observables = r.squaredDistances(state, expr.Limit)
	if !a.Bare {
		a.describeRemainder(r, vars, rate)
	}
	if rate.Tracking = r.tracking(rate, vars); rate.Tracking != nil {
		rate.Tracking.Asymptote = asymptote(rate.Tracking, a.At, offset)
		rate.Tracking.Observables = r.squaredDistances(state, expr.Manifold)
	}
	return rate
}

// describeRemainder adds the normal form, and the tracker if there is one, and explains the rate by them.
func (a *analysis) describeRemainder(r *response, vars []int, rate *api.Rate) {
	l := r.levelOf(vars[0])
	shape := r.shapeOf(l, vars)
	rate.Rho, rate.NormalForm = shape.rho(), r.normalForm(l, shape)
	if rate.NormalForm != nil {
		a.note(shape.regularity(r.list(vars)).About(r.list(vars)))
	}
	if tracker := r.findTracker(vars, shape); tracker != nil {
		rate.Tracker = tracker.describe(rate, a.Falling.Offset)
		a.note(tracker.conditions(rate.Tracker)...)
	}
	rate.Detail = r.explain(rate, vars)
}

func (r *Report) note(assumptions ...api.Assumption) {
	r.Assumptions = append(r.Assumptions, assumptions...)
}
