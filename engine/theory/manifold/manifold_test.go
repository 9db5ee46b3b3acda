package manifold_test

import (
	"math"
	"testing"

	"monro/engine/expr"
	"monro/engine/model/modeltest"
	"monro/engine/theory/local"
	"monro/engine/theory/manifold"
	"monro/engine/theory/recursion"
)

const common = `step alpha = 1 / (k + 10)^0.6 | step beta = 1 / (k + 10) | noise e ~ normal(0, 1)
chain z = [0.9, 0.1; 0.3, 0.7] | let c = [1, 5] | `

// lambda returns the manifold of the first state, as a function of the last coordinate of the model.
func lambda(t *testing.T, text string) (func(y float64) []float64, error) {
	t.Helper()
	m := modeltest.Parse(t, common+text)
	rest, err := manifold.Of(local.New(recursion.Read(m)), 0)
	program := m.Graph.Compile(m.Leaves(expr.State)[m.Dimension()-1:], rest)
	return func(y float64) []float64 { return program.Eval([]float64{y}, nil) }, err
}

func TestManifoldsSolveTheFastDrift(t *testing.T) {
	const scalar, slow = "state x = 0 | state y = 0 | x += alpha * ", " | y += beta * (1 - y)"
	for name, c := range map[string]struct {
		text      string
		miss      func(x []float64, y float64) float64
		tolerance float64
	}{
		"curved":        {scalar + "(sin(y) + e - 2*x)", func(x []float64, y float64) float64 { return x[0] - math.Sin(y)/2 }, 1e-12},
		"Markov":        {scalar + "(y - c[z] * x)", func(x []float64, y float64) float64 { return x[0] - y/2 }, 1e-13},
		"varying slope": {scalar + "(y - (1 + y^2) * x)", func(x []float64, y float64) float64 { return x[0] - y/(1+y*y) }, 1e-14},
		"no slow state": {scalar + "(3 + e - x)", func(x []float64, _ float64) float64 { return x[0] - 3 }, 1e-14},
		"cubic":         {scalar + "(y + e - x - x^3)", func(x []float64, y float64) float64 { return x[0] + x[0]*x[0]*x[0] - y }, 1e-11},
		"saturating":    {scalar + "(e - tanh(x - y/10))", func(x []float64, y float64) float64 { return x[0] - y/10 }, 1e-11},
		"kinked":        {scalar + "(y - x - abs(x)/2)", func(x []float64, y float64) float64 { return x[0] + math.Abs(x[0])/2 - y }, 1e-12},
		"quantile": {scalar + "(0.9 - (y + e <= x))",
			func(x []float64, y float64) float64 { return x[0] - y - 1.2815515655446 }, 1e-8},
		"curved quantile": {scalar + "(0.5 - (sqrt(1 + y^2) + e <= x))",
			func(x []float64, y float64) float64 { return x[0] - math.Hypot(1, y) }, 1e-5},
		"pivoting": {"state x = [0, 0] | state y = 0 | x += alpha * ([1, y] - [y^2, -1; 1, 1] * x)",
			func(x []float64, y float64) float64 { return math.Hypot(y*y*x[0]-x[1]-1, x[0]+x[1]-y) }, 1e-10},
	} {
		f, err := lambda(t, c.text+slow)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		for _, y := range []float64{-40, -2.5, 0, 0.3, 1, 1.001, 7} {
			if miss := c.miss(f(y), y); !(math.Abs(miss) <= c.tolerance) {
				t.Errorf("%s: λ(%v) = %v is off by %v", name, y, f(y), miss)
			}
		}
	}
}

func TestNoManifoldGivesNoNumber(t *testing.T) {
	f, err := lambda(t, "state x = 0 | state y = 0 | x += alpha * (y - tanh(x)) | y += beta * (0.5 - y)")
	if err != nil || !math.IsNaN(f(2)[0]) || math.Abs(f(0.9)[0]-math.Atanh(0.9)) > 1e-12 {
		t.Errorf("got λ(2) = %v, λ(0.9) = %v, error %v", f(2), f(0.9), err)
	}
	if _, err := lambda(t, "state x = 0 | state y = 0 | x += alpha * (y + e) | y -= beta * y"); err == nil {
		t.Error("a drift that ignores x has a manifold")
	}
}
