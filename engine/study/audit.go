package study

import (
	"fmt"

	"monro/engine/api"
	"monro/engine/audit"
	"monro/engine/kernel"
)

// The limits of an audit's effort.
const leastEffort, mostEffort = 0.01, 1000.0

// Audit holds each claim of a model's theory to a simulation.
func Audit(host kernel.Host, r api.AuditRequest) (*api.AuditResult, error) {
	ask := func(at []float64, state string) ([]byte, error) {
		result, err := Theory(TheoryRequest{Source: r.Source, At: at, State: state, Brief: true})
		return api.Encode(result), err
	}
	return AuditOf(host, r, func(steps int64) (*audit.Theory, error) { return audit.Gather(ask, steps) })
}

// AuditOf audits the claims that gather gives for a run of so many steps. They may be another program's.
func AuditOf(host kernel.Host, r api.AuditRequest, gather func(steps int64) (*audit.Theory, error)) (*api.AuditResult, error) {
	options := audit.Options{Host: host, Effort: 1}
	if r.Effort != nil {
		options.Effort = *r.Effort
	}
	if !(options.Effort >= leastEffort && options.Effort <= mostEffort) {
		return nil, fmt.Errorf("effort: got %g, want a number from %g to %g", options.Effort, leastEffort, mostEffort)
	}
	m, err := parse(r.Source)
	if err != nil {
		return nil, err
	}
	if _, options.Seed, err = pathsAndSeed(api.Sampling{Seed: r.Seed, Paths: new(1.0)}, m, 1); err != nil {
		return nil, err
	}
	claims, err := gather(m.Run.Steps)
	if err != nil {
		return nil, err
	}
	if claims.ReadsObservables() {
		_ = bind(m) // An observable whose limit is not found has no claim.
	}
	return audit.Run(m, claims, options), nil
}
