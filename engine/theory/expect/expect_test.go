package expect

import (
	"math"
	"testing"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/model/modeltest"
	"monro/engine/theory"
)

// prepare reads a model whose last state x has the value of interest as its update. Statements are parted by " | ".
func prepare(t *testing.T, declarations, value string, order int) (*Quadrature, error) {
	t.Helper()
	m := modeltest.Parse(t, "state x = 0 | "+declarations+" | x' = "+value)
	return New(m, m.Leaves(expr.State), m.States[0].Next, order)
}

// moment is the stationary mean of a power of the value, where x is 0.5.
func moment(t *testing.T, declarations, value string, power int) (float64, error) {
	t.Helper()
	at := []float64{0.5}
	q, err := prepare(t, declarations, value, power)
	if err != nil {
		return 0, err
	}
	if _, err := q.Verify(at); err != nil {
		return 0, err
	}
	chain, err := q.Chain(at)
	if err != nil {
		return 0, err
	}
	pi, _ := chain.Stationary()
	sum := 0.0
	err = q.Visit(at, func(n *Node) { sum += pi[n.Z] * n.Weight * math.Pow(n.Values[0], float64(power)) })
	return sum, err
}

func logGamma(x float64) float64 {
	v, _ := math.Lgamma(x)
	return v
}

func TestMomentsMatchClosedForms(t *testing.T) {
	const two = "chain z = [0.9, 0.1; 0.3, 0.7]"
	for _, c := range []struct {
		declarations, value string
		power               int
		want                float64
	}{
		{normal, "e^4", 3, 10395},
		{"noise e ~ uniform(0, 2)", "e^3", 3, 51.2},
		{"noise e ~ laplace(0, 1)", "e^2", 3, 720},
		{"noise e ~ student(5)", "e^2", 2, 25},
		{"noise e[30] ~ normal(0, 1)", "norm(e)^2", 3, 30 * 32 * 34},
		{"noise e[20] ~ normal(0, 1)", "sum(e) * e[1]", 2, 22},
		{"noise e[24] ~ rademacher()", "sum(e)^2 / e[1]", 2, 3*24*24 - 2*24},
		{"noise e[12] ~ bernoulli(0.25)", "sum(e) * e[1]", 1, 0.25 + 11.0/16},
		{normal, "e <= x", 1, cdf(0.5)},
		{normal, "abs(e - x) < 1e-3", 2, cdf(0.501) - cdf(0.499)},
		{normal, "exp(e)", 3, math.Exp(4.5)},
		{normal, "sqrt(abs(e))", 1, math.Pow(2, 0.25) * math.Gamma(0.75) / math.Sqrt(math.Pi)},
		{"noise e[2] ~ normal(0, 1)", "max(e)", 1, 1 / math.Sqrt(math.Pi)},
		{"noise e[2] ~ normal(0, 1)", "norm(e)", 1, math.Sqrt(math.Pi / 2)},
		{"noise e[25] ~ normal(0, 1)", "(sum(e) > x) * e[1]", 1, math.Exp(-0.005) / math.Sqrt(2*math.Pi) / 5},
		{"noise e[9] ~ normal(0, 1) | noise y ~ bernoulli(sum(e) > 0)", "y * e[1]", 2, 0.5},
		{"noise e[2] ~ uniform(0, 1)", "sum(e) < x", 1, 0.125},
		{"noise e ~ uniform(0, 1)", "-log(e)", 3, 6},
		{"noise e ~ uniform(0, 100)", "floor(e)", 1, 49.5},
		{"noise e ~ laplace(0, 1)", "e > x", 1, math.Exp(-0.5) / 2},
		{"noise e ~ student(1)", "e <= 2 * x", 1, 0.75},
		{"noise e ~ student(3)", "abs(e)", 2, 3},
		{"noise i[40] ~ index(3)", "mean(j^2 for j in i)", 2, 196.0/9 + (98.0/3-196.0/9)/40},
		{"noise b ~ bernoulli(x) | noise i ~ categorical([b / 2, 1 - b / 2])", "i", 2, 3.25},
		{two + " | noise i ~ index(2 * z + 1)", "i", 2, 0.75*14/3 + 0.25*11},
		{"noise b[400] ~ bernoulli(x)", "sum(b) > 200", 1, (1 - math.Gamma(0.5)/math.Pi*math.Exp(logGamma(200.5)-logGamma(201))) / 2},
		{"noise e[31] ~ rademacher()", "abs(sum(e))", 1, 31 * 155117520.0 / (1 << 30)},
		{"noise e[12] ~ rademacher()", "abs(sum(e) + e[12])", 1, 3.158203125},
		{"noise i[20] ~ index(4)", "exp(mean(j for j in i) * x)", 2, math.Pow((math.Exp(0.05)+math.Exp(0.1)+math.Exp(0.15)+math.Exp(0.2))/4, 20)},
		{"noise i[25] ~ categorical([0.2, x, 0.3])", "exp(sum(i) / 10)", 1, math.Pow(0.2*math.Exp(0.1)+0.5*math.Exp(0.2)+0.3*math.Exp(0.3), 25)},
		{"noise i[3] ~ index(3)", "abs([i[1], i[2], 7][i[3]])", 1, 11.0 / 3},
		{"noise i[3] ~ index(3)", "abs(i[1] * i[2] + i[2] * i[3])", 1, 8},
		{"noise i ~ index(ceil(7 * x))", "i", 3, 25},
		{"noise n ~ index(3) | noise i ~ index(n)", "i", 1, 1.5},
		{"noise u ~ uniform(0, 1) | noise i ~ index(1 + 2 * (u < x))", "i * u", 1, 0.625},
		{two, "z * z'", 1, 0.75*1.1 + 0.25*3.4},
		{two + " | chain w = [0, 1; 0.5, 0.5]", "z + w'", 2, 1.75 + 2*1.25*5/3 + 3},
		{two + " | " + normal + " | noise b ~ bernoulli(0.5)", "z' + z * e + b", 3, 2.75 + 1.5*1.75 + 1.5*1.25 + 0.5 + 3*(2.525+0.875)},
		{"chain z ~ categorical(if(z == 1, [1 - x, x], [1, 0])) from 1", "z", 1, 4.0 / 3},
		{"chain z = eye(3) from 2", "z", 1, 2},
	} {
		if got, err := moment(t, c.declarations, c.value, c.power); err != nil || !(math.Abs(got-c.want) <= 1e-10*math.Abs(c.want)) {
			t.Errorf("%s: power %d of %s: got %v (%v), want %v", c.declarations, c.power, c.value, got, err, c.want)
		}
	}
}

func TestWhatHasNoValueIsDeclined(t *testing.T) {
	for _, c := range []struct {
		declarations, value string
		power               int
		assumption          api.AssumptionID
	}{
		{"noise e[9] ~ laplace(0, 1)", "tanh(sum(e))", 1, api.Affordable},
		{"noise e ~ normal(0, 1) | noise i ~ index(1 + floor(e^2))", "i", 1, api.Affordable},
		{"noise i[9] ~ index(100)", "max(i)", 1, api.Affordable},
		{"chain z = [0, 0.5, 0.5; 0, 1, 0; 0, 0, 1] from 1", "z", 1, api.UniqueLaw},
	} {
		if got, err := moment(t, c.declarations, c.value, c.power); err == nil || theory.Reason(api.Form, err).ID != c.assumption {
			t.Errorf("%s: power %d of %s: got %v (%v), want %q to fail", c.declarations, c.power, c.value, got, err, c.assumption)
		}
	}
}

func TestSymbolicMean(t *testing.T) {
	q, err := prepare(t, "chain z = [0.9, 0.1; 0.3, 0.7] | noise e ~ normal(0, 1) | noise i ~ index(2)", "(x + e)^3 + z' * abs(x)^i", 1)
	if err != nil {
		t.Fatal(err)
	}
	means, ok := q.Symbolic([]float64{0})
	if !ok {
		t.Fatal("no formula")
	}
	if got := q.m.Graph.Compile(q.inputs, means).Eval([]float64{-2}, nil)[0]; math.Abs(got-(-8-6+1.25*3)) > 1e-13 {
		t.Errorf("got %v", got)
	}
	q, _ = prepare(t, normal, "cos(x * e) + tanh(3 * (e - x + 7))", 1)
	if means, ok = q.Symbolic([]float64{0}); !ok {
		t.Fatal("no formula")
	}
	if got := q.m.Graph.Compile(q.inputs, means).Eval([]float64{7}, nil)[0]; math.Abs(got-math.Exp(-24.5)) > 1e-13 {
		t.Errorf("far from where it was made, got %v", got)
	}
	if q, _ = prepare(t, "noise e ~ normal(0, 1)", "e < x", 1); q != nil {
		if _, ok := q.Symbolic([]float64{0}); ok {
			t.Error("got a formula from a rule that moves with x")
		}
	}
}

func TestSignedProbabilities(t *testing.T) {
	q, err := prepare(t, "noise b ~ bernoulli(x) | noise i ~ categorical([x, 1 - x])", "b + 10 * i", 1)
	if err != nil {
		t.Fatal(err)
	}
	q.Signed = true
	if mean, _, err := q.Mean([]float64{1.25}); err != nil || mean[0] != 1.25+10*(1.25-2*0.25) {
		t.Errorf("got %v (%v)", mean, err)
	}
}
