// Package moments computes the mean of observables of degree two or less at any step, without sampling.
//
// It covers updates that are affine in the states, with independent or Markov noise, and updates that also read one
// power of a scalar Gaussian state. It derives a linear recurrence for the first and second moments, and has package
// recurrence solve it.
package moments

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory"
	"monro/engine/theory/expect"
	"monro/engine/theory/field"
)

// budget bounds the operations spent on one set of observables: about ten seconds.
const budget = 1 << 34

// lastEarly is the last step at which a rough value is computed again, in other variables.
const lastEarly = 1e9

// Result holds a curve for each observable that has one. A value that could not be computed is NaN.
type Result struct {
	K           []float64            `json:"k"`
	Observables map[string][]float64 `json:"observables"`
	Errors      map[string][]float64 `json:"errors"`      // absolute estimates
	LocalSlope  map[string][]float64 `json:"localSlope"`  // d log |value| / d log(k + offset)
	SquaredBias map[string][]float64 `json:"squaredBias"` // of a quadratic observable: its value at the states' means
	Variance    map[string][]float64 `json:"variance"`    // and the rest
	Method      string               `json:"method"`
	Error       float64              `json:"error"` // the largest relative error estimate of a value that is not 0
}

// group is observables that are solved together: they read the same chains, and a power of the same coordinate or of none.
type group struct {
	observables []model.Observable
	coordinates []int
	chains      []int
	driver      int
}

// Compute returns the means of the bound observables at the given steps, which it rounds to whole numbers.
// Slopes are taken against k + offset. The result is nil if no observable has a curve. The assumptions say what is missing.
func Compute(a *field.Analysis, observables []model.Observable, at []float64, offset float64) (*Result, []api.Assumption) {
	r := &Result{Method: "recurrence for the moments, by collocation in log k"}
	for _, curves := range []*map[string][]float64{&r.Observables, &r.Errors, &r.LocalSlope, &r.SquaredBias, &r.Variance} {
		*curves = map[string][]float64{}
	}
	for _, k := range at {
		r.K = append(r.K, math.Round(k))
	}
	var reasons []api.Assumption
	for groups := groupsOf(a.Model, observables); len(groups) > 0; groups = groups[1:] {
		g := groups[0]
		var notes []api.Assumption
		err := attempt(func() { notes = r.add(a, g, offset) })
		reasons = append(reasons, notes...)
		switch {
		case err != nil && len(g.observables) > 1: // one must not spoil the others
			for _, o := range g.observables {
				groups = append(groups, groupOf(a.Model, o))
			}
		case err != nil:
			reasons = append(reasons, theory.Assume(api.ExactMoments, api.Fails, "%s has no exact curve: %v", g.observables[0].Name, err))
		}
	}
	if len(r.Observables) == 0 {
		return nil, reasons
	}
	return r, reasons
}

func groupsOf(m *model.Model, observables []model.Observable) []group {
	var groups []group
	for _, o := range observables {
		g := groupOf(m, o)
		i := slices.IndexFunc(groups, func(h group) bool {
			return h.driver == g.driver && slices.Equal(h.chains, g.chains) &&
				slices.ContainsFunc(g.coordinates, func(c int) bool { return slices.Contains(h.coordinates, c) })
		})
		if i < 0 {
			groups = append(groups, g)
			continue
		}
		groups[i].observables = append(groups[i].observables, o)
		groups[i].coordinates = slices.Compact(slices.Sorted(slices.Values(slices.Concat(groups[i].coordinates, g.coordinates))))
	}
	return groups
}

// groupOf finds all that an observable depends on.
func groupOf(m *model.Model, o model.Observable) group {
	g := group{observables: []model.Observable{o}, driver: -1}
	g.coordinates = m.Graph.Closure(expr.State, m.Graph.Leaves(expr.State, o.Value), m.Updates)
	roots := append([]expr.Expr{o.Value}, m.Updates(g.coordinates)...)
	g.chains, _ = expect.Sources(m, roots)
	// fits reports whether the degrees are low enough when one coordinate is left out.
	fits := func(except int) bool {
		leaves := slices.DeleteFunc(m.Leaves(expr.State), func(e expr.Expr) bool { return m.Graph.Node(e).Index == except })
		degrees := m.Graph.Degree(roots, leaves)
		return degrees[0] <= 2 && slices.Max(append(degrees[1:], 0)) <= 1
	}
	if !fits(-1) && len(g.coordinates) <= 100 {
		for _, c := range g.coordinates {
			own := []expr.Expr{m.Next(c)}
			alone := !slices.ContainsFunc(m.Graph.Leaves(expr.State, own...), func(other int) bool { return other != c })
			if alone && m.Graph.Degree(own, []expr.Expr{m.Graph.Leaf(expr.State, c)})[0] <= 1 && fits(c) {
				g.driver = c
			}
		}
	}
	return g
}

// add solves one group, and says where its curves stop short.
func (r *Result) add(a *field.Analysis, g group, offset float64) (notes []api.Assumption) {
	if n := len(g.coordinates); n*(n+3)/2 >= mostUnknowns {
		decline("it needs the moments of %d coordinates, and the limit is %d moments", n, mostUnknowns)
	}
	at := slices.Compact(slices.Sorted(slices.Values(r.K)))
	curves := g.solve(a, at, offset, false)
	// A state that has hardly left its start is a small difference of large terms when it is taken about its limit.
	early := slices.DeleteFunc(slices.Clone(at), func(k float64) bool {
		return k > lastEarly || !slices.ContainsFunc(curves, func(c curve) bool { return c[k].rough })
	})
	if len(early) > 0 {
		for row, c := range g.solve(a, early, offset, true) {
			for k, p := range c {
				if old := curves[row][k]; old.rough && p.missing == "" && (old.missing != "" || p.doubt < old.doubt) {
					curves[row][k] = p
				}
			}
		}
	}
	if g.driver >= 0 && !strings.Contains(r.Method, "Hermite") {
		r.Method += ", with Hermite modes for the power"
	}
	for row, o := range g.observables {
		r.addCurve(o.Name, curves[row])
		if i := slices.IndexFunc(at, func(k float64) bool { return curves[row][k].missing != "" }); i >= 0 {
			k := strings.NewReplacer("e+0", "e", "e+", "e").Replace(fmt.Sprintf("%.3g", at[i]))
			notes = append(notes, theory.Assume(api.ExactMoments, api.Unknown, "%s has no exact value at k = %s: %s", o.Name, k, curves[row][at[i]].missing))
		}
	}
	return notes
}

// solve returns a curve for each observable, at rising steps.
func (g group) solve(a *field.Analysis, at []float64, offset float64, early bool) []curve {
	var values []expr.Expr
	for _, o := range g.observables {
		values = append(values, o.Value)
	}
	e := newEquation(newAffine(a, g.coordinates, g.driver, values, early))
	samples, err := e.system().Solve(at, budget)
	curves := make([]curve, len(values))
	for row := range curves {
		curves[row] = curve{}
		for i, k := range at {
			if i < len(samples) {
				curves[row][k] = e.point(row, &samples[i], k+offset)
			} else {
				curves[row][k] = absent(err.Error())
			}
		}
	}
	return curves
}
