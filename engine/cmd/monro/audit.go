package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"monro/engine/api"
)

var errDisagreement = errors.New("theory and simulation disagree")

type auditView struct{ *api.AuditResult }

func (v auditView) sheet() sheet {
	rows := sheet{{"verdict", "kind", "subject", "part", "predicted", "simulated", "low", "high", "reason", "simulation"}}
	for _, c := range v.Claims {
		rows = append(rows, []any{string(c.Verdict), string(c.Kind), c.Subject, c.Part, c.Predicted, c.Simulated, c.Low, c.High, c.Reason, c.Simulation})
	}
	return rows
}

func (v auditView) print(p *page) {
	if len(v.Claims) == 0 {
		p.line("Theory claims nothing of this model, so there is nothing to test. `monro theory` says why.")
		return
	}
	rows, counts := sheet{{"verdict", "claim", "predicted", "simulated", "interval", "run", ""}}, map[api.Verdict]int{}
	var runs []string
	for _, c := range v.Claims {
		counts[c.Verdict]++
		name, predicted, run := fmt.Sprintf("%s of %s", c.Kind, c.Subject), readable(c.Predicted), any(nil)
		if c.Part != "" {
			name += " (" + c.Part + ")"
		}
		if c.Kind == api.ClaimExponent && math.IsNaN(c.Predicted) {
			predicted = "above any"
		}
		if c.Simulation != "" {
			if !slices.Contains(runs, c.Simulation) {
				runs = append(runs, c.Simulation)
			}
			run = slices.Index(runs, c.Simulation) + 1
		}
		rows = append(rows, []any{c.Verdict, name, predicted, digits(c.Simulated, 4), interval(c.Low, c.High), run, c.Reason})
	}
	p.table("", rows)
	p.heading("Runs, with seed %s", v.Seed)
	for i, run := range runs {
		p.line("  %d  %s", i+1, run)
	}
	var parts []string
	for _, verdict := range []api.Verdict{api.Agrees, api.Disagrees, api.Unresolved} {
		parts = append(parts, fmt.Sprintf("%s %d", verdict, counts[verdict]))
	}
	p.heading("Claims: %s. Intervals reach %.1f standard errors, and allow for the way still to go to a limit.",
		strings.Join(parts, ", "), v.Threshold)
	if counts[api.Unresolved] > 0 {
		p.line("A larger --effort may resolve more.")
	}
}

func interval(low, high float64) string {
	switch hasLow, hasHigh := low-low == 0, high-high == 0; {
	case hasLow && hasHigh:
		return digits(low, 4) + " to " + digits(high, 4)
	case hasLow:
		return "above " + digits(low, 4)
	case hasHigh:
		return "below " + digits(high, 4)
	}
	return "-"
}
