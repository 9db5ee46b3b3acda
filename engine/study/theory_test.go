package study

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"monro/engine/api"

	"gonum.org/v1/gonum/floats"
)

func lines(text string) string { return strings.ReplaceAll(text, " | ", "\n") }

// Each model has a scalar or vector state x, which the step alpha drives in a way that lies beyond the paper.
var beyondThePaper = map[string]string{
	"multiplicative noise on a pair of states": `chain z = [0.7, 0.3, 0; 0.1, 0.5, 0.4; 0.6, 0, 0.4] | let f = [1, 0.2, -0.8] | state x = 0
		x += alpha * (z + 0.5 * x * f[z'] - x * f[z]) * f[z]`,
	"a quantile of Markov data": `chain z = [0.8, 0.2; 0.4, 0.6] | noise e ~ laplace(2 * z, 1) | state x = 3
		x += 4 * alpha * (0.7 - (e <= x))`,
	"a chain that the state controls": `state x = 0 | chain z ~ categorical(if(z == 1, [0.8, 0.2], [sigmoid(2 * x), sigmoid(-2 * x)])) from 1
		x += alpha * (3 * z - 4 - x)`,
	"a draw whose law reads the state": `state x = 0 | noise b ~ bernoulli(sigmoid(1 - 3 * x)) | x += alpha * (2 * b - x)`,
	"momentum on a skewed objective": `noise e ~ uniform(-2, 2) | state x = 0 | state v = 0
		v' = 0.3 * v + exp(x) - 1 + e | x' = x - alpha * v'`,
	"coloured noise on a curved drift": `noise e ~ rademacher() | state u = 0 | state x = 0
		u' = 0.4 * u + e | x += alpha * (u + 1 - exp(x))`,
	"an implicit step": `noise e ~ normal(1, 1) | state x = 0 | x' = (x + alpha * e) / (1 + alpha * e^2 / 2)`,
	"two steps in sequence, with two chains": `chain z = [0.7, 0.3; 0.5, 0.5] | chain w = [0.2, 0.8; 0.6, 0.4] | step beta = 2 * alpha | state y = 0 | state x = 0
		y += beta * (z * w - x - z * y) | x += alpha * (y' * w + y'^2 / 4 - x)`,
	"a filter with a coloured input": `noise e ~ normal(0, 1) | state u = 0 | state x = 0
		u' = 0.5 * u + e | x += alpha * u * (u' - u * x) + alpha * u^2 / 2`,
	"TD(λ)": `chain s = [0.5, 0.5; 0.2, 0.8] | let phi = [1, 0; 0.5, 1.5] | noise r ~ normal(s, 1) | state e = [0, 0] | state x = [0, 0]
		e' = 0.5 * e + phi[s] | x += alpha * (r + dot(x, 0.6 * phi[s'] - phi[s])) * e'`,
	"a trace that episodes reset": `chain s = [0.3, 0.7, 0; 0.2, 0.3, 0.5; 1, 0, 0] | let phi = [1, 0.6, 1.4] | state e = 0 | state x = 0
		e' = 0.8 * (s != 1) * e + phi[s] | x += alpha * (s' + x * ((s' != 1) * phi[s'] - phi[s])) * e'`,
	"a minibatch": `let a = [1, 2, 0.5, 3] | let b = [2, -1, 0, 4] | noise i[3] ~ index(4) | state x = 0
		x += alpha * mean(b[j] - a[j] * x^3 / 4 - x for j in i)`,
	"SARSA with a soft policy": `state x = zeros(2) | chain a ~ categorical(softmax(x / 2)) from 1 | noise e ~ normal(0, 1)
		x[a] += 2 * alpha * (a + e + 0.3 * x[a'] - x[a])`,
}

// withoutBias lists those whose bias is not derived, because a state with no step size is correlated with a factor of x.
var withoutBias = []string{"a filter with a coloured input", "TD(λ)", "a trace that episodes reset"}

// The averages of long paths estimate the stationary mean and mean square, which are the limits up to O(α).
// The mean square is estimated well enough to see that term, so it is extrapolated from two step sizes.
func TestLimitsMatchSimulation(t *testing.T) {
	const alpha, burnIn, steps, paths = 0.01, 6000, 50_000, 256
	for name, dynamics := range beyondThePaper {
		t.Run(name, func(t *testing.T) {
			text := fmt.Sprintf("step alpha = %v\n%s\n", alpha, lines(dynamics))
			limit := must(Theory(api.TheoryRequest{Source: api.Source{Text: text}, State: "x", Quick: true})).Stationary
			first := "x"
			if len(limit.Root) > 1 {
				first = "x[1]"
			}
			text += lines(fmt.Sprintf(`let gap = %s - %v | average m1 = gap from %d | average m2 = gap^2 from %[3]d
				observe bias = m1 / alpha | observe square = m2 / alpha`, first, limit.Root[0], burnIn))
			whole := runOf(t, sampling(text, paths), steps).Observables
			half := runOf(t, sampling(text, paths, "alpha", alpha/2), steps).Observables.Get("square")
			if (limit.Bias == nil) != slices.Contains(withoutBias, name) {
				t.Fatalf("got the bias %v", limit.Bias)
			}
			if bias := whole.Get("bias"); limit.Bias != nil {
				agrees(t, "bias", last(bias.Mean), last(bias.Stderr), limit.Bias[0])
			}
			square := whole.Get("square")
			agrees(t, "variance", 2*last(half.Mean)-last(square.Mean), math.Hypot(2*last(half.Stderr), last(square.Stderr)), limit.Variance)
		})
	}
}

// The exact law is found by other means, from the whole update. At a small step it is the limit up to O(α).
func TestLimitsMatchTheExactLaw(t *testing.T) {
	const alpha = 1e-6
	for _, dynamics := range []string{
		"x += alpha * (z * z'^2 / 3 + 3 * b * z - x - 3 * sigmoid(3 * x - 10))",
		"chain w = [0.2, 0.8; 0.5, 0.5] | noise e ~ normal(0, 1) | x += 2 * alpha * (z * w' + 3 * b + z * e - x)",
		"state u = 0 | u' = 0.7 * u + z | x += alpha * (u + b - x)",
		"state old = 0 | x' = x + alpha * (z - x) + 0.5 * (x - old) | old' = x",
		"state old = 0 | let y = x + 0.5 * (x - old) | x' = y + alpha * (b - y) | old' = x",
		"step beta = 3 * alpha | state y = 0 | x += alpha * (z - x - y) | y += beta * (x' - y + z')",
		"x += alpha * (z - x) + alpha^2 * z",
		"chain w = [0, 1; 1, 0] | x += alpha * (b * w - x)",
	} {
		text := fmt.Sprintf("step alpha = %v | chain z = [0.7, 0.3; 0.1, 0.9] | noise b ~ bernoulli(0.2) | state x = 0 | %s", alpha, dynamics)
		s := must(Theory(api.TheoryRequest{Source: api.Source{Text: lines(text)}, Brief: true})).Stationary
		got := []float64{s.Moments[0] / math.Sqrt(alpha), s.Moments[1], s.W1.Value / math.Sqrt(alpha)}
		if want := []float64{s.Bias[0], s.Variance, s.W1Constant}; !floats.EqualApprox(got, want, 2e-4) {
			t.Errorf("%s: the exact law has the bias, variance and constant %v, and the limit %v", dynamics, got, want)
		}
	}
}

func TestTheoryHasTheKeysOfItsContract(t *testing.T) {
	var got struct {
		Equilibrium map[string][]float64
		Chains      map[string]struct{ Stationary []float64 }
		Assumptions []struct{ Name, Status, Detail string }
		Stationary  struct {
			Jacobian, LongRunCovariance, Covariance [][]float64
			Bias, Moments                           []float64
			W1Constant, Sine                        float64
			W1                                      struct{ Value float64 }
		}
	}
	must(0, json.Unmarshal(api.Encode(must(Theory(api.TheoryRequest{Source: api.Source{Text: presetText("four-state")}}))), &got))
	s := got.Stationary
	summary := fmt.Sprintf("%.5g", []any{got.Equilibrium["x"], got.Chains["z"].Stationary, s.Jacobian, s.LongRunCovariance,
		s.Covariance, s.Bias, s.W1Constant, s.W1.Value, s.Moments[1]})
	if want := "[[0] [0.25 0.25 0.25 0.25] [[1]] [[2.5]] [[1.25]] [0] 0.29036 0.029412 1.2563]"; summary != want {
		t.Errorf("got %s, want %s", summary, want)
	}
	for _, a := range got.Assumptions {
		if a.Status != "holds" || a.Name == "" || a.Detail == "" {
			t.Errorf("got %+v, want every assumption to hold", a)
		}
	}
}

func TestQuickTheoryLeavesOutTheExactLaw(t *testing.T) {
	s := must(Theory(api.TheoryRequest{Source: api.Source{Text: presetText("four-state")}, Quick: true})).Stationary
	if s.SharpCorrection == nil || s.StationaryLaw != nil {
		t.Errorf("got %s", api.Encode(s))
	}
}

func TestOneStateFailingLeavesTheOthersTheirTheory(t *testing.T) {
	text := lines(`step alpha = 0.01 | noise e ~ normal(0, 1) | state bad = 1 | state x = 0 | state best = 0
		bad += alpha * (bad + e) | x += alpha * (2 + e - x) | best' = max(best, x^2) + 1 / (1 + best^2)`)
	r := must(Theory(api.TheoryRequest{Source: api.Source{Text: text}, State: "x", Quick: true}))
	if r.Stationary == nil || r.Stationary.Variance != 0.5 || r.Equilibrium.Get("x")[0] != 2 {
		t.Fatalf("got %s", api.Encode(r))
	}
	if all := string(api.Encode(r.Assumptions)); !strings.Contains(all, `"state":"bad"`) || !strings.Contains(all, `"state":"best"`) {
		t.Errorf("got %s, want a reason for each of the other states", all)
	}
	if r := must(Theory(api.TheoryRequest{Source: api.Source{Text: text}})); r.Stationary != nil {
		t.Errorf("got %s, want no limit for the first state", api.Encode(r.Stationary))
	}
}

func TestTheoryRefusesRequestsThatMakeNoSense(t *testing.T) {
	for want, r := range map[string]api.TheoryRequest{
		"no state y":       {State: "y"},
		"got 2 numbers":    {Direction: []float64{1, 2}},
		"not all 0":        {Direction: []float64{0}},
		"at: got -1, want": {At: []float64{-1}},
	} {
		r.Text = presetText("four-state")
		if _, err := Theory(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
