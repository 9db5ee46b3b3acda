package series

import (
	"math"

	"monro/engine/expr"
	"monro/engine/theory/tolerance"
)

// apply performs any operation but Pick.
func (a *Algebra) apply(op expr.Op, s, t, u Series) Series {
	switch op {
	case expr.Add, expr.Sub:
		return a.Sum(op, s, t)
	case expr.Neg:
		return a.Sum(expr.Sub, Zero, s)
	case expr.Mul, expr.Times:
		return a.product(op, s, t)
	case expr.Div:
		if len(t.Terms) == 1 && math.IsInf(t.Cut, 1) {
			return a.scale(op, s, t.Terms[0])
		}
		return a.product(expr.Mul, s, a.power(t, -1))
	case expr.Sqrt:
		return a.power(s, 0.5)
	case expr.Pow:
		if p, rest, ok := t.Split(); ok && rest.IsZero() && p.IsConst() {
			return a.power(s, p.Value())
		}
		return a.elementary(expr.Exp, a.product(expr.Mul, t, a.elementary(expr.Log, s)))
	case expr.Abs:
		return a.abs(s)
	case expr.Floor, expr.Ceil:
		return a.round(op, s)
	case expr.Min, expr.Max:
		return a.extreme(op, s, t)
	case expr.Sign, expr.Less, expr.LessEq, expr.Equal, expr.NotEqual:
		return a.compare(op, s, t)
	case expr.Select:
		return a.choose(s, t, u)
	}
	return a.elementary(op, s)
}

// compose is Taylor's formula, given its coefficients and an increment that vanishes.
func (a *Algebra) compose(coefficients []expr.Expr, increment Series) Series {
	sum, power := Monomial(coefficients[0], 0), Monomial(expr.One, 0)
	if increment.IsZero() {
		return sum
	}
	for _, c := range coefficients[1:] {
		power = a.product(expr.Mul, power, increment)
		sum = a.Sum(expr.Add, sum, a.product(expr.Times, power, Monomial(c, 0)))
	}
	return a.Sum(expr.Add, sum, Series{Cut: float64(len(coefficients)) * increment.Lead().Order})
}

// derivatives holds the Taylor coefficients of one function, as expressions of its argument.
type derivatives struct {
	argument     []expr.Expr
	coefficients []expr.Expr
	program      *expr.Program
}

func (a *Algebra) coefficients(op expr.Op, at expr.Expr) []expr.Expr {
	g, d := a.Graph, a.taylor[op]
	if d == nil {
		d = &derivatives{argument: g.Fresh(1)}
		d.coefficients = []expr.Expr{g.Unary(op, d.argument[0])}
		for n := range a.Degree {
			d.coefficients = append(d.coefficients, g.Div(g.Derivative(d.coefficients[n:], d.argument[0])[0], expr.Const(float64(n+1))))
		}
		if d.program = g.Compile(d.argument, d.coefficients); a.taylor == nil {
			a.taylor = map[expr.Op]*derivatives{}
		}
		a.taylor[op] = d
	}
	if at.IsConst() {
		return expr.Consts(d.program.Eval([]float64{at.Value()}, nil))
	}
	return g.Substitute(d.coefficients, map[expr.Expr]expr.Expr{d.argument[0]: at})
}

// elementary applies a smooth function.
func (a *Algebra) elementary(op expr.Op, s Series) Series {
	limit, rest, ok := s.Split()
	switch lead := s.Lead(); {
	case op == expr.Log && s.IsZero():
		return a.logarithm(Monomial(expr.One, Negligible*Negligible)) // so that exp(p·log 0) is negligible
	case op == expr.Log && len(s.Terms) > 0 && !tolerance.Same(lead.Order, 0):
		return a.logarithm(s)
	case ok:
		return a.compose(a.coefficients(op, limit), rest)
	case op == expr.Log1p:
		return a.elementary(expr.Log, a.Sum(expr.Add, s, Monomial(expr.One, 0)))
	case op == expr.Exp && lead.Logs == 1 && tolerance.Same(lead.Order, -logOrder) && lead.Value.IsConst():
		return a.scale(expr.Mul, a.elementary(op, Series{s.Terms[1:], s.Cut}), Term{Order: -lead.Value.Value(), Value: expr.One})
	}
	return a.farOut(op, s)
}

// farOut applies a smooth function to an argument that has no limit.
func (a *Algebra) farOut(op expr.Op, s Series) Series {
	lead := s.Lead()
	grows := lead.Value.IsConst() && lead.Value != expr.Zero && lead.Logs == 0
	switch limit := expr.Apply(op, math.Inf(1)*lead.Value.Value(), 0); {
	case op == expr.Sin || op == expr.Cos:
		return bounded
	case grows && op == expr.Softplus && limit > 0:
		return a.Sum(expr.Add, s, Series{Cut: Negligible})
	case grows && op != expr.Log:
		return a.Sum(expr.Add, Monomial(expr.Const(limit), 0), Series{Cut: Negligible})
	case op == expr.Tanh || op == expr.Sigmoid || op != expr.Log && !tolerance.Below(lead.Order, 0):
		return bounded
	}
	return unknown
}

// logarithm is log(c·t^p·(1 + r)) = −p·log(1/t) + log(c·(1 + r)). A logarithm of a logarithm counts as a small power of one.
func (a *Algebra) logarithm(s Series) Series {
	const doubled = 0.01
	lead := s.Lead()
	sum := a.elementary(expr.Log, a.scale(expr.Div, s, Term{lead.Order, expr.One, lead.Logs}))
	for _, t := range []Term{
		{-logOrder, expr.Const(math.Round(-(lead.Order+logOrder*lead.Logs)*1e14) / 1e14), 1},
		{-logOrder * doubled, expr.Const(lead.Logs), doubled},
	} {
		sum = a.Sum(expr.Add, sum, a.scale(expr.Mul, Monomial(expr.One, 0), t))
	}
	return sum
}

// power raises a series to a constant power, by the binomial series about its leading term.
func (a *Algebra) power(s Series, p float64) Series {
	g, lead := a.Graph, s.Lead()
	switch {
	case len(s.Terms) == 0 && p > 0:
		return Series{Cut: s.Cut * p}
	case len(s.Terms) == 0:
		return unknown
	}
	coefficients, binomial := make([]expr.Expr, a.Degree+1), 1.0
	for n := range coefficients {
		coefficients[n] = g.Mul(expr.Const(binomial), g.Binary(expr.Pow, lead.Value, expr.Const(p-float64(n))))
		binomial *= (p - float64(n)) / float64(n+1)
	}
	rest := a.scale(expr.Div, Series{s.Terms[1:], s.Cut}, Term{lead.Order, expr.One, lead.Logs})
	return a.scale(expr.Mul, a.compose(coefficients, rest), Term{p * lead.Order, expr.One, p * lead.Logs})
}

// compare applies a comparison, or Sign, as it comes out for all small t.
func (a *Algebra) compare(op expr.Op, s, t Series) Series {
	g, gap := a.Graph, a.Sum(expr.Sub, s, t)
	if len(gap.Terms) == 0 && !gap.IsZero() {
		return bounded
	}
	by := func(left, right expr.Expr) expr.Expr { return g.Build(expr.Node{Op: op, A: left, B: right}) }
	lead := gap.Lead()
	result := by(lead.Value, expr.Zero)
	if tolerance.Same(lead.Order, 0) && !lead.Value.IsConst() {
		result = by(s.At(0), t.At(0))
	}
	// A leading term such as max(x, 0) is 0 on a whole region, and there the next one decides.
	if bounds := g.Bounds(lead.Value); len(gap.Terms) > 1 && (bounds.Lo == 0 || bounds.Hi == 0) {
		result = g.Select(g.Binary(expr.Equal, lead.Value, expr.Zero), by(gap.Terms[1].Value, expr.Zero), result)
	}
	return Monomial(result, 0)
}

func (a *Algebra) choose(condition, yes, no Series) Series {
	switch test := condition.Lead().Value; {
	case condition.IsZero():
		return no
	case test == expr.Zero:
		return a.Sum(expr.Add, no, Series{Cut: a.Sum(expr.Sub, yes, no).Lead().Order})
	case test.IsConst():
		return yes
	default:
		return a.combine([]Series{yes, no}, func(v []expr.Expr) expr.Expr { return a.Graph.Select(test, v[0], v[1]) })
	}
}

// extreme is Min or Max. Its leading term keeps that form, which has a kink where a choice would seem to jump.
func (a *Algebra) extreme(op expr.Op, s, t Series) Series {
	low, high := s, t
	if op == expr.Max {
		low, high = t, s
	}
	first := a.compare(expr.Less, low, high)
	out, order := a.choose(first, s, t), min(s.Lead().Order, t.Lead().Order)
	if len(out.Terms) > 0 && !first.At(0).IsConst() && tolerance.Same(out.Terms[0].Order, order) {
		out.Terms[0].Value = a.Graph.Binary(op, s.At(order), t.At(order))
	}
	return out
}

func (a *Algebra) abs(s Series) Series {
	if len(s.Terms) == 0 {
		return s
	}
	out := a.scale(expr.Mul, s, Term{Value: a.compare(expr.Sign, s, Zero).At(0)})
	out.Terms[0].Value = a.Graph.Unary(expr.Abs, s.Terms[0].Value)
	return out
}

// round is Floor or Ceil. At a whole number, the rest decides on which side the value lies.
func (a *Algebra) round(op expr.Op, s Series) Series {
	limit, _, ok := s.Split()
	if !ok {
		return a.Sum(expr.Add, s, bounded)
	}
	if limit.IsConst() {
		whole := expr.Const(math.Round(limit.Value()))
		side := a.compare(expr.Sign, s, Monomial(whole, 0))
		if side.Cut == 0 {
			return bounded
		}
		limit = a.Graph.Add(whole, a.Graph.Div(side.At(0), expr.Const(2)))
	}
	return Monomial(a.Graph.Unary(op, limit), 0)
}
