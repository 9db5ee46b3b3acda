package study

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"monro/engine/api"
	"monro/engine/reference"
)

// followsExactCurves holds every observable of a simulation to its exact curve.
func followsExactCurves(t *testing.T, text string, paths float64, at ...float64) {
	t.Helper()
	result := must(Theory(api.TheoryRequest{Source: api.Source{Text: text}, At: at, Brief: true}))
	run := runOf(t, sampling(text, paths), last(at))
	for _, o := range must(Check(api.Source{Text: text})).Observables {
		if result.Exact == nil || result.Exact.Observables[o.Name] == nil {
			t.Fatalf("%s has no exact curve: %v", o.Name, result.Assumptions)
		}
		simulated := run.Observables.Get(o.Name)
		for i, want := range result.Exact.Observables[o.Name] {
			j := slices.Index(run.K, at[i])
			agrees(t, fmt.Sprint(o.Name, " at ", at[i]), simulated.Mean[j], simulated.Stderr[j]+1e-8*math.Abs(want), want)
		}
	}
}

func TestExactMomentsAgainstSimulation(t *testing.T) {
	const common = "step a = 0.5 / (k + 4)^0.6 | step b = 2 / (k + 8) | noise e ~ normal(0, 1) | noise f ~ uniform(-1, 2) | "
	for name, text := range map[string]string{
		"two chains, one from a fixed state": `chain z = [0.9, 0.1; 0.3, 0.7] from 2 | chain u = [0, 1, 0; 0, 0.5, 0.5; 1, 0, 0]
			state x = 3 | x += a * (u' - z * x + f) | observe m = x | observe v = x^2 | observe joint = x * (z == 1) + u`,
		"a periodic chain": "chain z = [0, 1; 1, 0] from 1 | state x = 0 | x += a * (z - x) | observe m = x | observe v = (x - z)^2",
		"a transient state": `chain z = [0.99, 0.01, 0; 0, 0.5, 0.5; 0, 0.2, 0.8] from 1
			state x = 0 | x += b * (z^2 - x) | observe m = x | observe v = x^2`,
		"a chain driven by a draw": `noise c ~ bernoulli(0.3) | chain s ~ categorical(if(c, [0.2, 0.8], onehot(s, 2))) from 1
			state x = 0 | x += a * (c * s' - x) | observe v = x^2`,
		"least squares": `noise g[3] ~ normal(0, 1) | state w[3] ~ normal(1, 2)
			w -= a / 2 * (dot(g, w - [1, 2, 3]) + e) * g | average m = w from 5 | observe v = norm(w - limit(w))^2 | observe u = norm(m - limit(m))^2`,
		"one entry a step": "noise i ~ index(3) | state q = zeros(3) | q[i] += a * (i + e - q[i] + 0.2 * q[1]) | observe v = norm(q)^2",
		"in sequence": `state x = 1 | state y = -1 | x += a * (y - x + e) | y += b * (f - y - x')
			observe v = x * y | observe scaled = (k + 8) * (y - limit(y))^2`,
		"a power, with a chain and shared noise": `chain z = [0.8, 0.2; 0.4, 0.6] | state x = 2 | state y = 1 | x += a * (2 - x + 3 * e)
			let r = max(x - 2, 0)^1.5 | y += b * (z * r - z * y + x + e + f)
			observe m = y | observe v = y^2 | observe cross = x * y | observe both = r * y | observe fourth = (x - 2)^4`,
		"a power of a state that changes sign": `state x = 0 | state y = 0 | x' = -0.8 * x + e | y += a * (sign(x) * abs(x)^1.5 - y) | observe v = y^2`,
	} {
		t.Run(name, func(t *testing.T) { followsExactCurves(t, lines(common+text), 32768, 0, 1, 10, 100, 1000) })
	}
}

// theoryOfCase gives the theory of a model in testdata/false.
func theoryOfCase(name string, at ...float64) *api.TheoryResult {
	return must(Theory(api.TheoryRequest{Source: api.Source{Text: string(must(os.ReadFile("testdata/false/" + name + ".sa")))}, At: at, Brief: true}))
}

// detailOf returns the status and the detail of the first assumption with an identifier.
func detailOf(r *api.TheoryResult, id api.AssumptionID) string {
	for _, a := range r.Assumptions {
		if a.ID == id {
			return fmt.Sprint(a.Status, ": ", a.Detail)
		}
	}
	return ""
}

func TestExactMomentsOfHardCases(t *testing.T) {
	reference.Near(t, "ruin", theoryOfCase("ruin", 100).Exact.Observables["m"][0], 4.4, 1e-12)
	saga := theoryOfCase("saga-zero", 250, 1e6).Exact.Observables["mse"]
	reference.Near(t, "saga-zero", saga[0], 3.02e-14, 2e-3)
	reference.Within(t, "saga-zero, long after", saga[1], 0, 0)
	for name, want := range map[string]string{"power-lookalike": "nor a power", "heavy-start": "starts with no variance"} {
		if r := theoryOfCase(name, 100); r.Exact != nil || !strings.Contains(detailOf(r, api.ExactMoments), want) {
			t.Errorf("%s: got %v, and %v", name, r.Exact, r.Assumptions)
		}
	}
}

func TestTheoryReportsAnInfiniteMeanSquare(t *testing.T) {
	for name, want := range map[string]string{
		"mean-square-unstable": "fails: E|x|² is unbounded at this step size: a step multiplies it by 1.32",
		"heavy-start":          "fails: the start of x has no variance, so E|x|² is infinite",
	} {
		if got := detailOf(theoryOfCase(name), api.MeanSquare); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPresetsFromTheFieldWithConstantSteps(t *testing.T) {
	t.Run("baird", func(t *testing.T) { followsExactCurves(t, presetText("baird"), 4096, 10, 100, 1000) })
	t.Run("heavy-ball", func(t *testing.T) { followsExactCurves(t, presetText("heavy-ball"), 16384, 10, 400) })
	t.Run("flat-minimum", func(t *testing.T) {
		// The moments of the density exp(−y⁴/2), which the law nears as α falls.
		run := runOf(t, sampling(presetText("flat-minimum"), 8192), 8000)
		for name, want := range map[string]float64{"second": math.Sqrt2 * math.Gamma(0.75) / math.Gamma(0.25), "fourth": 0.5} {
			agrees(t, name, last(run.Observables.Get(name).Mean), last(run.Observables.Get(name).Stderr), want)
		}
	})
	t.Run("richardson-romberg", func(t *testing.T) {
		text := presetText("richardson-romberg") + "observe first = xbar\nobserve second = ybar"
		run := runOf(t, sampling(text, 256), 1e5)
		for name, state := range map[string]string{"first": "x", "second": "y"} {
			law := must(Theory(api.TheoryRequest{Source: api.Source{Text: text}, State: state, Brief: true})).Stationary
			agrees(t, name, last(run.Observables.Get(name).Mean), last(run.Observables.Get(name).Stderr), math.Sqrt(law.Alpha)*law.Moments[0])
		}
	})
}
