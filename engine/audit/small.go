package audit

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
)

const (
	// smallStages is how many step sizes are run, each half the one before.
	smallStages = 7
	// Paths settle for burnInTimes relaxation times of the smallest step, and are then averaged over windowTimes.
	burnInTimes = 8
	windowTimes = 32
)

// smallStage is a run at one step size. All stages have the same paths, draws and window, so that most of their noise
// cancels in a difference.
type smallStage struct {
	alpha     float64
	straddles bool
	powers    [][3]*sample // by direction: the time averages of the error, its square and its cube
}

// smallSteps tests the roots of some states as the constant steps shrink, and a state's Gaussian limit if it has one.
func (a *auditor) smallSteps(states []int, law *Stationary, state int, work float64) {
	var directions []direction
	watched := states
	if law != nil {
		directions, watched = a.directions(state, law.Covariance), append(slices.Clone(states), state)
		if !slices.ContainsFunc(directions, func(u direction) bool { return slices.Equal(u.weights, law.Direction) }) {
			directions = append(directions, direction{"the chosen direction", law.Direction})
		}
	}
	var roots []*watchedRoot
	for _, i := range states {
		roots = append(roots, a.watchRoot(i))
	}
	totals := func(s *simulation) (sums [][3]expr.Expr) {
		g := a.model.Graph
		for _, u := range directions {
			y := a.project(state, u.weights)
			powers := [3]expr.Expr{s.total(y), s.total(g.Mul(y, y))}
			if law.W1Constant != nil && slices.Equal(u.weights, law.Direction) {
				powers[2] = s.total(g.Mul(y, g.Mul(y, y)))
			}
			sums = append(sums, powers)
		}
		return sums
	}
	trial := a.newSimulation()
	totals(trial)
	budget := trial.affordable(work / smallStages)
	own, rate, top := a.stepRange(law, watched)
	// 40,000 relaxation times put a variance within 3%. A bias is best seen at large steps, so once those are in
	// range, most further work goes to precision.
	smallest := min(1/(rate*min(budget/40000, max(400, budget/1e6))), top/(1<<(smallStages-1)))
	count := smallStages
	// With less work the smallest steps go, and then the window shrinks to the length of the burn-in.
	affords := func(times float64) bool {
		return fewestPaths*times/(rate*smallest) <= budget*smallStages/float64(count)
	}
	for ; count > 4 && !affords(burnInTimes+windowTimes) || count == 4 && !affords(2*burnInTimes); count-- {
		smallest *= 2
	}
	budget *= smallStages / float64(count)
	burnIn := int64(min(burnInTimes/(rate*smallest), lateStep))
	end := max(2*burnIn, min(burnIn*(1+windowTimes/burnInTimes), int64(budget/fewestPaths)))
	paths := pathsFor(min(budget/float64(end), 1<<14))

	var stages []smallStage
	template := comparison{doubt: errUnaffordable.Error()}
	for i := 0; i < count && float64(paths)*float64(end) <= 1.01*budget; i++ {
		stage := smallStage{alpha: smallest * float64(int(1)<<(count-1-i))}
		s := a.newSimulation()
		s.scaleSteps(stage.alpha/own, law)
		for j, root := range a.roots {
			if root != nil {
				s.copy.States[j].Start = expr.Consts(root)
			}
		}
		for _, sums := range totals(s) {
			var powers [3]*sample
			for p, total := range sums {
				if total != expr.Zero {
					powers[p] = s.meanBetween(total, burnIn, end)
				}
			}
			stage.powers = append(stage.powers, powers)
		}
		for _, root := range roots {
			root.addStage(s, spaced(burnIn, end, 24))
		}
		relaxing := s.watchRelaxation(burnIn, 2*burnIn, a.behind(watched...))
		s.snapshotStep = 2 * burnIn
		ran, err := s.run(paths)
		if err == nil {
			paths, err = ran, relaxing.check()
		}
		if err == nil {
			stage.straddles = s.straddles(watched...)
			stages = append(stages, stage)
			continue
		}
		// The stages that count are in a row. Large steps may be unstable, and small ones too slow.
		template.doubt = fmt.Sprintf("at a step of %.2g, %v", stage.alpha, err)
		if len(stages) < 3 {
			stages = nil
		}
		for _, root := range roots {
			root.stages = root.stages[:len(stages)]
		}
		if stages != nil {
			break
		}
	}
	straddles := func(stage smallStage) bool { return stage.straddles }
	for len(stages) > 4 && slices.ContainsFunc(stages, straddles) {
		stages = stages[1:]
	}
	if len(stages) >= 3 {
		template.simulation = fmt.Sprintf("%d paths to k = %d, at %d steps from %.2g to %.2g",
			paths, end, len(stages), stages[0].alpha, stages[len(stages)-1].alpha)
		template.doubt = a.unseen(float64(paths) * float64(end))
		if slices.ContainsFunc(stages[1:], straddles) {
			template.doubt = straddling
		}
	}
	for _, root := range roots {
		// A kink leaves a bias of order √α, and a cusp of order ∜α.
		a.compareRoot(root, math.Pow(2, 0.25), template)
	}
	if law != nil {
		template.subject = law.State
		a.compareLimit(law, directions, stages, rate, template)
	}
}

// stepRange gives the model's own step, the slowest rate of relaxation for a step of 1, and the largest step to try.
// Without a Jacobian the rate is a guess, which the paths then check.
func (a *auditor) stepRange(law *Stationary, states []int) (own, rate, top float64) {
	const usual = 0.25
	if law == nil {
		for _, i := range a.model.Graph.Leaves(expr.Step, a.updates(a.behind(states...)...)...) {
			if value, settles := a.lastValue(i); settles {
				own = max(own, value)
			}
		}
		return own, 0.25, min(usual, 8*own)
	}
	values := eigenvalues(law.Jacobian)
	size := cmplx.Abs(slices.MaxFunc(values, func(p, q complex128) int { return cmp.Compare(cmplx.Abs(p), cmplx.Abs(q)) }))
	rate, top = math.Inf(1), max(2*usual, law.Alpha)
	for _, value := range values {
		if modulus := cmplx.Abs(value); modulus > 1e-12*size { // Along a line of roots nothing moves.
			rate, top = min(rate, real(value)), min(top, usual*real(value)/modulus/modulus)
		}
	}
	if !(rate > 0 && dense.Finite(rate)) {
		return law.Alpha, 1, usual
	}
	return law.Alpha, rate, top
}

// scaleSteps multiplies the constant steps by a factor, and so the one that a law names, whatever it is.
// A step that is written in terms of others follows them.
func (s *simulation) scaleSteps(factor float64, law *Stationary) {
	g := s.copy.Graph
	for i, step := range s.copy.Steps {
		value, settles := s.lastValue(i)
		switch {
		case g.Reads(step.Value).Has(expr.Step):
			s.copy.Steps[i].Schedule = s.copy.Scheduled(step.Value)[0]
		case settles:
			s.copy.Steps[i].Schedule = expr.Const(factor * value)
		case law != nil && step.Name == law.Step:
			s.copy.Steps[i].Schedule = g.Mul(expr.Const(factor), step.Schedule)
		}
	}
}

// compareLimit tests a Gaussian limit: its covariance, its bias and its sharp constant.
func (a *auditor) compareLimit(law *Stationary, directions []direction, stages []smallStage, rate float64, template comparison) {
	add := func(kind api.ClaimKind, part string, predicted, scale float64, n int, stage func(i int) sample) {
		c := template
		c.kind, c.part, c.predicted, c.scale, c.slack = kind, part, predicted, scale, limitSlack*scale
		if n >= 3 {
			c.estimate = func(by standard) interval { return extrapolate(n, stage, by) }
		} else if c.simulation != "" {
			c.doubt = "too few step sizes were stable and settled"
		}
		a.comparisons = append(a.comparisons, c)
	}
	bias, n := floatsOf(law.Bias), len(stages)
	for j, u := range directions {
		variance := func(i int) sample {
			return varianceOf(*stages[i].powers[j][0], *stages[i].powers[j][1], 1/stages[i].alpha)
		}
		// The mean's noise is much the same at two step sizes, so the slope between them is far better known than it is.
		slope := func(i int) sample {
			gap := stages[i].alpha - stages[i+1].alpha
			return combine(1/gap, *stages[i].powers[j][0], -1/gap, *stages[i+1].powers[j][0])
		}
		predicted, scale := u.variance(law.Covariance)
		if scale == 0 && n > 0 {
			scale = variance(0).mean()
		}
		add(api.ClaimCovariance, u.name, predicted, scale, n, variance)
		// A bias or a constant of 0 is held to a part of the size that such corrections usually have.
		sized := func(claimed float64) float64 {
			if usual := math.Sqrt(scale * rate); claimed < 0.02*usual {
				return 0.2 * usual
			}
			return claimed
		}
		if len(bias) == len(u.weights) && dense.Finite(floats.Sum(bias)) {
			add(api.ClaimBias, u.name, floats.Dot(bias, u.weights), sized(floats.Norm(bias, 2)), n-1, slope)
		}
		if c := law.W1Constant; c != nil && dense.Finite(float64(*c)) && predicted > 0 && slices.Equal(u.weights, law.Direction) {
			add(api.ClaimW1Constant, u.name, float64(*c), sized(float64(*c)), n-1, func(i int) sample {
				return edgeworth(slope(i), stages[i].cumulant(j), stages[i+1].cumulant(j), stages[i].alpha, predicted)
			})
		}
	}
}

// cumulant is the third cumulant of the error along a direction, over α.
func (s smallStage) cumulant(direction int) sample {
	y, square, cube := *s.powers[direction][0], *s.powers[direction][1], *s.powers[direction][2]
	m1, m2, m3 := y.mean(), square.mean(), cube.mean()
	slopes := []float64{(6*m1*m1 - 3*m2) / s.alpha, -3 * m1 / s.alpha, 1 / s.alpha}
	return linearise((m3-3*m1*m2+2*m1*m1*m1)/s.alpha, slopes, y, square, cube)
}

// edgeworth is lim W1/√α = ∫ |μ + κ(x² − 1)/(6σ²)| φ(x) dx, from the first term of the Edgeworth expansion. μ is the
// simulated bias, and κ the slope of the simulated cumulants between the step α and its half.
func edgeworth(mu, cumulant, halved sample, alpha, variance float64) sample {
	kappa := combine(2/alpha, cumulant, -2/alpha, halved)
	const cells, reach = 2000, 6.0
	m, k := mu.mean(), kappa.mean()
	var byMean, byCumulant float64
	for i := range cells {
		x := reach * (float64(i) + 0.5) / cells
		shape := (x*x - 1) / (6 * variance)
		weight := math.Copysign(2*reach/cells*distuv.UnitNormal.Prob(x), m+k*shape)
		byMean, byCumulant = byMean+weight, byCumulant+weight*shape
	}
	return combine(byMean, mu, byCumulant, kappa)
}

// extrapolate bounds the limit of n estimates, at step sizes that halve.
//
// Richardson's extrapolation removes a correction of order α, and what is left is taken to be of order √α, as at a
// kink. Large steps give the more precise estimates, so each three in a row give an interval, and the narrowest is taken
// that those of smaller steps bear out.
func extrapolate(n int, stage func(i int) sample, by standard) interval {
	var estimates []sample
	for i := range n {
		estimates = append(estimates, stage(i))
	}
	if n > 3 {
		for i := range n - 1 {
			estimates[i] = combine(-1, estimates[i], 2, estimates[i+1])
		}
		n--
	}
	best := limitOf(estimates[n-3], estimates[n-2], estimates[n-1], math.Sqrt2, by)
	for last := n - 2; last >= 2; last-- {
		limit := limitOf(estimates[last-2], estimates[last-1], estimates[last], math.Sqrt2, by)
		contradicted := slices.ContainsFunc(estimates[last+1:n], func(s sample) bool {
			return math.Abs(s.mean()-limit.value) > limit.width()/2+2*s.stderr()
		})
		if !contradicted && limit.doubt == "" && limit.width() < best.width() {
			best = interval{limit.value, limit.low, limit.high, best.doubt}
		}
	}
	return best
}
