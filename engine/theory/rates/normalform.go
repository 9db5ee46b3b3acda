package rates

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory/series"
	"monro/engine/theory/tolerance"
)

// shape describes the remainder that a state feels of the fast error, or of its own if none is faster.
type shape struct {
	even, odd float64   // the orders of its two parts; +Inf if absent
	size      float64   // the largest ‖R(x)‖/‖x‖^order seen as x → 0
	direction []float64 // a value of its leading term, in all rows
}

func (s shape) order() float64 { return min(s.even, s.odd) }

func (s shape) rho() float64 { return tolerance.Round(s.order() - 1) }

// shapeOf describes the remainder in the rows of some variables and in the faster rows that they feel.
func (p *problem) shapeOf(l *level, vars []int) shape {
	s := shape{even: math.Inf(1), odd: math.Inf(1)}
	moved, rows := l.Faster, slices.Clone(vars)
	if len(moved) == 0 {
		moved = l.Vars
	}
	for _, v := range vars {
		if at := slices.Index(l.Vars, v); at >= 0 {
			rows = append(rows, dense.Support(l.Reduce[at])...)
		}
	}
	rows = slices.Compact(slices.Sorted(slices.Values(rows)))
	if p.remainder.formula != nil {
		p.expandShape(&s, moved, rows, vars)
	}
	for _, v := range rows {
		if !p.HasFormula[v] && slices.ContainsFunc(moved, func(w int) bool { return slices.Contains(p.remainder.curved[v], w) }) {
			s.even = min(s.even, p.Smoothness[v], 2)
		}
	}
	if u := dense.Scatter(len(p.all), moved, p.random(len(moved))); p.remainder.smooth != nil && s.direction == nil && s.order() == 2 {
		if bend, err := p.remainder.smooth.Curvature(p.X, u); err == nil {
			s.measure(dense.Scaled(0.5, bend), vars, dense.Norm(u))
		}
	}
	return s
}

// expandShape expands the formulas along some directions of the moved variables. The other errors are kept far
// smaller but not 0, which exposes what sign(0) = 0 would hide.
func (p *problem) expandShape(s *shape, moved, rows, vars []int) {
	const rays, smaller = 6, 100
	e := p.remainder.formula
	along := func(u, others []float64) []series.Series {
		found := e.sum(expr.Sub, e.at(term{1, u}, term{smaller, others}), e.at(term{smaller, others}))
		for i, row := range found {
			found[i].Terms = slices.DeleteFunc(slices.Clone(row.Terms), func(t series.Term) bool { return t.Order > smaller/10 })
		}
		return found
	}
	leading := func(all []series.Series) float64 {
		return append(series.Orders(dense.Pick(all, rows)...), math.Inf(1))[0]
	}
	for range min(rays, 1+rays*(len(e.reads)-1)) {
		u, others := dense.Scatter(len(p.all), moved, p.random(len(moved))), p.random(len(p.all))
		one, other := along(u, others), along(dense.Scaled(-1, u), others)
		before := s.order()
		s.even, s.odd = min(s.even, leading(e.sum(expr.Add, one, other))), min(s.odd, leading(e.sum(expr.Sub, one, other)))
		if tolerance.Below(s.order(), before) {
			s.size, s.direction = 0, nil
		}
		for _, side := range [][]series.Series{one, other} {
			s.measure(coefficients(side, s.order()), vars, dense.Norm(dense.Pick(u, e.reads)))
		}
	}
}

func (s *shape) measure(value []float64, vars []int, radius float64) {
	if size := dense.Norm(dense.Pick(value, vars)) / math.Pow(radius, s.order()); size > s.size {
		s.size, s.direction = size, value
	}
}

// normalForm gives the matrices of (43) and (44). It is nil on the fastest time scale.
func (p *problem) normalForm(l *level, s shape) *api.NormalForm {
	if len(l.Faster) == 0 {
		return nil
	}
	form := &api.NormalForm{
		Fast: p.Names(l.Faster...), Slow: p.Names(l.Vars...),
		A: dense.ScaledMatrix(-1, dense.Block(p.Jacobian, l.Faster, l.Faster)), H: dense.Block(p.Jacobian, l.Vars, l.Faster),
		ManifoldSlope: dense.Pick(l.Lift, l.Faster), EvenRho: tolerance.Round(s.even - 1), OddRho: tolerance.Round(s.odd - 1),
	}
	for i, row := range l.Drift {
		form.B = append(form.B, dense.Scaled(1/l.Gains[i], row))
	}
	return form
}

// curves traces the manifold of each faster state as one slow variable moves away from the root, on both sides.
func (p *problem) curves(slow int) []api.ManifoldCurve {
	const half = 40
	l := p.levelOf(slow)
	if len(l.Faster) == 0 {
		return nil
	}
	m := p.Model
	reach := 2.0
	if start := m.States[p.StateOf(slow)].Start[0]; start.IsConst() {
		reach = max(reach, 2*math.Abs(start.Value()-p.X[slow]))
	}
	points := make([][]float64, 2*half+1)
	points[half] = p.X
	for i := 1; i <= half; i++ {
		for _, side := range []int{-1, 1} {
			points[half+side*i] = p.follow(l, points[half+side*(i-1)], slow, float64(side)*reach/half)
		}
	}
	var curves []api.ManifoldCurve
	for i, fast := range l.Faster {
		if i > 0 && p.StateOf(fast) == p.StateOf(l.Faster[i-1]) {
			continue
		}
		curve := api.ManifoldCurve{Fast: p.List(fast), Slow: p.List(slow), Root: [2]float64{p.X[fast], p.X[slow]}}
		for _, x := range points {
			curve.X, curve.Y = append(curve.X, x[fast]), append(curve.Y, x[slow])
		}
		curves = append(curves, curve)
	}
	return curves
}

// follow moves a slow variable and lets the faster ones come to rest. They become NaN where they find none.
func (p *problem) follow(l *level, from []float64, slow int, by float64) []float64 {
	tangent := dense.CleanApply(l.Lift, dense.Scatter(len(l.Vars), []int{slices.Index(l.Vars, slow)}, []float64{1}))
	x := dense.Combine([][]float64{from, tangent}, []float64{1, by})
	felt := slices.ContainsFunc(l.Faster, func(v int) bool { return slices.Contains(p.Rows()[v].Reads, slow) })
	if !felt || math.IsNaN(x[l.Faster[0]]) || !slices.ContainsFunc(l.Faster, func(v int) bool { return len(p.remainder.curved[v]) > 0 }) {
		return x
	}
	rest, err := p.Solve(x, l.Faster)
	if err == nil {
		return rest
	}
	for _, v := range l.Faster {
		x[v] = math.NaN()
	}
	return x
}
