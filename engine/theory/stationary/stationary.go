// Package stationary derives the Gaussian limit of a recursion with a constant step α, and its first corrections.
//
// Y = (X − x*)/√α tends to N(0, Σ) at stationarity as α → 0. Equation numbers are those of
// "Sharp Stationary Gaussian Approximation for Constant-Stepsize SGD".
package stationary

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory"
	"monro/engine/theory/expect"
	"monro/engine/theory/field"
)

// Limit is a Gaussian limit, with the problem that it solves.
type Limit struct {
	api.GaussianLimit
	problem *problem
}

// problem is a system on the time scale of one state: x′ = x + α · gains∘g.
type problem struct {
	sys   *field.System
	root  *field.Root
	step  field.Scale
	gains []float64
	h     [][]float64 // −gains∘J
	schur *dense.Schur

	noise        *field.Noise
	sigma        [][]float64
	third, kappa []float64 // K and the third cumulant of Y over √α
	smooth       bool      // the mean field has two derivatives at the root
	own          []int     // for each coordinate of the state, its variable, or -1 if it never changes
	order        []int     // the variables, with the state's own first
}

// Constant reports whether a state is driven by a declared step that does not fall.
func Constant(sys *field.System, state int) bool {
	return slices.ContainsFunc(sys.Variables(state), func(v int) bool { return sys.Scales[sys.ScaleOf[v]].Power > 0 })
}

// Derive finds the limit of a state for which Constant holds, with a unit direction, and reports its assumptions.
// The limit is nil if there is none, and then one of them says why. Brief leaves out what is only for drawing.
func Derive(sys *field.System, state int, direction []float64, brief bool) (*Limit, []api.Assumption) {
	p, err := newProblem(sys, state)
	var found []api.Assumption
	if err == nil {
		found, err = p.solve()
	}
	var l *Limit
	if err != nil {
		found = append(found, theory.Reason(api.Form, err))
	} else {
		l = p.describe(state, direction)
		found = slices.Concat(found, p.conditions(), p.correct(l, brief))
	}
	for i := range found {
		found[i].State = sys.Model.States[state].Name
	}
	return l, found
}

func newProblem(sys *field.System, state int) (*problem, error) {
	s, variables := sys.Model.States[state], sys.Variables(state)
	p := &problem{sys: sys, step: sys.Scales[sys.ScaleOf[variables[0]]], order: variables}
	for i := range s.Leaves {
		if p.own = append(p.own, slices.Index(sys.Coords, s.Offset+i)); p.own[i] < 0 && !sys.Fixed(s.Offset+i) {
			return nil, theory.Failed(api.OneScale, "coordinate %d of %s has no step size: give it a state of its own", i+1, s.Name)
		}
	}
	for v, at := range sys.ScaleOf {
		scale := sys.Scales[at]
		if scale.Exponent != 0 || scale.Power != p.step.Power {
			return nil, theory.Failed(api.OneScale, "the steps %s and %s do not shrink in proportion", p.step.Name, scale.Name)
		}
		if p.gains = append(p.gains, scale.Constant/p.step.Constant); !slices.Contains(variables, v) {
			p.order = append(p.order, v)
		}
	}
	for _, step := range sys.Model.Steps {
		if step.Frozen && step.Schedule.IsConst() {
			return nil, theory.Undecided(api.OneScale, "the value of %s went into a constant of the dynamics, so it cannot be sent to 0", step.Name)
		}
	}
	if _, laws := expect.Sources(sys.Model, sys.Increment); sys.Model.Graph.Reads(laws...).Has(expr.Step) {
		return nil, theory.Undecided(api.OneScale, "the law of a draw or a chain depends on a step, so the noise changes as that tends to 0")
	}
	var err error
	if p.root, err = sys.Root(); err != nil {
		return nil, err
	}
	if err := p.checkDerivative(); err != nil {
		return nil, err
	}
	return p, p.linearise()
}

// linearise factors H. Along a line of roots, where the state never moves, any pull will do in place of none.
func (p *problem) linearise() error {
	n := len(p.gains)
	p.h = dense.Zeros(n, n)
	for i, row := range p.root.Jacobian {
		dense.AddScaled(p.h[i], -p.gains[i], row)
	}
	pulled := dense.Rows(slices.Concat(p.h...), n)
	for i, row := range p.root.Neutral {
		for j, v := range row {
			pulled[i][j] += v * max(dense.LargestEntry(p.h), 1e-100)
		}
	}
	var err error
	if p.schur, err = dense.NewSchur(pulled); err != nil {
		return theory.Failed(api.Smooth, "the mean field has no finite derivative at its root")
	}
	return nil
}

// Stability says whether the root attracts, for a state for which Constant holds.
func Stability(sys *field.System, state int) api.Assumption {
	p, err := newProblem(sys, state)
	if err != nil {
		return theory.Reason(api.StableRoot, err).About(sys.Model.States[state].Name)
	}
	return p.stability().About(sys.Model.States[state].Name)
}

func (p *problem) stability() api.Assumption {
	margin := p.schur.Margin()
	var a api.Assumption
	switch floor := 1e-13 * dense.LargestEntry(p.h); {
	case p.root.Flat:
		a = theory.Assume(api.StableRoot, api.Fails, "H is singular: the root is flat, so the scale of X − x* is not √α and its limit is not Gaussian")
		margin = min(margin, 0)
	case floor == 0:
		return theory.Assume(api.StableRoot, api.Fails, "H = 0: the drift vanishes all around the start, so nothing pulls the state").With("margin", 0)
	case margin < -floor:
		a = theory.Assume(api.StableRoot, api.Fails, "the Jacobian of the mean field has an eigenvalue with real part +%.5g, so the root repels", -margin)
	case margin <= floor:
		a = theory.Assume(api.StableRoot, api.Fails, "the Jacobian of the mean field has an eigenvalue on the imaginary axis, so the root does not attract")
	default:
		a = theory.Assume(api.StableRoot, api.Holds, "every eigenvalue of H has a real part of at least %.5g", margin)
	}
	if !p.root.Isolated {
		a.Detail += ", apart from those along its line of roots"
	}
	return a.With("margin", margin)
}

// solve finds Σ from equation 3, if what that takes holds.
func (p *problem) solve() ([]api.Assumption, error) {
	var found []api.Assumption
	for _, check := range []func() api.Assumption{p.stability, p.sys.Unique} {
		a := check()
		if a.Status == api.Fails {
			return found, a
		}
		found = append(found, a)
	}
	var err error
	if p.noise, err = p.sys.Noise(p.root.X); err != nil {
		return found, err
	}
	if err := p.checkContinuity(); err != nil {
		return found, err
	}
	p.sigma = p.schur.Covariance(p.scaled(p.noise.LongRun))
	return found, nil
}

// scaled is the covariance of gains∘ξ, given that of ξ.
func (p *problem) scaled(c [][]float64) [][]float64 {
	out := dense.Zeros(len(c), len(c))
	for i, row := range c {
		floats.Scale(p.gains[i], floats.MulTo(out[i], row, p.gains))
	}
	return out
}

func (p *problem) describe(state int, direction []float64) *Limit {
	m := p.sys.Model
	s := m.States[state]
	l := &Limit{problem: p, GaussianLimit: api.GaussianLimit{
		Grade: api.GradeAsymptotic,
		State: s.Name, Step: p.step.Name, Alpha: p.step.Constant, Direction: direction,
		Jacobian: block(p.h, p.order), LongRunCovariance: block(p.scaled(p.noise.LongRun), p.order), Covariance: block(p.sigma, p.own),
		Root: entries(p.root.X, p.own),
	}}
	for i, v := range p.own {
		if l.Coords = append(l.Coords, s.Offset+i); v < 0 {
			l.Root[i] = m.Scheduled(s.Start[i])[0].Value()
		}
	}
	for _, v := range p.order {
		l.Variables = append(l.Variables, p.variableName(v))
	}
	l.Variance = max(0, quadratic(l.Covariance, direction))
	if len(p.noise.Chains) > 0 && len(p.sys.Memory) == 0 {
		l.OneStepVariance = new(quadratic(block(p.schur.Covariance(p.scaled(p.noise.OneStep)), p.own), direction))
	}
	return l
}

func (p *problem) variableName(v int) string {
	for _, s := range p.sys.Model.States {
		switch i := p.sys.Coords[v] - s.Offset; {
		case i >= len(s.Leaves):
		case len(s.Shape) == 0:
			return s.Name
		case len(s.Shape) == 1:
			return fmt.Sprintf("%s[%d]", s.Name, i+1)
		default:
			return fmt.Sprintf("%s[%d, %d]", s.Name, i/s.Shape[1]+1, i%s.Shape[1]+1)
		}
	}
	return ""
}

// Forgetting is the rate, for each step, at which the recursion forgets its start at the given α: the least of those of
// its linearised update and of its chains. It is not positive if the step is too large for the recursion to settle.
func (l *Limit) Forgetting() (float64, error) {
	p := l.problem
	rate, err := p.contraction()
	if err != nil {
		return 0, err
	}
	if p.noise.Chain.Ergodic() && p.noise.Chain.Len() > 1 {
		rate = min(rate, -math.Log1p(-p.noise.Chain.Gap()))
	}
	return min(rate, 1), nil
}

// contraction is minus the logarithm of the spectral radius of the linearised update.
func (p *problem) contraction() (float64, error) {
	changes, unit := p.schur, complex(-p.step.Constant, 0) // the eigenvalues of the update, less 1, are unit times these
	if len(p.sys.Memory) > 0 {
		update, err := p.sys.Linearised()
		if err != nil {
			return 0, err
		}
		for i, row := range update {
			row[i]--
		}
		if changes, err = dense.NewSchur(update); err != nil {
			return 0, err
		}
		unit = 1
	}
	rate := math.Inf(1)
	for _, v := range changes.Eigenvalues() {
		if v *= unit; len(p.sys.Memory) == 0 || cmplx.Abs(v) > 1e-8 { // a coordinate that never changes has nothing to forget
			rate = min(rate, -math.Log1p(max(-1, real(v*cmplx.Conj(v))+2*real(v)))/2)
		}
	}
	return rate, nil
}

// entries picks from x, with 0 for the index -1.
func entries(x []float64, at []int) []float64 {
	out := make([]float64, len(at))
	for i, j := range at {
		if j >= 0 {
			out[i] = x[j]
		}
	}
	return out
}

func block(a [][]float64, at []int) [][]float64 {
	out := dense.Zeros(len(at), len(at))
	for i, j := range at {
		if j >= 0 {
			out[i] = entries(a[j], at)
		}
	}
	return out
}

func quadratic(a [][]float64, u []float64) float64 {
	sum := 0.0
	for i, row := range a {
		sum += u[i] * floats.Dot(row, u)
	}
	return sum
}
