package series

import (
	"math"
	"testing"

	"monro/engine/expr"
)

func expand(g *expr.Graph, x, e expr.Expr, value, order float64) Series {
	expander := NewExpander(Algebra{Graph: g, Terms: 16, Degree: 4, Cancelled: 1e-9})
	expander.Set(x, Monomial(expr.Const(value), order))
	return expander.Expand(e)[0]
}

// Each expansion must leave an error of the order that it states.
func TestExpansionsMatchValues(t *testing.T) {
	g := expr.New()
	x := g.Fresh(1)[0]
	shifted := g.Add(expr.Const(0.7), x)
	cases := map[string]expr.Expr{
		"power":    g.Binary(expr.Pow, shifted, expr.Const(-1.3)),
		"tower":    g.Binary(expr.Pow, shifted, shifted),
		"quotient": g.Div(x, shifted),
	}
	for _, op := range []expr.Op{expr.Sqrt, expr.Exp, expr.Expm1, expr.Log, expr.Log1p, expr.Sin, expr.Cos, expr.Tanh, expr.Sigmoid, expr.Softplus} {
		cases[op.String()] = g.Unary(op, shifted)
	}
	const at = 0.01
	for name, e := range cases {
		s := expand(g, x, e, -1, 1)
		sum := 0.0
		for _, term := range s.Terms {
			sum += term.Value.Value() * math.Pow(at, term.Order)
		}
		want := g.Compile([]expr.Expr{x}, []expr.Expr{e}).Eval([]float64{-at}, nil)[0]
		if s.Cut < 5 || math.Abs(sum-want) > 30*math.Pow(at, 5) {
			t.Errorf("%s: got %v + O(t^%v), want %v", name, sum, s.Cut, want)
		}
	}
}

func TestKinksHaveExactOrders(t *testing.T) {
	g := expr.New()
	x := g.Fresh(1)[0]
	abs := g.Unary(expr.Abs, x)
	for name, c := range map[string]struct {
		e            expr.Expr
		order, value float64
	}{
		"power of abs":      {g.Binary(expr.Pow, abs, expr.Const(1.3)), 1.3, math.Pow(2, 1.3)},
		"power of a square": {g.Binary(expr.Pow, g.Mul(x, x), expr.Const(0.65)), 1.3, math.Pow(2, 1.3)},
		"sign":              {g.Unary(expr.Sign, x), 0, -1},
		"min":               {g.Binary(expr.Min, x, expr.Zero), 1, -2},
		"if":                {g.Select(g.Binary(expr.Less, x, expr.Zero), g.Mul(x, x), x), 2, 4},
		"floor":             {g.Unary(expr.Floor, g.Add(expr.Const(3), x)), 0, 2},
		"cancellation":      {g.Sub(g.Unary(expr.Sin, x), x), 3, 8.0 / 6},
	} {
		got := expand(g, x, c.e, -2, 1).Terms[0]
		if math.Abs(got.Order-c.order) > 1e-12 || math.Abs(got.Value.Value()-c.value) > 1e-12 {
			t.Errorf("%s: got %v, want %v·t^%v", name, got, c.value, c.order)
		}
	}
}

func TestFunctionsOfALargeNumber(t *testing.T) {
	g := expr.New()
	k := g.Fresh(1)[0]
	log := g.Unary(expr.Log, g.Add(k, expr.One))
	for name, c := range map[string]struct {
		e                 expr.Expr
		order, logs, lead float64 // a lead of 0 is unknown
	}{
		"a power by its logarithm": {g.Unary(expr.Exp, g.Mul(expr.Const(-0.7), log)), 0.7, 0, 1},
		"a logarithm":              {g.Div(expr.Const(3), g.Mul(k, log)), 1 + logOrder, -1, 3},
		"a geometric decay":        {g.Binary(expr.Pow, expr.Const(0.99), k), Negligible, 0, 0},
		"saturation":               {g.Unary(expr.Tanh, k), 0, 0, 1},
		"a wave":                   {g.Div(g.Unary(expr.Sin, k), k), 1, 0, 0},
		"a remainder":              {g.Sub(k, g.Mul(expr.Const(7), g.Unary(expr.Floor, g.Div(k, expr.Const(7))))), 0, 0, 0},
	} {
		if got := expand(g, k, c.e, 1, -1).Lead(); math.Abs(got.Order-c.order) > 1e-12 || got.Logs != c.logs || got.Value.Value() != c.lead {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
