package exactlaw

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"monro/engine/reference"
)

const normalStart = "noise e ~ normal(0, 1)\nstate x = 0\n"

func TestNoLawWherePathsDoNotComeBack(t *testing.T) {
	for _, drift := range []string{
		"if(abs(x) < 2, x * (1 - (x / 2)^2)^2, 0)", // a random walk beyond 2
		"x * exp(-x^2)",     // a bounded potential
		"if(x < 1.5, x, 0)", // on one side only
		"x - x^3 / 4",       // pushed away beyond 2
		"if(abs(x) < 1.5, x, 0.5 * alpha * 1.5 / x)", // the density falls as |x|^−1.5, so there is no mean
	} {
		for _, alpha := range []float64{0.15, 0.1, 0.07, 0.02} {
			law, err := attempt(t, normalStart+"x += alpha * (e - ("+drift+"))", scalar(alpha, 0, 1, 0.5))
			if !errors.Is(err, errNoReturn) && !errors.Is(err, errEscapes) {
				t.Errorf("%s at α = %v: got a law: %v, and %v", drift, alpha, law != nil, err)
			}
		}
	}
}

func TestALawWherePathsComeBackOrNeverLeave(t *testing.T) {
	for _, text := range []string{
		normalStart + "x += alpha * (e - tanh(x))",
		normalStart + "x += alpha * (e - x / (1 + x^2))",
		normalStart + "x += alpha * clamp(e - x, -3, 3)",
		normalStart + "x' = clamp(x + alpha * (e - x * exp(-x^2)), -3, 3)",
		"noise e ~ rademacher()\nstate x = 0\nx += alpha * (1 - x^2) * (e - x)",
		"noise e ~ rademacher()\nstate x = 0\nx += alpha * (e - if(abs(x) < 2, x, 0))",
	} {
		if w1 := solve(t, text, scalar(0.05, 0, 1, 0.5)).W1; !(w1.Value < 0.1 && w1.Error < 1e-3) {
			t.Errorf("got %v for\n%s", w1, text)
		}
	}
}

// To first order, a bump in the drift moves the mean by its area times the density there.
func TestANarrowBumpCountsOrDeclines(t *testing.T) {
	const alpha, variance = 0.01, 0.01 / 1.99
	for _, square := range []string{"(x - 0.05)^2", "(x^2 - 0.1 * x + 0.0025)"} {
		for _, width := range []float64{1e-3, 1e-4, 3e-5, 1e-5} {
			text := fmt.Sprintf("%sx += alpha * (e - x + 1e-3 * exp(-%s / %v^2))", normalStart, square, width)
			law, err := attempt(t, text, scalar(alpha, 0, 1, 0.5))
			if errors.Is(err, errNarrow) || err == nil && math.IsNaN(law.Moments[0]) && width < 1e-3 {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			reference.Near(t, text, law.Moments[0], 1e-3*width*math.Exp(-0.0025/(2*variance))/math.Sqrt(2*variance*alpha), 0.01)
		}
	}
}
