// Package series expands expressions in real powers of a number t that falls to 0 from above.
//
// Coefficients are expressions. With t = 1/k or a step size they keep the states, so that an update is expanded for
// all states at once. Along a ray to a root they are numbers, and the sign of a leading term settles every kink and
// comparison: |x|^1.3 has the order 1.3 exactly.
package series

import (
	"math"
	"slices"

	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory/tolerance"
)

const (
	// Negligible is the order given to what falls faster than any power.
	Negligible = 1000
	// logOrder makes log(1/t) the power t^−logOrder, which lies in the right place among all ordinary powers.
	logOrder = 1e-6
)

// Term is Value · t^Order. If Logs is not 0, it has that power of log(1/t) as a factor, and Order is only near its power of t.
type Term struct {
	Order float64
	Value expr.Expr
	Logs  float64
}

// Series is the sum of its terms, which have rising orders, and of an unknown rest of order t^Cut.
type Series struct {
	Terms []Term
	Cut   float64
}

var (
	// Zero is exactly 0.
	Zero = Series{Cut: math.Inf(1)}

	bounded = Series{}
	unknown = Series{Cut: math.Inf(-1)}
)

// Monomial is value · t^order.
func Monomial(value expr.Expr, order float64) Series {
	switch {
	case value == expr.Zero:
		return Zero
	case value.IsConst() && !dense.Finite(value.Value()):
		return unknown
	}
	return Series{[]Term{{Order: order, Value: value}}, math.Inf(1)}
}

// IsZero reports whether s is exactly 0.
func (s Series) IsZero() bool { return len(s.Terms) == 0 && math.IsInf(s.Cut, 1) }

// Lead is the largest term. If none is known, it is 0 at the order of the rest.
func (s Series) Lead() Term {
	if len(s.Terms) == 0 {
		return Term{Order: s.Cut}
	}
	return s.Terms[0]
}

// At is the coefficient of t^order.
func (s Series) At(order float64) expr.Expr {
	for _, t := range s.Terms {
		if tolerance.Same(t.Order, order) {
			return t.Value
		}
	}
	return expr.Zero
}

// Split parts a series into its limit and a rest that vanishes, if it has a limit.
func (s Series) Split() (limit expr.Expr, rest Series, ok bool) {
	switch lead := s.Lead(); {
	case lead.Order < -tolerance.Tie || s.Cut < tolerance.Tie:
		return expr.Zero, unknown, false
	case lead.Order < tolerance.Tie:
		return lead.Value, Series{s.Terms[1:], s.Cut}, true
	}
	return expr.Zero, s, true
}

// Powers leaves the terms from the first logarithm on, and those that are negligible, to the unknown rest.
func (s Series) Powers() Series {
	if at := slices.IndexFunc(s.Terms, func(t Term) bool { return t.Logs != 0 || t.Order > Negligible }); at >= 0 {
		return Series{s.Terms[:at], s.Terms[at].Order}
	}
	return s
}

// Orders lists, in rising order, each order that has a term in any of the series.
func Orders(list ...Series) []float64 {
	var orders []float64
	for _, s := range list {
		for _, t := range s.Terms {
			orders = append(orders, t.Order)
		}
	}
	slices.Sort(orders)
	return slices.CompactFunc(orders, tolerance.Same)
}

// Algebra does arithmetic on series, to a given depth. It serves one goroutine.
type Algebra struct {
	Graph     *expr.Graph
	Terms     int     // the most that a series keeps
	Degree    int     // of Taylor's formula
	Cancelled float64 // the share of its terms below which a sum of numbers is 0

	taylor map[expr.Op]*derivatives
}

// keep adds a term to the end of a series, and reports whether there is room for more.
func (a *Algebra) keep(s *Series, t Term) bool {
	switch {
	case t.Value == expr.Zero:
	case t.Order > s.Cut-tolerance.Tie || len(s.Terms) == a.Terms:
		s.Cut = min(s.Cut, t.Order)
		return false
	default:
		s.Terms = append(s.Terms, t)
	}
	return true
}

// Sum is s + t if op is expr.Add, and s − t if it is expr.Sub.
func (a *Algebra) Sum(op expr.Op, s, t Series) Series {
	if t.IsZero() {
		return s
	}
	p, q := s.Terms, t.Terms
	sum := Series{make([]Term, 0, min(len(p)+len(q), a.Terms)), min(s.Cut, t.Cut)}
	for room := true; room && len(p)+len(q) > 0; {
		var next Term
		left, right := expr.Zero, expr.Zero
		first := len(q) == 0 || len(p) > 0 && !tolerance.Below(q[0].Order, p[0].Order)
		second := len(p) == 0 || len(q) > 0 && !tolerance.Below(p[0].Order, q[0].Order)
		if second {
			next, right, q = q[0], q[0].Value, q[1:]
		}
		if first {
			next, left, p = p[0], p[0].Value, p[1:]
		}
		if next.Value = a.Graph.Binary(op, left, right); math.Abs(next.Value.Value()) < a.Cancelled*math.Abs(left.Value()) {
			continue
		}
		room = a.keep(&sum, next)
	}
	return sum
}

// combine builds each coefficient from those of the same order in all the series.
func (a *Algebra) combine(list []Series, build func(values []expr.Expr) expr.Expr) Series {
	out := Zero
	for _, s := range list {
		out.Cut = min(out.Cut, s.Cut)
	}
	for _, order := range Orders(list...) {
		next, values := Term{Order: order}, make([]expr.Expr, len(list))
		for i, s := range list {
			if at := slices.IndexFunc(s.Terms, func(t Term) bool { return tolerance.Same(t.Order, order) }); at >= 0 {
				values[i], next.Logs = s.Terms[at].Value, s.Terms[at].Logs
			}
		}
		if next.Value = build(values); !a.keep(&out, next) {
			break
		}
	}
	return out
}

// scale multiplies or divides by one term.
func (a *Algebra) scale(op expr.Op, s Series, by Term) Series {
	if op == expr.Div {
		by.Order, by.Logs = -by.Order, -by.Logs
	}
	out := Series{make([]Term, 0, len(s.Terms)), s.Cut + by.Order}
	for _, t := range s.Terms {
		a.keep(&out, Term{t.Order + by.Order, a.Graph.Binary(op, t.Value, by.Value), t.Logs + by.Logs})
	}
	return out
}

// product multiplies. An exact zero annuls even a factor of which nothing is known.
func (a *Algebra) product(op expr.Op, s, t Series) Series {
	switch {
	case s.IsZero() || t.IsZero():
		return Zero
	case math.IsInf(s.Cut, -1) || math.IsInf(t.Cut, -1):
		return unknown
	}
	out := Series{Cut: t.Cut + s.Lead().Order}
	for _, factor := range t.Terms {
		out = a.Sum(expr.Add, out, a.scale(op, s, factor))
	}
	return out
}
