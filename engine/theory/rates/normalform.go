package rates

import (
	"fmt"
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
	"monro/engine/theory/series"
)

// shape describes the remainder that a state feels of the fast error, or of its own if none is faster.
type shape struct {
	even, odd float64   // the orders of its two parts; +Inf if absent
	size      float64   // the largest ‖R(x)‖/‖x‖^order seen as x → 0
	direction []float64 // a value of its leading term, in all rows
}

func (s shape) order() float64 { return min(s.even, s.odd) }

func (s shape) rho() float64 { return round(s.order() - 1) }

// shapeOf probes the remainder in the rows of some variables and in the faster rows that they feel.
func (c *cone) shapeOf(l *level, vars []int) shape {
	s := shape{even: math.Inf(1), odd: math.Inf(1)}
	moved, rows := l.faster, slices.Clone(vars)
	if len(moved) == 0 {
		moved = l.vars
	}
	for _, v := range vars {
		if at := slices.Index(l.vars, v); at >= 0 {
			rows = append(rows, support(l.reduce[at])...)
		}
	}
	rows = slices.Compact(slices.Sorted(slices.Values(rows)))
	probes := glance
	if len(c.remainder.reads) == 1 && c.remainder.opaque == nil {
		probes = 1
	}
	for _, e := range []*expansion{c.remainder.mean, c.remainder.opaque} {
		for probe := 0; e != nil && probe < probes; probe++ {
			u, specks := scatter(len(c.all), moved, c.random(len(moved))), c.random(len(c.all))
			one, other := c.probe(e, u, specks), c.probe(e, scaled(-1, u), specks)
			before := s.order()
			s.even = min(s.even, leadingPower(dense.Pick(plus(one, 1, other), rows)))
			s.odd = min(s.odd, leadingPower(dense.Pick(plus(one, -1, other), rows)))
			if below(s.order(), before) {
				s.size, s.direction = 0, nil
			}
			for _, side := range [][]series.Series{one, other} {
				s.measure(coefficients(side, s.order()), vars, norm(dense.Pick(u, c.remainder.reads)))
			}
		}
	}
	if len(slices.Concat(dense.Pick(c.remainder.opaqueRows, rows)...)) > 0 {
		s.even = min(s.even, 2)
	}
	return s
}

func leadingPower(rows []series.Series) float64 {
	return append(series.Powers(rows...), math.Inf(1))[0]
}

func (s *shape) measure(value []float64, vars []int, radius float64) {
	if size := norm(dense.Pick(value, vars)) / math.Pow(radius, s.order()); size > s.size {
		s.size, s.direction = size, value
	}
}

// regularity is Assumption 2.2, near the root.
func (s shape) regularity(state string) api.Assumption {
	const name = api.Regularity
	rho := s.rho()
	switch {
	case math.IsInf(rho, 1):
		return theory.Assume(name, api.Holds, "the drift of %s has no remainder in the fast error near the root", state)
	case rho < 0:
		return theory.Assume(name, api.Fails,
			"the remainder of %s has order %.4g, so ρ = %.4g; the nearest ρ in [0, 1] is 0", state, s.order(), rho).With("rho", rho)
	}
	parity := "its leading term has an even part"
	if below(s.odd, s.even) {
		parity = "its leading term is odd, and so has no mean (Remark 3.3)"
	}
	a := theory.Assume(name, api.Holds, "near the root the remainder of %s has order %.4g, so ρ = %.4g will do; %s",
		state, s.order(), min(rho, 1), parity).With("rho", rho)
	if s.size > 0 {
		a = a.With("L_R", s.size)
		a.Detail += fmt.Sprintf("; the largest factor seen is L_R = %.4g", s.size)
	}
	return a
}

// normalForm gives the matrices of (43) and (44). It is nil on the fastest time scale.
func (c *cone) normalForm(l *level, s shape) *api.NormalForm {
	if len(l.faster) == 0 {
		return nil
	}
	form := &api.NormalForm{
		Fast: c.names(l.faster), Slow: c.names(l.vars),
		A: scaledMatrix(-1, block(c.jacobian, l.faster, l.faster)), H: block(c.jacobian, l.vars, l.faster),
		ManifoldSlope: dense.Pick(l.lift, l.faster), EvenRho: round(s.even - 1), OddRho: round(s.odd - 1),
	}
	for i, row := range l.drift {
		form.B = append(form.B, scaled(1/l.gains[i], row))
	}
	return form
}

// curves traces the manifold of each faster state as one slow variable moves away from the root, on both sides.
func (c *cone) curves(slow int) []api.ManifoldCurve {
	const half = 40
	l := c.levelOf(slow)
	if len(l.faster) == 0 {
		return nil
	}
	m := c.sys.Model
	reach := 2.0
	if start := m.States[c.stateOf[slow]].Start[0]; start.IsConst() {
		reach = max(reach, 2*math.Abs(start.Value()-c.root[slow]))
	}
	points := make(matrix, 2*half+1)
	points[half] = c.root
	for i := 1; i <= half; i++ {
		for _, side := range []int{-1, 1} {
			points[half+side*i] = c.follow(l, points[half+side*(i-1)], slow, float64(side)*reach/half)
		}
	}
	var curves []api.ManifoldCurve
	for i, fast := range l.faster {
		if i > 0 && c.stateOf[fast] == c.stateOf[l.faster[i-1]] {
			continue
		}
		curve := api.ManifoldCurve{Fast: c.list([]int{fast}), Slow: c.list([]int{slow}), Root: [2]float64{c.root[fast], c.root[slow]}}
		for _, x := range points {
			curve.X, curve.Y = append(curve.X, x[fast]), append(curve.Y, x[slow])
		}
		curves = append(curves, curve)
	}
	return curves
}

// follow moves a slow variable and lets the faster ones come to rest. They become NaN where they find none.
func (c *cone) follow(l *level, from []float64, slow int, by float64) []float64 {
	tangent := apply(l.lift, scatter(len(l.vars), []int{slices.Index(l.vars, slow)}, []float64{1}))
	x := combine(matrix{from, tangent}, []float64{1, by})
	felt := slices.ContainsFunc(l.faster, func(v int) bool { return c.acts[v][slow] != 0 })
	if !felt || math.IsNaN(x[l.faster[0]]) || !slices.ContainsFunc(l.faster, func(v int) bool { return len(c.curved(v)) > 0 }) {
		return x
	}
	rest, err := c.sys.Solve(x, l.faster)
	if err == nil {
		return rest
	}
	for _, v := range l.faster {
		x[v] = math.NaN()
	}
	return x
}
