package expr

import "testing"

func TestIdentitiesComeFromStructure(t *testing.T) {
	g := New()
	v := g.Fresh(2)
	x, y := v[0], v[1]
	sum, positive := g.Add(g.Unary(Exp, x), g.Unary(Exp, y)), g.Binary(Less, Zero, x)
	window := g.Binary(Less, g.Unary(Abs, g.Sub(x, Const(0.57))), Const(1e-9))
	for name, c := range map[string]struct {
		a, b Expr
		same bool
	}{
		"a square":        {g.Mul(g.Add(x, y), g.Sub(x, y)), g.Sub(g.Mul(x, x), g.Mul(y, y)), true},
		"rounding":        {g.Mul(Const(0.3), x), g.Add(g.Mul(Const(0.1), x), g.Mul(Const(0.2), x)), true},
		"shares of a sum": {g.Add(g.Div(g.Unary(Exp, x), sum), g.Div(g.Unary(Exp, y), sum)), One, true},
		"a running mean":  {g.Div(g.Add(g.Mul(y, x), One), g.Add(y, One)), g.Add(x, g.Div(g.Sub(One, x), g.Add(One, y))), true},
		"a choice":        {g.Select(positive, g.Add(x, y), x), g.Add(x, g.Mul(g.Mul(positive, positive), y)), true},
		"a narrow window": {g.Select(window, Const(20), x), x, false},
		"a small term":    {g.Add(x, g.Mul(Const(1e-30), y)), x, false},
		"a pole":          {g.Div(One, g.Add(x, y)), Zero, false},
	} {
		if got := g.Vanishes(g.Sub(c.a, c.b), 1e-13); got != c.same {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestALongExpansionIsDeclined(t *testing.T) {
	g := New()
	if _, ok := g.Polynomial(g.Binary(Pow, g.Sum(g.Fresh(100)...), Const(8)), 0); ok {
		t.Error("it was multiplied out")
	}
}
