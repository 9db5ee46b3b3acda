package rates_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"monro/engine/api"
	"monro/engine/reference"
	"monro/engine/theory/rates"
)

func term(rate *api.Rate, source api.Cause) api.Term {
	return rate.Terms[slices.IndexFunc(rate.Terms, func(t api.Term) bool { return t.Source == source })]
}

func assumption(t *testing.T, report rates.Report, name, detail string) api.Assumption {
	t.Helper()
	at := slices.IndexFunc(report.Assumptions, func(a api.Assumption) bool {
		return strings.Contains(a.Name, name) && strings.Contains(a.Detail, detail)
	})
	if at < 0 {
		t.Fatalf("no assumption %q with %q in %v", name, detail, report.Assumptions)
	}
	return report.Assumptions[at]
}

func TestScalarCases(t *testing.T) {
	for _, c := range reference.TTSAScalars() {
		t.Run(c.Name, func(t *testing.T) {
			report, want := analyse(t, c.Model()), c.Asymptotics
			for state, exponent := range map[string]float64{"X": c.Inputs["a"], "Y": min(1, want.S), "Yt": 1, "M": want.S} {
				if got := report.Rates[state]; got == nil || got.Kind != api.Sharp || math.Abs(got.Exponent-exponent) > 1e-12 {
					t.Fatalf("%s: got %+v, want a sharp %v", state, got, exponent)
				}
			}
			plain, tracked := report.Rates["Y"], report.Rates["Yt"]
			reference.Near(t, "1 + rho", 1+plain.Rho, 1+c.Inputs["rho"], 1e-12)
			reference.Near(t, "m0", plain.RemainderMean.Vector[0], want.M0, 1e-10)
			reference.Near(t, "C_b", term(plain, api.Bias).Constant, want.Bias, 1e-10)
			reference.Near(t, "C_n", term(plain, api.Noise).Constant, want.Noise, 1e-10)
			reference.Near(t, "tracked C_n", tracked.Covariance[0][0], want.Noise, 1e-10)
			reference.Near(t, "q", tracked.Mean.Exponent, want.Q, 1e-10)
			reference.Near(t, "tracked mean", tracked.Mean.Vector[0], want.TrackedMean, 1e-10)
			if want.Crossover != nil {
				reference.Near(t, "crossover", plain.Crossover, max(0, *want.Crossover-c.Inputs["k0"]), 1e-8)
			}
			if plain.Tracker != nil || tracked.Tracker == nil || !slices.Equal(tracked.Observables, []string{"EYt2"}) {
				t.Fatalf("trackers %v and %v, observables %v", plain.Tracker, tracked.Tracker, tracked.Observables)
			}
			if until := math.Log10(tracked.Tracker.HarmUntil); c.Milestones.TrackerNoWorse > 1 != (until > 1) || math.Abs(until-c.Milestones.TrackerNoWorse) > 0.2 {
				t.Errorf("harm until 10^%.2f, want 10^%v", until, c.Milestones.TrackerNoWorse)
			}
			for _, a := range report.Assumptions {
				if c.Obeys && a.Status != api.Holds && !slices.Contains([]api.AssumptionID{api.StepOrder, api.TrackerBenefit, api.Forgotten}, a.ID) {
					t.Errorf("%s: %s", a.Name, a.Detail)
				}
			}
		})
	}
}

func TestLinearCases(t *testing.T) {
	for _, c := range reference.TTSALinears() {
		report := analyse(t, c.Model())
		slow := report.Rates["Y"]
		reference.Near(t, "limit", slow.Terms[0].Constant, c.Limit, 1e-10)
		for i, row := range c.Covariance {
			for j, want := range row {
				reference.Near(t, "covariance", slow.Covariance[i][j], want, 1e-10)
			}
		}
		reference.Near(t, "λ", assumption(t, report, "contraction", "λ =").Values["λ"], c.Lambda, 1e-9)
		reference.Near(t, "b", assumption(t, report, "contraction", "b =").Values["b"], c.B, 1e-9)
	}
}
