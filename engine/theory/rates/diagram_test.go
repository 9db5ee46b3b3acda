package rates_test

import (
	"fmt"
	"math"
	"testing"

	"monro/engine/api"
	"monro/engine/model"
	"monro/engine/presets"
	"monro/engine/theory/local"
	"monro/engine/theory/rates"
	"monro/engine/theory/recursion"
)

// The whole phase diagram is sharp, its edges and the boundary a(1 + ρ) = 1 included.
func TestPhaseDiagram(t *testing.T) {
	preset, _ := presets.Find("bias-tracker")
	for _, a := range []float64{0.51, 0.625, 2.0 / 3, 0.8, 0.96, 0.97} {
		for _, rho := range []float64{0, 0.001, 0.25, 0.5, 0.6, 0.999, 1} {
			for _, leak := range []float64{0, 4} {
				set := map[string]model.Setting{"a": {Text: fmt.Sprint(a)}, "rho": {Text: fmt.Sprint(rho)}, "H": {Text: fmt.Sprint(leak)}}
				m, err := model.Parse(preset.Text, set)
				if err != nil {
					t.Fatal(err)
				}
				report, s := rates.Analyse(local.New(recursion.Read(m)), rates.Options{}), a*(1+rho)
				for state, want := range map[string]float64{"y": min(1, s), "w": min(1, s+2-2*(a+0.02))} {
					if got := report.Rates[state]; got == nil || got.Kind != api.Sharp || math.Abs(got.Exponent-want) > 1e-9 {
						t.Errorf("%s at %v: got %+v, want a sharp %v", state, set, got, want)
					}
				}
				if margin := report.Rates["y"].Margin; !(math.Abs(margin-(s-1)) < 1e-9) {
					t.Errorf("margin at %v: got %v", set, margin)
				}
			}
		}
	}
}
