package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
)

// watchedRate holds the samples that test a rate, each in every window of a late run.
type watchedRate struct {
	*lateRun
	*Rate
	subject string
	state   int
	// terms are those that the squared error is divided by: all with a constant if the first has one, or else the first.
	terms     []Term
	hasLevel  bool // the first term has a constant
	ratios    []*sample
	floor     float64      // a squared error this small is rounding, or the error of the root
	squared   *sample      // in the last window
	root      *watchedRoot // nil if the error is not from the root
	variances []watchedVector
	biases    []watchedVector
}

// watchedVector is an error along a direction, and its square, each scaled by a power of k̄.
type watchedVector struct {
	direction
	y, square []*sample
}

func (r *lateRun) watchRate(subject string, rate *Rate, squaredError expr.Expr, state int) *watchedRate {
	g := r.model.Graph
	w := &watchedRate{lateRun: r, Rate: rate, subject: subject, state: state}
	w.floor = max(math.Pow(1e-9*floats.Norm(r.roots[state], 2), 2), 1e-280)
	w.terms = rate.knownTerms()
	switch w.hasLevel = w.terms != nil; {
	case w.hasLevel:
	case len(rate.Terms) > 0 && dense.Finite(float64(rate.Terms[0].Exponent)):
		w.terms = []Term{{Exponent: rate.Terms[0].Exponent, Constant: 1, Logs: rate.Terms[0].Logs}}
	default:
		w.terms = []Term{{Constant: 1}}
	}
	asymptote := expr.Zero
	for _, t := range w.terms {
		logs := g.Binary(expr.Pow, g.Unary(expr.Log, r.kBar), expr.Const(t.Logs))
		asymptote = g.Add(asymptote, r.grown(g.Mul(expr.Const(float64(t.Constant)), logs), -float64(t.Exponent)))
	}
	w.ratios, w.squared = r.means(g.Div(squaredError, asymptote)), r.meanAt(squaredError, r.windows[lateStages-1]...)
	return w
}

// watchVectors asks for what tests the covariance and the mean of a state's error.
func (w *watchedRate) watchVectors() {
	noise := slices.IndexFunc(w.Terms, func(t Term) bool { return t.Source == "noise" && t.Logs == 0 })
	for _, u := range w.directions(w.state, w.Covariance) {
		y := w.project(w.state, u.weights)
		if w.Covariance != nil && noise >= 0 {
			scaled := w.grown(y, float64(w.Terms[noise].Exponent)/2)
			w.variances = append(w.variances, watchedVector{u, w.means(scaled), w.means(w.model.Graph.Mul(scaled, scaled))})
		}
		if w.Mean != nil && len(w.Mean.Vector) == len(u.weights) && dense.Finite(floats.Sum(floatsOf(w.Mean.Vector))) {
			w.biases = append(w.biases, watchedVector{direction: u, y: w.means(w.grown(y, w.Mean.Exponent))})
		}
	}
}

// compare makes the comparisons, given how much of an error one window leaves at the next.
func (w *watchedRate) compare(template comparison, left float64) {
	template.subject = w.subject
	expected := math.Pow(w.ratio, w.order(w.state, w.Rate))
	// add tests a limit, in which what is left of earlier errors weighs as given.
	add := func(c comparison, kept float64, stage func(i int) sample) {
		if c.simulation != "" {
			factor := c.slowedBy(kept, expected)
			c.slack = limitSlack * c.scale
			c.estimate = func(by standard) interval { return limitOf(stage(1), stage(2), stage(3), factor, by) }
		}
		w.comparisons = append(w.comparisons, c)
	}
	keptBeside := func(exponent Number) float64 { return left * left * math.Pow(w.ratio, float64(exponent)) }

	w.compareExponent(template, left, expected)
	if w.hasLevel && w.Kind == "sharp" {
		// The run tests the constant of the term that is the largest in it.
		c, sizes := template, make([]float64, len(w.terms))
		for i, t := range w.terms {
			sizes[i] = t.at(w.lastStep())
		}
		tested := floats.MaxIdx(sizes)
		term, share := w.terms[tested], sizes[tested]/floats.Sum(sizes)
		c.kind, c.part = api.ClaimConstant, fmt.Sprintf("of k^-%.4g", term.Exponent)
		c.predicted, c.scale = float64(term.Constant), float64(term.Constant)
		kept := keptBeside(term.Exponent)
		if term.Source == "start" {
			kept /= max(2.2, expected) // This term is what is kept.
		}
		if tested > 0 {
			c.doubt = cmp.Or(c.doubt, "the leading term has not yet taken over")
		}
		if c.simulation != "" && term.Source != "start" {
			miss := math.Abs(w.ratios[lateStages-1].mean()-1) * floats.Sum(sizes)
			c.doubt = cmp.Or(c.doubt, w.strayPart(term.Source == "noise", max(min(miss/3, w.squared.mean()/10), 0.02*sizes[tested])))
		}
		add(c, kept, func(i int) sample {
			ratio := *w.ratios[i]
			return linearise(c.predicted*(1+(ratio.mean()-1)/share), []float64{c.predicted / share}, ratio)
		})
	}
	for _, v := range w.variances {
		c := template
		c.kind, c.part = api.ClaimCovariance, v.name
		c.predicted, c.scale = v.variance(w.Covariance)
		noise := slices.IndexFunc(w.Terms, func(t Term) bool { return t.Source == "noise" })
		if c.simulation != "" {
			c.doubt = cmp.Or(c.doubt, w.strayPart(true, w.squared.mean()/5))
		}
		add(c, keptBeside(w.Terms[noise].Exponent), func(i int) sample { return varianceOf(*v.y[i], *v.square[i], 1) })
	}
	for _, v := range w.biases {
		c, vector := template, floatsOf(w.Mean.Vector)
		c.kind, c.part, c.predicted, c.scale = api.ClaimBias, v.name, floats.Dot(vector, v.weights), floats.Norm(vector, 2)
		add(c, left*math.Pow(w.ratio, w.Mean.Exponent), func(i int) sample { return *v.y[i] })
	}
}

// lastStep is k̄ in the middle of the last window.
func (w *watchedRate) lastStep() float64 {
	return 0.75 * (float64(w.ends[lateStages-1]) + w.theory.Falling.Offset)
}

// strayPart is a doubt if one part of the mean square, the squared bias or else the variance, is further than allowed from
// its terms. The run is then not in the regime that they describe, and may stay level for decades before it is.
func (w *watchedRate) strayPart(isBias bool, allowed float64) string {
	if w.root == nil || len(w.root.stages) == 0 {
		return ""
	}
	name, part, claimed := "squared bias", 0.0, 0.0
	for _, p := range w.root.stages[lateStages-1] {
		part += math.Pow(p.mean.mean(), 2) - math.Pow(p.mean.stderr(), 2)
	}
	if !isBias {
		name, part = "variance", w.squared.mean()-part
	}
	for _, t := range w.knownTerms() {
		if (t.Source == "noise") != isBias {
			claimed += t.at(w.lastStep())
		}
	}
	if math.Abs(part-claimed) > allowed {
		return fmt.Sprintf("the %s is %.2g at these steps, where the terms give %.2g", name, part, claimed)
	}
	return ""
}

// compareExponent tests the exponent by the slopes between the windows.
func (w *watchedRate) compareExponent(c comparison, left, expected float64) {
	c.kind, c.predicted, c.atLeast = api.ClaimExponent, float64(w.Exponent), w.Kind == "bound"
	if c.atLeast && dense.Finite(c.predicted) {
		c.part = "at least"
	}
	defer func() { w.comparisons = append(w.comparisons, c) }()
	if c.simulation == "" {
		return
	}
	slope := func(i int) sample {
		early, late, span := *w.ratios[i], *w.ratios[i+1], math.Log(w.ratio)
		p, q := early.mean(), late.mean()
		return linearise(float64(w.terms[0].Exponent)+math.Log(p/q)/span, []float64{1 / p / span, -1 / q / span}, early, late)
	}
	if w.squared.mean() <= w.floor {
		// The paths are at the root, to rounding. That bears out a bound, and says nothing of a slope.
		c.doubt = "the error has fallen to rounding"
		if c.atLeast || math.IsNaN(c.predicted) {
			c.estimate = func(standard) interval { return interval{value: math.Inf(1), low: math.Inf(1), high: math.Inf(1)} }
		}
		return
	}
	if math.IsNaN(c.predicted) {
		w.compareVanishing(&c, left, expected, slope)
		return
	}
	kept := left * left * math.Pow(w.ratio, c.predicted)
	if w.Regime == "start" {
		kept /= 2.2 // The error is what is kept.
	}
	factor := c.slowedBy(kept, expected)
	if w.Regime == "start" {
		factor = expected
	}
	c.scale, c.slack = c.predicted, limitSlack*c.predicted
	c.estimate = func(by standard) interval {
		limit := limitOf(slope(0), slope(1), slope(2), factor, by)
		// A curve may be on its way to the asymptote, from above or below, at a slope that holds for decades.
		switch ratio := w.ratios[lateStages-1].mean(); {
		case limit.low > c.predicted && (!w.hasLevel || ratio > 1):
			limit.doubt = "a term that falls faster may still outweigh the leading one"
		case limit.high < c.predicted && w.hasLevel && ratio < 1:
			limit.doubt = "the error is still below its asymptote"
		}
		return limit
	}
}

// compareVanishing tests that an error falls faster than any power. Slopes that keep steepening bear that out.
// A steady slope refutes it, unless the paths still carry their earlier errors, which may decay slowly at first.
func (w *watchedRate) compareVanishing(c *comparison, left, expected float64, slope func(int) sample) {
	const steep = 4
	c.estimate = func(by standard) interval {
		limit, last := limitOf(slope(0), slope(1), slope(2), expected, by), slope(2).interval(by)
		switch {
		case limit.doubt != "" && last.low > steep && last.low > slope(1).mean():
			return interval{value: last.value, low: math.Inf(1), high: math.Inf(1)}
		case !(left*left*math.Pow(w.ratio, last.value) < 0.5) || !(limit.width() < last.value/2):
			limit.doubt = "the slope may yet steepen"
		}
		return limit
	}
}
