package rates

import (
	"math"
	"math/rand/v2"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory"
	"monro/engine/theory/field"
)

// cone is a state and all that it reads, linearised at their root. Vectors run over the system's variables.
type cone struct {
	sys     *field.System
	all     []int // 0, 1, …
	stateOf []int
	leaves  []expr.Expr

	root      []float64
	kinked    bool // a kink or a jump lies at the root
	jacobian  matrix
	noise     matrix // the long-run covariance of the drifts
	acts      matrix // not zero where the update of the row reads the column
	levels    []*level
	remainder *remainder

	rand *rand.Rand // for directions in general position; no result but a cubature depends on its seed
}

func newCone(sys *field.System) (*cone, error) {
	for _, scale := range sys.Scales {
		if err := checkScale(sys.Model, scale); err != nil {
			return nil, err
		}
	}
	if err := checkInputs(sys); err != nil {
		return nil, err
	}
	root, err := sys.Root()
	if err != nil {
		return nil, err
	}
	noise, err := sys.Noise(root.X)
	if err != nil {
		return nil, err
	}
	c := &cone{sys: sys, kinked: root.Kinked, jacobian: root.Jacobian, noise: noise.LongRun, rand: rand.New(rand.NewPCG(1, 2))}
	m := sys.Model
	for v, coordinate := range sys.Coords {
		c.all, c.leaves = append(c.all, v), append(c.leaves, m.Graph.Leaf(expr.State, coordinate))
		c.stateOf = append(c.stateOf, m.StateOf(coordinate))
		c.root = append(c.root, root.X[v])
		if math.Abs(root.X[v]) < 1e-12*max(1, norm(root.X)) {
			c.root[v] = 0
		}
	}
	for _, increment := range sys.Increment {
		reads := append(c.variables(increment), c.controls(increment)...)
		c.acts = append(c.acts, scatter(len(c.all), reads, slices.Repeat([]float64{1}, len(reads))))
	}
	if c.remainder = c.newRemainder(); c.kinked && c.remainder.tabled {
		return nil, theory.Undecided(api.Expandable, "there is a kink at the root, and the mean drift is too long to expand there")
	}
	return c, c.splitLevels()
}

func (c *cone) random(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = c.rand.NormFloat64()
	}
	return x
}

// curved lists the variables in which the mean drift of one row is not linear.
func (c *cone) curved(row int) []int {
	return slices.Concat(c.remainder.meanRows[row], c.remainder.opaqueRows[row])
}

// feedsBack reports whether a nonlinear term lies in a loop. If none does, the root is the only one and attracts from afar.
func (c *cone) feedsBack() bool {
	return slices.ContainsFunc(c.all, func(row int) bool {
		curved := c.curved(row)
		return len(curved) > 0 && slices.Contains(dense.Pick(downstream(c.acts, []int{row}), curved), true)
	})
}

// checkFeedback declines if a nonlinear term in a loop may keep the paths from the root.
func (c *cone) checkFeedback() error {
	if !c.feedsBack() {
		return nil
	}
	if err := c.checkKinks(); err != nil {
		return err
	}
	if unique := c.sys.Unique(); unique.Status == api.Fails {
		return unique
	}
	return nil
}

func (c *cone) localisation() api.Assumption {
	return theory.Assume(api.Localisation, api.Unknown,
		"the drift of %s is not linear, and was expanded at the root only; the rates hold if the paths come near it and stay", c.list(c.all))
}

// checkConstantSteps declines where a step that never falls makes more than the linear part matter.
func (c *cone) checkConstantSteps() error {
	for _, v := range c.all {
		constant := c.levelOf(v).exponent == 0
		if constant && len(c.remainder.noisyRows[v]) > 0 {
			return theory.Undecided(api.MixedSteps, "the step of %s is constant, and its noise depends on the state", c.list([]int{v}))
		}
		lasting := func(t field.Term) bool { return !below(0, t.Exponent) }
		if slices.ContainsFunc(c.rest(v), lasting) {
			return theory.Undecided(api.MixedSteps, "the update of %s has a term of higher order in a constant step, which never fades", c.list([]int{v}))
		}
	}
	return nil
}

// moments is the order from which the noise has no moments.
func (c *cone) moments() float64 {
	m, least := c.sys.Model, math.Inf(1)
	for _, i := range m.Graph.Leaves(expr.Draw, c.sys.Increment...) {
		if m.Draws[i].Law == model.Student {
			least = min(least, m.Graph.Bounds(m.Draws[i].Arg).Lo)
		}
	}
	return least
}

// checkMoments declines if the remainder grows so fast that heavy-tailed noise leaves it no mean square.
func (c *cone) checkMoments() error {
	const far = -1 // the power of an error that grows
	moments := c.moments()
	for _, e := range []*expansion{c.remainder.mean, c.remainder.noisy} {
		if e == nil || math.IsInf(moments, 1) {
			continue
		}
		u := c.random(len(c.all))
		for _, row := range append(e.at(term{far, u}), e.at(term{far, scaled(-1, u)})...) {
			if growth := row.Order() / far; moments <= 2*growth {
				return theory.Failed(api.FiniteMoments,
					"the noise has moments of order below %.4g only, and the remainder of %s may grow too fast to have a mean square",
					moments, c.list(c.all))
			}
		}
	}
	return nil
}
