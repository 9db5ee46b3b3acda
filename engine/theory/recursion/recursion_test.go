package recursion

import (
	"testing"

	"monro/engine/model/modeltest"
)

func TestHowAModelIsRead(t *testing.T) {
	for text, want := range map[string]string{
		"state x = 0 | x' = (k * x + e) / (k + 1)":                            "step 1/k ~ 1 k^-1\nx += 1/k * (draw0 + neg(state0))\n",
		"state x = 0 | let u = x + a * e | x' = sign(u) * max(abs(u) - a, 0)": "step a ~ 0.1 k^-0\nx += a * (draw0 + neg(sign(state0)))\n",
		"state x = 0 | x' = max(0, x + a * e)":                                "step a ~ 0.1 k^-0\nx += a * draw0\nstate0 is projected onto max(0, state0)\n",
		"state x = [0, 7] | x[1] += a * (x[2] - x[1])":                        "step a ~ 0.1 k^-0\nx[1] += a * (7 - state0)\nstate1 is fixed at 7\n",
		"state x = 0 | state v = 0 | v' = v / 2 + e | x += a * v":             "step a ~ 0.1 k^-0\nx += a * (2 * draw0)\nstate1 rests at (2 * draw0)\n",
	} {
		s, err := Read(modeltest.Parse(t, "step a = 0.1 | noise e ~ normal(0, 1) | "+text)).System(0)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := s.String(); got != want {
			t.Errorf("%s: got\n%swant\n%s", text, got, want)
		}
	}
}

func TestAnOffsetIsReadFromStructure(t *testing.T) {
	for step, want := range map[string]float64{
		"3 / (2 * k + 10)^0.6":                    5,
		"exp(1 - log(k + 4) / 2)":                 4,
		"1 / sqrt(k + 4) / (k + 4)^0.25":          4,
		"1 / sqrt(k + 4) / (k + 5)^0.25":          0,
		"if(k == 3, 0.1, 1 / (k + 4))":            0,
		"(1 + (abs(k - 5000) < 1000)) / (k + 16)": 0,
	} {
		if got := Offset(modeltest.Parse(t, "step a = "+step+" | state x = 1 | x -= a * x")); got != want {
			t.Errorf("%s: got %v, want %v", step, got, want)
		}
	}
}
