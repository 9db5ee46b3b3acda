package stationary

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
)

const (
	probeWork  = 5_000_000 // the operations spent on probing (5)
	farthest   = 1000      // the distance of the last probe
	quickChain = 64        // the largest chain whose mixing is bounded here
)

// conditions reports the assumptions of Theorem 1. The limit holds without them; the theorem's rate may not.
func (p *problem) conditions() []api.Assumption {
	c := p.probeCurvature()
	found := []api.Assumption{c.convexity(), p.ergodicity(), p.boundedNoise(), p.definiteNoise(), p.smallStep(c)}
	if slices.Min(p.gains) != slices.Max(p.gains) {
		found = append(found, theory.Assume(api.OneScale, api.Holds, "the limit keeps the other steps at their present ratios to %s", p.step.Name))
	}
	if p.noise.Error > 1e-9 {
		found = append(found, theory.Assume(api.Quadrature, api.Unknown,
			"the expectations over the draws are good to about %.1g relative", p.noise.Error).With("error", p.noise.Error))
	}
	return found
}

// curvature gathers what was seen of the Hessian, that is of the Jacobian of minus the drift.
type curvature struct {
	m, l, lipschitz float64
	symmetric       bool
	exact           bool    // the drift is affine
	grows           bool    // L is far larger at the furthest probes than at all others
	reach           float64 // of the probes
}

func (c *curvature) see(h [][]float64) {
	least, _ := dense.Extremes(h)
	c.m, c.l = min(c.m, least)+0, max(c.l, dense.OperatorNorm(h))
	c.symmetric = c.symmetric && floats.EqualApprox(slices.Concat(h...), slices.Concat(dense.Transpose(h)...), 1e-7*dense.LargestEntry(h))
}

// probeDistances are for near. About a large root, the drift may bend on the scale of the root or on that of 1.
func (p *problem) probeDistances() []float64 {
	distances := []float64{0.01, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 30}
	if size := dense.Largest(p.root.X); size > 4 {
		distances = append(distances, floats.ScaleTo(make([]float64, len(distances)), 1/size, distances)...)
		slices.Sort(distances)
	}
	return append(slices.Compact(distances), farthest)
}

// probeCurvature looks at the Hessian along rays from the root, nearest points first, for as long as that is cheap.
func (p *problem) probeCurvature() *curvature {
	c := &curvature{m: math.Inf(1), symmetric: true, exact: p.sys.Affine()}
	c.see(p.h)
	n := len(p.h)
	rays := p.directions(min(n, 2))
	last, lastAt := slices.Repeat([][][]float64{p.h}, len(rays)), slices.Repeat([][]float64{p.root.X}, len(rays))
	deadline := p.sys.Work() + probeWork
	for _, distance := range p.probeDistances() {
		if deadline -= 40 * len(rays) * n * n * n; c.exact || p.sys.Work() > deadline {
			break
		}
		before := c.l
		for i, u := range rays {
			x := p.near(distance, u)
			h, err := p.sys.Glimpse(x)
			if err != nil || math.IsNaN(floats.Sum(slices.Concat(h...))*0) {
				return c
			}
			change := dense.Zeros(n, n)
			for v, row := range h {
				floats.Scale(-p.gains[v], row)
				floats.SubTo(change[v], row, last[i][v])
			}
			c.see(h)
			c.lipschitz = max(c.lipschitz, dense.OperatorNorm(change)/floats.Distance(x, lastAt[i], 2))
			last[i], lastAt[i] = h, x
		}
		c.reach, c.grows = floats.Distance(lastAt[0], p.root.X, 2), distance == farthest && c.l > 3*before
	}
	return c
}

// convexity is assumption (5).
func (c *curvature) convexity() api.Assumption {
	const name = api.Convex
	numbers := fmt.Sprintf("m = %.4g, L = %.4g, M = %.4g", c.m, c.l, c.lipschitz)
	probed := fmt.Sprintf("probed within %.4g of x*", c.reach)
	if c.exact {
		probed = "the drift is affine"
	}
	a := theory.Assume(name, api.Fails, "")
	switch {
	case !c.symmetric:
		a.Detail = fmt.Sprintf("the Jacobian is not symmetric, so the drift is no gradient (%s); the limit needs only a stable H", numbers)
	case !(c.m > 1e-12*c.l):
		a.Detail = fmt.Sprintf("the curvature is not bounded away from 0: %s (%s); the limit needs only H at x*", numbers, probed)
	case c.grows:
		a.Detail = fmt.Sprintf("the curvature grows without bound: %s (%s); the limit needs only H at x*", numbers, probed)
	case c.exact:
		a.Status, a.Detail = api.Holds, fmt.Sprintf("%s: %s", probed, numbers)
	default:
		a.Status, a.Detail = api.Unknown, fmt.Sprintf("only %s, where %s", probed, numbers)
	}
	return a.With("m", c.m).With("L", c.l).With("M", c.lipschitz)
}

// ergodicity is assumption (6).
func (p *problem) ergodicity() api.Assumption {
	const name = api.Ergodic
	var names []string
	controlled := false
	for _, c := range p.noise.Chains {
		chain := p.sys.Model.Chains[c]
		if chain.P != nil && len(chain.Markov.Classes()) > 1 {
			return theory.Assume(name, api.Fails, "%s has %d recurrent classes; the limit is that of the one to which its start leads",
				chain.Name, len(chain.Markov.Classes()))
		}
		names, controlled = append(names, chain.Name), controlled || chain.P == nil
	}
	chain, who := p.noise.Chain, strings.Join(names, ", ")
	switch {
	case len(names) == 0:
		return theory.Assume(name, api.Holds, "the noise reads no chain")
	case !chain.Ergodic():
		return theory.Assume(name, api.Fails, "%s has period %d; the limit is that of the law averaged over a period", who, chain.Period()).
			With("period", float64(chain.Period()))
	case controlled && p.sys.Steered():
		return theory.Assume(name, api.Fails, "%s is controlled by the state; the limit uses its transitions at x*, where it is ergodic", who)
	case chain.Len() > quickChain:
		return theory.Assume(name, api.Holds, "%s has one recurrent class, and period 1", who)
	}
	mixing := chain.Mixing()
	return theory.Assume(name, api.Holds, "%s is within C_Z·ρ^k of stationary after k steps, with C_Z = %.4g and ρ = %.4g", who, mixing.C, mixing.Rho).
		With("C", mixing.C).With("rho", mixing.Rho)
}

// boundedNoise is assumption (7). The noise is centred by definition: its mean is part of the drift.
func (p *problem) boundedNoise() api.Assumption {
	const name = api.BoundedNoise
	b := p.noise.Largest * slices.Max(p.gains)
	switch {
	case !p.sys.Additive():
		return theory.Assume(name, api.Fails, "the noise depends on the state; the limit uses the noise at x*")
	case len(p.sys.Memory) > 0:
		return theory.Assume(name, api.Fails, "the noise passes through a state with no step size; the limit uses its long-run effect")
	case !(b < math.Inf(1)):
		return theory.Assume(name, api.Fails, "the noise is not bounded; the limit needs only its variance")
	}
	return theory.Assume(name, api.Holds, "‖ξ‖ ≤ b = %.4g about its mean, which is part of the drift", b).With("b", b)
}

func (p *problem) definiteNoise() api.Assumption {
	const name = api.DefiniteNoise
	least, most := dense.Extremes(p.scaled(p.noise.LongRun))
	switch {
	case most == 0 && dense.LargestEntry(p.noise.OneStep) > 0:
		return theory.Assume(name, api.Fails, "Σ_M = 0: the noise is a coboundary, so Y tends to 0 and the theorem does not apply").With("least", 0)
	case most == 0:
		return theory.Assume(name, api.Fails, "Σ_M = 0: no noise builds up at the root, so Y tends to 0 and the theorem does not apply").With("least", 0)
	case least <= 1e-13*most:
		return theory.Assume(name, api.Fails, "Σ_M is singular: some direction gets no noise of its own").With("least", 0)
	}
	return theory.Assume(name, api.Holds, "its least eigenvalue is %.5g", least).With("least", least)
}

// smallStep is the condition for the contraction (16).
func (p *problem) smallStep(c *curvature) api.Assumption {
	alpha := p.step.Constant
	a := theory.Assume(api.SmallStep, theory.HoldsIf(alpha*c.l <= 1+1e-12), "%s = %.4g and 1/L = %.4g", p.step.Name, alpha, 1/c.l)
	if c.grows {
		a.Status, a.Detail = api.Fails, fmt.Sprintf("the curvature has no bound L; %s = %.4g, and at x* 1/‖H‖ = %.4g", p.step.Name, alpha, 1/dense.OperatorNorm(p.h))
	} else if !c.exact && a.Status == api.Holds {
		a.Status, a.Detail = api.Unknown, a.Detail+", where L was only probed"
	}
	if rate, err := p.contraction(); err == nil && rate <= 0 {
		a.Status, a.Detail = api.Fails, a.Detail+"; at this step the root repels, and the limit describes smaller steps only"
	}
	return a.With("alpha", alpha).With("L", c.l)
}
