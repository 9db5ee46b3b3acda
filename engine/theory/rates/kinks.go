package rates

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
	"monro/engine/theory/series"
)

// dust is the power of the errors that a probe keeps small but not zero. They expose what sign(0) = 0 would hide.
const dust = 100

// glance is how many pairs of opposite directions are probed for a kink.
const glance = 6

// probe expands the remainder at an error of order 1/k, less its value at dust alone. It drops what is of the order of dust.
func (c *cone) probe(e *expansion, u, specks []float64) []series.Series {
	rows := plus(e.at(term{1, u}, term{dust, specks}), -1, e.at(term{dust, specks}))
	for i, row := range rows {
		rows[i].Terms = slices.DeleteFunc(slices.Clone(row.Terms), func(t series.Term) bool { return t.Power > dust/10 })
	}
	return rows
}

// checkKinks looks for a remainder of order 1 or less in a loop. The Jacobian then says nothing of stability,
// so the level's rate becomes the weakest pull towards the root in any direction.
func (c *cone) checkKinks() error {
	for _, l := range c.levels {
		if c.looksSmooth(l) {
			continue
		}
		for _, loop := range c.loops(l) {
			if err := c.checkLoop(l, loop); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cone) kinkFeedsBack() bool {
	return slices.ContainsFunc(c.levels, func(l *level) bool { return l.kinked })
}

// looksSmooth probes a whole level at once, which settles most cases.
func (c *cone) looksSmooth(l *level) bool {
	for range glance {
		w := c.random(len(l.vars))
		for _, w := range (matrix{w, scaled(-1, w)}) {
			if kink, err := c.kinkAt(l, c.all[:len(w)], w); err != nil || !isZero(kink) {
				return false
			}
		}
	}
	return true
}

// loops splits a level into sets of variables that act on each other, by their places in l.vars.
func (c *cone) loops(l *level) [][]int {
	reached := make([][]bool, len(l.vars))
	for i, v := range l.vars {
		reached[i] = downstream(c.acts, []int{v})
	}
	var loops [][]int
	for i, v := range l.vars {
		var loop []int
		for j, w := range l.vars {
			if reached[i][w] && reached[j][v] {
				loop = append(loop, j)
			}
		}
		if loop[0] == i && slices.ContainsFunc(c.remainder.reads, func(w int) bool { return reached[i][w] }) {
			loops = append(loops, loop)
		}
	}
	return loops
}

func (c *cone) checkLoop(l *level, loop []int) error {
	const search, safety = 200, 0.9
	weakest, kinked := math.Inf(1), false
	for probe := 0; probe < glance || kinked && len(loop) > 1 && probe < search; probe++ {
		w := scatter(len(l.vars), loop, c.random(len(loop)))
		for _, w := range (matrix{w, scaled(-1, w)}) {
			kink, err := c.kinkAt(l, loop, w)
			if err != nil {
				return err
			}
			kinked = kinked || !isZero(dense.Pick(kink, loop))
			weakest = min(weakest, (dense.Dot(w, apply(l.drift, w))-dense.Dot(w, kink))/dense.Dot(w, w))
		}
	}
	if !kinked {
		return nil
	}
	if weakest < series.Tie || l.exponent == 0 {
		return theory.Undecided(api.StableRoot, "the drift of %s has a kink at the root, and was not seen to pull towards it from every side",
			c.list(dense.Pick(l.vars, loop)))
	}
	if len(loop) > 1 {
		weakest *= safety
	}
	l.kinked, l.rate = true, min(l.rate, weakest)
	return nil
}

// kinkAt is what the level feels of the remainder of order 1 when it stands at w, with the faster variables at rest.
func (c *cone) kinkAt(l *level, loop []int, w []float64) ([]float64, error) {
	const sweeps = 200
	where := c.list(dense.Pick(l.vars, loop))
	felt := func(rows []series.Series, order float64) bool {
		for i, row := range rows {
			if !below(order, row.Order()) && slices.ContainsFunc(loop, func(j int) bool { return l.reduce[j][i] != 0 }) {
				return true
			}
		}
		return false
	}
	linear, specks := apply(l.lift, w), c.random(len(c.all))
	if e := c.remainder.opaque; e != nil && felt(e.at(term{1, linear}), 1) {
		return nil, theory.Undecided(api.StableRoot, "the drift of %s has a kink at the root, under noise whose mean has no formula", where)
	}
	if c.remainder.mean == nil {
		return make([]float64, len(w)), nil
	}
	u := linear
	for range sweeps {
		rows := c.probe(c.remainder.mean, u, specks)
		if felt(rows, 1-2*series.Tie) {
			return nil, theory.Undecided(api.StableRoot, "the drift of %s jumps at the root, or is infinitely steep there", where)
		}
		kink := coefficients(rows, 1)
		shift := scatter(len(u), l.faster, apply(l.settle, dense.Pick(kink, l.faster)))
		next := combine(matrix{linear, shift}, []float64{1, 1})
		if isZero(combine(matrix{next, u}, []float64{1, -1})) {
			return apply(l.reduce, kink), nil
		}
		u = next
	}
	return nil, theory.Undecided(api.StableRoot, "the fast manifold that %s sees has a kink at the root, and could not be traced", where)
}
