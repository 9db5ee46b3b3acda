package rates_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/model/modeltest"
	"monro/engine/reference"
	"monro/engine/theory/local"
	"monro/engine/theory/moments"
	"monro/engine/theory/rates"
	"monro/engine/theory/recursion"
)

var randomModels = flag.Int("models", 40, "how many random models to hold against their exact moments")

// randomModel draws up to four states on mixed time scales. The coefficients are few and small, so that terms often cancel.
func randomModel(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 0))
	one := func(options ...string) string { return options[r.IntN(len(options))] }
	sometimes := func(chance float64, term string) string {
		if r.Float64() >= chance {
			return ""
		}
		return one(" + ", " - ", " + 0.5*") + term
	}
	lines := []string{"noise e ~ normal(0, 1) | noise f ~ normal(0, 1) | noise g ~ normal(0, 1) | chain z = [0.8, 0.2; 0.2, 0.8] | let pm = [1, -1]"}
	n, remainder := 1+r.IntN(4), one("", "", "abs(x0)", "abs(x0)^1.5", "x0^2", "sign(x0)*abs(x0)^1.25")
	for i := range n {
		lines = append(lines, fmt.Sprintf("step s%d = %s / (k + 50)^%s | state x%[1]d = %[4]s",
			i, one("1", "2", "0.6"), one("0.3", "0.5", "0.6", "0.8", "1", "1", "1"), one("0", "0", "1")))
	}
	for i := range n {
		if i == 0 && remainder != "" {
			lines[1] = strings.Replace(lines[1], "x0 = 1", "x0 = 0", 1)
			lines = append(lines, "x0 += s0 * (e - x0)")
			continue
		}
		drift := fmt.Sprintf("-%s*x%d", one("1", "1", "0.5", "2"), i) + sometimes(0.3, "e") + sometimes(0.4, "f") + sometimes(0.2, "g")
		for j := range n {
			if j != i {
				drift += sometimes(0.45, fmt.Sprint("x", j))
			}
		}
		if drift += sometimes(0.15, "(k + 50)^-"+one("0.2", "0.5", "1")); remainder != "" {
			drift += sometimes(0.7, remainder)
		} else {
			drift += sometimes(0.1, "pm[z]") + sometimes(0.05, "pm[z]*x0") + sometimes(0.05, "g*x0") + sometimes(0.05, "(pm[z'] - pm[z])")
		}
		lines = append(lines, fmt.Sprintf("x%d += s%[1]d * (%s)", i, drift))
	}
	return strings.Join(lines, " | ")
}

func TestPredictionsAgainstExactMoments(t *testing.T) {
	at := []float64{1e60, 1e100}
	kinds := map[api.Kind]int{}
	for seed := range *randomModels {
		text := randomModel(uint64(seed))
		m := modeltest.Parse(t, text)
		a := local.New(recursion.Read(m))
		report := rates.Analyse(a, rates.Options{At: at})
		if err := m.Bind(func(state int) ([]expr.Expr, error) {
			limit, err := a.Limit(state)
			return expr.Consts(limit), err
		}, nil); err != nil {
			t.Fatal(err)
		}
		exact, _ := moments.Compute(a, m.Observables, at, 50)
		for state, rate := range report.Rates {
			name := rate.Observables[0]
			if exact == nil || exact.Observables[name] == nil || !(exact.Errors[name][1] < 1e-3*exact.Observables[name][1]) {
				continue
			}
			kinds[rate.Kind]++
			if fault := faultOf(rate, exact.Observables[name], at); fault != "" {
				t.Errorf("%s is %s with %+v, but %s in\n%s", state, rate.Kind, rate.Terms, fault, text)
			}
		}
	}
	if t.Log(kinds); kinds[api.Sharp] < *randomModels {
		t.Errorf("too few sharp rates were checked: %v", kinds)
	}
}

// faultOf compares a rate with the true mean squares at two steps.
func faultOf(rate *api.Rate, exact, at []float64) string {
	const slack, logSlack = 0.01, 0.0056 // each factor log k lowers the slope by the second
	slope, logs := math.Log(exact[0]/exact[1])/math.Log(at[1]/at[0]), 0.0
	if len(rate.Terms) > 0 {
		logs = float64(rate.Terms[0].Logs)
	}
	switch total := rate.Asymptote.Total; {
	case rate.Kind == api.Bound && slope < min(rate.Exponent, 2.5)-slack-(logs+2)*logSlack,
		rate.Kind == api.Sharp && math.Abs(slope+logs*logSlack-rate.Exponent) > slack:
		return fmt.Sprintf("the exact slope is %.3f", slope)
	case total != nil && math.Abs(exact[1]/total[1]-1) > 0.02+0.25*logs:
		return fmt.Sprintf("the exact value is %.3f times the asymptote", exact[1]/total[1])
	}
	return ""
}

// Behind a bias, a noise term must not claim a constant or an order that the exact variance belies.
func TestTheNoiseTermBehindABias(t *testing.T) {
	const abs = 2 / math.Pi * (math.Pi/2 - 2 + math.Ln2) // the long-run variance of |x|, for a standard fast state
	for remainder, want := range map[string]float64{"abs(x)^1.3": 4.0 / 3, "abs(x)": 4.0 / 3 * (1 + abs), "abs(x)^0.5": 0} {
		m := modeltest.Parse(t, common+fast+"y += beta * ("+remainder+" + f - y) | observe y2 = y^2")
		a := local.New(recursion.Read(m))
		rate := rates.Analyse(a, rates.Options{}).Rates["y"]
		if noted := strings.Contains(rate.Detail, "fluctuation"); want == 0 {
			if len(rate.Terms) > 1 || rate.Covariance != nil {
				t.Errorf("%s: got %+v, but the variance falls as k^-0.7", remainder, rate.Terms)
			}
		} else if exact, _ := moments.Compute(a, m.Observables, []float64{1e14}, 16); noted != (rate.Covariance == nil) || noted != (want > 1.4) {
			t.Errorf("%s: got the covariance %v. %s", remainder, rate.Covariance, rate.Detail)
		} else {
			reference.Near(t, remainder, 1e14*exact.Variance["y2"][0], want, 2e-3)
		}
	}
	kinked := analyse(t, common+"state x = 0 | x += alpha * (e - x - abs(x) / 2) | average y = x").Rates["y"]
	if slices.ContainsFunc(kinked.Terms, func(term api.Term) bool { return !math.IsNaN(term.Constant) }) {
		t.Errorf("got %+v, but a kink that feeds back leaves no constant known", kinked.Terms)
	}
}
