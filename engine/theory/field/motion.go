package field

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/theory"
)

// motion is an update, expanded for large k and small constant steps.
type motion struct {
	next     expr.Expr
	still    expr.Expr // the update once every step size is 0
	constant series    // the rest of it as k → ∞, in powers of the constant steps
	falling  series    // what fades, in powers of 1/k
}

// update is the next value of each coordinate of a state. An average is one more state, on the step 1/(k + 1).
func (c *clock) update(state int) []expr.Expr {
	g, s := c.m.Graph, c.m.States[state]
	if c.totals[state] {
		return expr.Map(c.prepare(unpatch(c.m, s)), func(e expr.Expr) expr.Expr { return g.Div(e, g.Add(g.Leaf(expr.K, 0), expr.Const(2))) })
	}
	if s.Average == nil {
		return c.prepare(unpatch(c.m, s))
	}
	step, next := g.Div(expr.One, g.Add(g.Leaf(expr.K, 0), expr.One)), make([]expr.Expr, len(s.Leaves))
	for i, leaf := range s.Leaves {
		next[i] = g.Add(leaf, g.Mul(step, g.Sub(s.Average.Of[i], leaf)))
	}
	return c.prepare(next)
}

// motions expands updates. It returns the place of the first that has no limit, or else -1.
func (c *clock) motions(next []expr.Expr) ([]motion, int) {
	motions, limits := make([]motion, len(next)), make([]expr.Expr, len(next))
	for i, s := range c.late.expand(next...) {
		var ok bool
		if limits[i], motions[i].falling, ok = s.split(); !ok {
			return nil, i
		}
	}
	for i, s := range c.small.expand(limits...) {
		var ok bool
		if limits[i], motions[i].constant, ok = s.split(); !ok {
			return nil, i
		}
	}
	for i, still := range c.valued(limits...) {
		motions[i].next, motions[i].still = next[i], still
	}
	return motions, -1
}

// piece is a term of a motion, with the expander that found it.
type piece struct {
	term
	by *expander
}

func (c *clock) pieces(m motion) []piece {
	var pieces []piece
	for _, t := range m.constant.terms {
		pieces = append(pieces, piece{t, c.small})
	}
	for _, t := range m.falling.terms {
		pieces = append(pieces, piece{t, c.late})
	}
	return pieces
}

// terms gives pieces their numbers.
func (c *clock) terms(pieces []piece) []Term {
	terms := make([]Term, len(pieces))
	for i, p := range pieces {
		terms[i] = Term{Power: p.order, Value: c.valued(p.value)[0]}
		if p.by == c.late {
			terms[i].Exponent, terms[i].Power = p.order, 0
		}
	}
	return terms
}

// scaleOf finds the step size behind a piece of an update, and the drift that it multiplies.
func (c *clock) scaleOf(next expr.Expr, lead piece) (Scale, expr.Expr) {
	g := c.m.Graph
	steps := slices.DeleteFunc(g.OrderReading(expr.KindsOf(expr.Step), lead.value), func(e expr.Expr) bool {
		return g.Node(e).Op != expr.Step || lead.by.of(e).lead().order < tie
	})
	// Where the piece is linear in steps of its own order, their ratios give the drift without rounding.
	if len(steps) > 0 && !slices.ContainsFunc(steps, func(e expr.Expr) bool { return math.Abs(lead.by.of(e).lead().order-lead.order) > tie }) {
		ratios := expr.Map(steps, func(e expr.Expr) expr.Expr { return g.Div(c.constants[e], c.constants[steps[0]]) })
		return c.newScale(steps[0], lead), c.valued(g.Substitute([]expr.Expr{lead.value}, expr.Pairs(steps, ratios))...)[0]
	}
	scale := c.newScale(c.inlineStep(next, lead), lead)
	return scale, g.Div(c.valued(lead.value)[0], expr.Const(scale.Constant))
}

// inlineStep finds a part of an update that is a step size of the given order, or else makes one up.
func (c *clock) inlineStep(next expr.Expr, lead piece) expr.Expr {
	g := c.m.Graph
	if lead.by == c.small {
		return g.Binary(expr.Pow, c.m.Steps[g.Leaves(expr.Step, lead.value)[0]].Leaf, expr.Const(lead.order))
	}
	step := g.Binary(expr.Pow, g.Add(g.Leaf(expr.K, 0), expr.One), expr.Const(-lead.order))
	direct := false
	for _, e := range g.OrderReading(c.late.kinds, next) {
		t := c.late.of(e).lead()
		if !timeOnly(g, e) || !(c.valued(t.value)[0].Value() > 0) {
			continue
		}
		switch {
		case math.Abs(t.order-lead.order) < tie && c.stepName(e) != "":
			return e
		case math.Abs(t.order-lead.order) < tie:
			step, direct = e, true
		case math.Abs(t.order+lead.order) < tie && !direct:
			step = g.Div(expr.One, e)
		}
	}
	return step
}

func (c *clock) stepName(e expr.Expr) string {
	for _, s := range c.m.Steps {
		if e == s.Leaf || e == s.Schedule {
			return s.Name
		}
	}
	return ""
}

func (c *clock) newScale(step expr.Expr, lead piece) Scale {
	scale := Scale{Name: c.stepName(step), Size: c.m.Scheduled(step)[0]}
	scale.Constant = c.valued(lead.by.expand(step)[0].lead().value)[0].Value()
	if lead.by == c.late {
		scale.Exponent = lead.order
		if scale.Name == "" {
			scale.Name = strings.TrimSuffix(fmt.Sprintf("%.4g/k^%.4g", scale.Constant, scale.Exponent), "^1")
		}
		return scale
	}
	base := c.m.Steps[c.m.Graph.Leaves(expr.Step, step)[0]]
	scale.Size, scale.Power, scale.Name = expr.Const(scale.Constant), lead.order, base.Name
	if step != base.Leaf {
		scale.Name += fmt.Sprintf("^%.4g", lead.order)
	}
	return scale
}

// drive gives each variable its step size and its drift. The largest term of an update sets them, unless it is pure
// noise and a later one is not, as in Langevin's recursion.
func (s *System) drive(motions []motion) error {
	c, scales := s.analysis.clock, make([]Scale, len(motions))
	s.Increment, s.Rest = make([]expr.Expr, len(motions)), make([][]Term, len(motions))
	for i, m := range motions {
		pieces := c.pieces(m)
		if len(pieces) == 0 {
			return theory.Failed(api.Form, "the step of %s vanishes faster than any power of k", s.name(s.Coords[i]))
		}
		at := 0
		if len(pieces) > 1 && len(s.Memory) == 0 && s.pureNoise(c.valued(pieces[0].value)[0]) {
			at = max(0, slices.IndexFunc(pieces, func(p piece) bool { return !s.pureNoise(c.valued(p.value)[0]) }))
		}
		if at > 0 {
			s.loud = s.name(s.Coords[i])
		}
		scales[i], s.Increment[i] = c.scaleOf(m.next, pieces[at])
		if !(scales[i].Constant > 0) || math.IsInf(scales[i].Constant, 0) {
			return theory.Failed(api.Form, "the step %s is not positive and finite", scales[i].Name)
		}
		if pieces = slices.Delete(pieces, at, at+1); len(pieces) > 0 && !s.exactly(i, m.next, scales[i]) {
			s.Rest[i] = c.terms(pieces)
		}
	}
	s.setScales(scales)
	return nil
}

// setScales records the distinct scales, fastest first.
func (s *System) setScales(scales []Scale) {
	for _, scale := range scales {
		if !slices.Contains(s.Scales, scale) {
			s.Scales = append(s.Scales, scale)
		}
	}
	slices.SortStableFunc(s.Scales, func(a, b Scale) int {
		for _, gap := range []float64{a.Exponent - b.Exponent, a.Power - b.Power, b.Constant/a.Constant - 1} {
			if math.Abs(gap) > tie {
				return int(math.Copysign(1, gap))
			}
		}
		return 0
	})
	for _, scale := range scales {
		s.ScaleOf = append(s.ScaleOf, slices.Index(s.Scales, scale))
	}
}

// pureNoise reports whether the mean of an expression is 0 wherever it is probed.
func (s *System) pureNoise(e expr.Expr) bool {
	m := s.Model
	if !m.Graph.Reads(e).Has(expr.Draw, expr.Chain) {
		return false
	}
	q, err := s.quadrature(m.Leaves(expr.State), []expr.Expr{e}, 1)
	for trial := 0; err == nil && trial < 3; trial++ {
		var mean, size []float64
		if mean, size, err = q.Mean(scattered(m.Dimension(), trial)); err == nil && !(math.Abs(mean[0]) <= 1e-11*size[0]) {
			return false
		}
	}
	return err == nil
}

// exactly reports whether the update of a variable is the variable plus its step times its drift, with nothing left over.
func (s *System) exactly(v int, next expr.Expr, scale Scale) bool {
	g := s.Model.Graph
	values := []expr.Expr{g.Sub(s.Model.Scheduled(next)[0], g.Leaf(expr.State, s.Coords[v])), g.Mul(scale.Size, s.Increment[v])}
	if len(s.Memory) > 0 || slices.ContainsFunc(g.Order(values...), func(e expr.Expr) bool { return g.Node(e).Op == expr.Select }) {
		return false // a probe may miss a branch
	}
	return !slices.ContainsFunc(probe(s.Model, values, 6), func(out []float64) bool {
		return !(math.Abs(out[0]-out[1]) <= 1e-14+float64(1e-12*math.Abs(out[1])))
	})
}
