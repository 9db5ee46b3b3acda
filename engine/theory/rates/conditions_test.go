package rates_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"monro/engine/api"
	"monro/engine/model/modeltest"
	"monro/engine/presets"
	"monro/engine/reference"
	"monro/engine/theory/local"
	"monro/engine/theory/rates"
	"monro/engine/theory/recursion"
)

// Each model breaks one condition through the number in it. The value that theory suggests must mend it.
func TestTheNearestValueMeetsTheCondition(t *testing.T) {
	const one = "noise e ~ normal(0, 1) | state y = 0 | y += s * (e - 2*y)"
	const two = "noise e ~ normal(0, 1) | state x = 0 | state y = 0 | x += f * (e - x) | y += s * (x - y)"
	const tracked = common + fast + "state m = 0 | m += s * (abs(x) - m) | y += beta * (abs(x) - m + f - y)"
	for _, c := range []struct {
		name, text     string
		value, nearest float64
		nudge          float64
	}{
		{"2.3", "step s = %v / (k + 10) | " + one, 0.2, 0.25, 1.001},
		{"contraction", "step s = %v * 10 / (k + 10) | " + one, 3, 1, 0.999},
		{"offset", "step f = 1 / (k + %v)^0.9 | step s = 1 / (k + 10) | " + two, 100, 365616, 1},
		{"offset", "step s = 4 / (k + %v) | noise n ~ normal(0, 1) | step f = 1 / (k^0.6 + 9) | state x = 0 | state y = 0 | x += f * (n - x) | y += s * (x - 2*y)", 10, 16, 1},
		{"(7)", "step f = 1 / (k + 10)^%v | step s = 1 / (k + 10) | " + two, 0.4, 0.51, 1},
		{"order", "step f = 1 / (k + 32)^0.6 | step s = %v / (k + 32) | " + two, 10, 4, 1},
		{"window", "step s = 1 / (k + 16)^%v | " + tracked, 0.9, 0.79, 1},
		{"window", "step s = 1 / (k + 16)^%v | " + tracked, 0.55, 0.61, 1},
		{"size of the tracker", "step s = %v / (k + 16)^0.75 | " + tracked, 20, 8, 1},
		{"harm", "step s = %v / (k + 16)^0.75 | " + tracked, 0.01, 0.3, 1},
	} {
		broken := assumption(t, analyse(t, fmt.Sprintf(c.text, c.value)), c.name, "")
		if broken.Status != api.Fails {
			t.Errorf("%s holds: %s", c.name, broken.Detail)
		}
		reference.Near(t, broken.Detail, broken.Values["nearest"], c.nearest, 1e-6)
		if mended := assumption(t, analyse(t, fmt.Sprintf(c.text, broken.Values["nearest"]*c.nudge)), c.name, ""); mended.Status != api.Holds {
			t.Errorf("%s still fails: %s", c.name, mended.Detail)
		}
	}
}

func TestWhenTheSlowStepIsTheLarger(t *testing.T) {
	report := analyse(t, "step f = 1 / (k + 1)^0.5 | step s = 30.5 / (k + 1) | state x = 0 | state y = 0 | x -= f * x | y += s * (x - y)")
	if got := assumption(t, report, "order", "early in the run").Values["until"]; got != 930 {
		t.Errorf("got %v, want 930, the first k with √(k + 1) above 30.5", got)
	}
}

func TestStepsAreReadHoweverTheyAreSpelled(t *testing.T) {
	for _, step := range []string{"2 / (k + 16)^0.75", "0.25 * (16 / (16 + k))^(3/4)", "0.25 * (1 + k/16)^-0.75", "2 * exp(-0.75 * log(k + 16))", "2 / sqrt(sqrt((k + 16)^3))"} {
		m := modeltest.Parse(t, "step s = "+step+" | noise e ~ normal(0, 1) | state y = 0 | y += s * (e - y)")
		falling := rates.Analyse(local.New(recursion.Read(m)), rates.Options{At: []float64{65}}).Falling
		s := falling.Scales[0]
		if s.Exponent != 0.75 || s.Offset != 16 || !s.Exact || falling.Offset != 16 {
			t.Errorf("%s: got %+v with the shared offset %v", step, s, falling.Offset)
		}
		reference.Near(t, step, s.Constant, 2, 1e-10)
		reference.Near(t, step, s.Values[0], 2.0/27, 1e-12)
	}
	for _, steps := range []string{"step s = 1 / (1 + k^0.6)", "step s = 1 / (k + 2) | step u = 1 / (k + 3)", "step s = 0.1"} {
		if got := recursion.Offset(modeltest.Parse(t, steps+" | state y = 0 | y -= s * y")); got != 0 {
			t.Errorf("%s: got the offset %v", steps, got)
		}
	}
}

func TestNormalFormOfACurvedRecursion(t *testing.T) {
	m := modeltest.Parse(t, common+`state x = 1 | state y = 1.2 | let u = x - y^2
x += alpha * (e - 3*u) | y += beta * (2 - 2*y + u/2 + u^2 + sign(u)*abs(u)^1.5 + f)
observe a = (x - manifold(x))^2 | observe b = (1 - y)*(1 - y) | observe c = y^2 | observe d = (x - limit(x))^2`)
	report := rates.Analyse(local.New(recursion.Read(m)), rates.Options{Curves: true})
	x, y := report.Rates["x"], report.Rates["y"]
	form := y.NormalForm
	for what, pair := range map[string][2]float64{
		"A": {form.A[0][0], 3}, "B": {form.B[0][0], 2}, "H": {form.H[0][0], 0.5}, "λ′": {form.ManifoldSlope[0][0], 2},
		"even": {form.EvenRho, 1}, "odd": {form.OddRho, 0.5}, "ρ": {y.Rho, 0.5},
	} {
		reference.Near(t, what, pair[0], pair[1], 1e-9)
	}
	if got := slices.Concat(x.Tracking.Observables, y.Observables, x.Observables); !slices.Equal(got, []string{"a", "b", "d"}) {
		t.Errorf("got the observables %v", got)
	}
	curve := report.Falling.Manifolds[0]
	for i, y := range curve.Y {
		if !(math.Abs(curve.X[i]-y*y) < 1e-9) {
			t.Errorf("λ(%v) = %v", y, curve.X[i])
		}
	}
}

func TestOnlyWhatBearsOnAModelIsListedAsFailing(t *testing.T) {
	const noise = "noise e ~ normal(0, 1) | state x = 0 | "
	tracker, _ := presets.Find("bias-tracker")
	for text, want := range map[string][]string{
		tracker.Text: nil,
		noise + "x += 0.5 / (k + 1)^0.6 * (e - x) | average m = x":                                                  nil,
		noise + "chain z = [0.9, 0.1; 0.1, 0.9] | step a = 0.1 | x += a * (z - x) | average m = x":                  nil,
		noise + "x += (e - x - x^3) / (k + 9)^0.6 | average m = x":                                                  {"one stable root", "localisation (Assumption 4.1)"},
		noise + "step a = 0.1 | x += a * (e - x - x^3) | average m = x":                                             {"constant and falling steps"},
		noise + "step s = 4 / (k + 16)^0.62 | state y = 0 | x += (y / 2 + e - x) / (k + 16)^0.6 | y += s * (x - y)": {"order of the steps"},
	} {
		var got []string
		for _, a := range analyse(t, text).Assumptions {
			if a.Status != api.Holds {
				got = append(got, a.Name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
