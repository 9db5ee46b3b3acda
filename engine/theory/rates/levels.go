package rates

import (
	"math"
	"slices"
	"strings"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
	"monro/engine/theory/field"
	"monro/engine/theory/series"
)

// level holds the variables whose steps fall with one exponent. On its time scale the faster variables rest on
// their manifold and the slower ones stand still, as in Konda and Tsitsiklis, "Convergence rate of linear
// two-time-scale stochastic approximation" (2004). Below, J is the Jacobian, l this level and F all faster ones.
type level struct {
	exponent     float64
	scale        field.Scale // the first of its steps
	vars, faster []int
	gains        []float64 // D, the constant of each variable's step
	settle       matrix    // −J_FF⁻¹
	lift         matrix    // [−J_FF⁻¹ J_Fl; I; 0]: how all variables move with this level's
	reduce       matrix    // D [−J_lF J_FF⁻¹, I, 0]: what this level feels of an input to all drifts
	drift        matrix    // DB, where B = −(J_ll − J_lF J_FF⁻¹ J_Fl)
	eigenvalues  []complex128
	rate         float64 // their least real part: r, where the exponent is 1
	kinked       bool    // a kink feeds back, and rate is the weakest pull found
}

// harmonic reports whether the steps fall as 1/k, so that the start is forgotten only at a power of k.
func (l *level) harmonic() bool { return same(l.exponent, 1) }

func same(a, b float64) bool { return a == b || math.Abs(a-b) < series.Tie }

func below(a, b float64) bool { return a < b-series.Tie }

// splitLevels sorts the variables by the exponents of their steps, and checks that each level is stable.
func (c *cone) splitLevels() error {
	var faster []int
	for _, scale := range c.sys.Scales {
		if len(c.levels) > 0 && same(c.slowest().exponent, scale.Exponent) {
			continue
		}
		l := &level{exponent: scale.Exponent, scale: scale, faster: slices.Clone(faster)}
		for v, s := range c.sys.ScaleOf {
			if same(c.sys.Scales[s].Exponent, l.exponent) {
				l.vars, l.gains = append(l.vars, v), append(l.gains, c.sys.Scales[s].Constant)
			}
		}
		if len(l.vars) == 0 {
			continue
		}
		if err := c.eliminate(l); err != nil {
			return err
		}
		c.levels, faster = append(c.levels, l), append(faster, l.vars...)
	}
	return nil
}

func (c *cone) slowest() *level { return c.levels[len(c.levels)-1] }

func (c *cone) levelOf(v int) *level {
	return c.levels[slices.IndexFunc(c.levels, func(l *level) bool { return slices.Contains(l.vars, v) })]
}

// fastest is the least exponent of the steps of some variables, or 1 if there are none.
func (c *cone) fastest(vars []int) float64 {
	least := 1.0
	for _, v := range vars {
		least = min(least, c.sys.Scales[c.sys.ScaleOf[v]].Exponent)
	}
	return least
}

// eliminate fills in the matrices of a level.
func (c *cone) eliminate(l *level) error {
	n, d := len(c.jacobian), len(l.vars)
	l.lift, l.reduce = dense.Zeros(n, d), dense.Zeros(d, n)
	if len(l.faster) > 0 {
		inverse, err := invert(block(c.jacobian, l.faster, l.faster))
		if err != nil {
			return theory.Failed(api.StableRoot, "the drift of %s has a singular Jacobian, so there is no fast manifold", c.list(l.faster))
		}
		l.settle = scaledMatrix(-1, inverse)
		for i, row := range product(l.settle, block(c.jacobian, l.faster, l.vars)) {
			l.lift[l.faster[i]] = row
		}
		for i, row := range product(block(c.jacobian, l.vars, l.faster), l.settle) {
			l.reduce[i] = scatter(n, l.faster, scaled(l.gains[i], row))
		}
	}
	for i, v := range l.vars {
		l.lift[v][i], l.reduce[i][v] = 1, l.gains[i]
	}
	l.drift = product(dense.Pick(c.jacobian, l.vars), l.lift)
	for i, row := range l.drift {
		l.drift[i] = scaled(-l.gains[i], row)
	}
	return c.checkStable(l)
}

func (c *cone) checkStable(l *level) error {
	schur, err := dense.NewSchur(l.drift)
	if err != nil {
		return theory.Failed(api.StableRoot, "the drift of %s has no finite derivative at the root", c.list(l.vars))
	}
	l.eigenvalues, l.rate = schur.Eigenvalues(), schur.Margin()
	if l.rate <= 1e-10*norm(slices.Concat(l.drift...)) {
		return theory.Failed(api.StableRoot,
			"with all faster states at rest, the drift of %s has an eigenvalue with real part %.4g; it must be negative",
			c.list(l.vars), round(-l.rate/l.scale.Constant))
	}
	for _, e := range l.eigenvalues {
		if factor := math.Hypot(1-real(e), imag(e)); l.exponent == 0 && factor >= 1 {
			return theory.Failed(api.StableRoot, "the constant step %s is too large: an update multiplies the error of %s by %.4g",
				l.scale.Name, c.list(l.vars), factor)
		}
	}
	return nil
}

// covariance solves the Lyapunov equation (DB − shift) V + V (DB − shift)ᵀ = input, and lifts V to all variables.
// The shift must be less than the real part of every eigenvalue.
func (l *level) covariance(input matrix, shift float64) matrix {
	excited := downstream(l.drift, support(diagonal(input)))
	v, err := dense.Lyapunov(shifted(l.drift, -shift), input)
	if err != nil {
		return dense.Zeros(len(l.lift), len(l.lift))
	}
	for i, row := range v {
		for j := range row {
			if !excited[i] || !excited[j] {
				row[j] = 0
			}
		}
	}
	return sandwich(l.lift, v)
}

// names lists the states that hold the given variables, in order.
func (c *cone) names(vars []int) []string {
	var names []string
	for _, v := range vars {
		if name := c.sys.Model.States[c.stateOf[v]].Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (c *cone) list(vars []int) string { return strings.Join(c.names(vars), ", ") }

// round clears the last digits of a number, so that 0.6 · 1.3 reads 0.78.
func round(v float64) float64 { return math.Round(v*1e12)/1e12 + 0 }
