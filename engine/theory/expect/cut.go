package expect

import (
	"math"
	"math/bits"
	"slices"

	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory/tolerance"
)

// Edges inside a cell are met as in Saye, High-order quadrature methods for implicitly defined surfaces and volumes in
// hyperrectangles (2015). The innermost axis is one along which each edge is monotone, so it is cut at one root. Where
// the edge meets the two faces across that axis is an edge of the axes that remain, and so is where two affine edges
// meet. Enclosures establish all of it.

const (
	maxSteps = 64 // the whole values of an edge in one cell
	maxCuts  = 24 // the cuts of one loop
	maxSlant = 2  // of a curved cut
)

// cut is an edge inside a cell, or on some of its faces.
type cut struct {
	*edge
	low, high uint8 // the axes that are held at either end
	reads     uint8 // the others on which it depends
	slopes    box
	slant     float64 // how far it moves along the axis that it cuts, across the cell, in widths of the cell

	// An affine cut is known without its edge, by its slopes and its value at the cell's lowest corner.
	affine bool
	corner float64
}

// level is one of a cell's nested loops.
type level struct {
	axis int
	cuts []cut
}

// steps counts the edge's zeros, or whole values, strictly inside a range. It is NaN if that is not known.
func (e *edge) steps(r expr.Rectangle) float64 {
	if e.grid {
		return max(0, math.Ceil(r.Hi)-math.Floor(r.Lo)-1)
	}
	if r.Lo >= 0 || r.Hi <= 0 {
		return 0
	}
	return 1
}

// cutsIn lists the edges that may pass through the box that was last enclosed, and gives the axes of those that are not
// smooth there.
func (m *mesh) cutsIn(b box) (cuts []cut, failed uint8) {
	for _, e := range m.edges {
		inside := func(place int) bool { return e.steps(m.all.Range(len(m.values)+place).Rectangle) != 0 }
		if !inside(e.place) || !slices.ContainsFunc(e.parents, inside) {
			continue
		}
		c, own := cut{edge: e, affine: true}, m.all.Range(len(m.values)+e.place)
		for axis := range m.axes {
			c.slopes[axis] = m.all.Range(len(m.values) + e.place + 1 + axis).Rectangle
			if c.affine = c.affine && c.slopes[axis].Point(); c.slopes[axis].Largest() != 0 {
				c.reads |= 1 << axis
			}
		}
		if own.Broken || !(e.steps(own.Rectangle) <= maxSteps) || !dense.Finite(own.Largest()) {
			failed |= c.reads
			continue
		}
		if c.affine && c.reads != 0 { // read off the corner, where a jump may lie
			for axis, v := range m.axes {
				m.q.program.Inputs()[v.slot] = (b[axis].Lo + b[axis].Hi) / 2
				c.corner -= float64(c.slopes[axis].Lo * (b[axis].Hi - b[axis].Lo) / 2)
			}
			c.corner += m.value(e)
		}
		if c.reads != 0 {
			cuts = append(cuts, c)
		}
	}
	return cuts, failed
}

// value computes an edge where the axes now stand.
func (m *mesh) value(e *edge) float64 {
	if e.stage.Program == nil {
		e.stage = newStage(m.q.program.Behind(m.p.inner.Program, []int{e.output}))
	}
	m.q.run(e.stage)
	return m.q.program.Output(e.output)
}

// arrange orders a cell's loops, from the innermost out, and gives each its cuts. It returns the axes to blame if it cannot.
func (m *mesh) arrange(c *cell, cuts []cut) (failed uint8) {
	if len(cuts) == 0 {
		return 0
	}
	c.levels = make([]level, len(m.axes))
	free := m.everyAxis()
	for depth := range slices.Backward(c.levels) {
		var outer []cut
		l, found := &c.levels[depth], false
		for axis := len(m.axes) - 1; axis >= 0 && !found; axis-- {
			if l.axis = axis; free>>axis&1 == 1 {
				l.cuts, outer, found = eliminate(c.box, cuts, axis)
			}
		}
		if m.q.Work += 20 * len(cuts) * len(cuts); !found {
			for _, own := range cuts {
				failed |= own.reads | own.low | own.high
			}
			return failed
		}
		cuts, free = slices.DeleteFunc(outer, func(own cut) bool { return m.misses(own, c.box) }), free&^(1<<l.axis)
	}
	return 0
}

// splitAtCut splits a cell whose edges are in each other's way, on both sides of one that reads a single axis.
// The sliver between is negligible.
func (m *mesh) splitAtCut(c *cell, cuts []cut) {
	for _, own := range cuts {
		axis := bits.TrailingZeros8(own.reads)
		if r := c.box[axis]; own.reads == 1<<axis && own.affine && len(m.axes) > 1 {
			points, margin := m.crossings(nil, own, c.box, axis), float64(tolerance.Resolution/4*r.Largest())
			if i := len(points) / 2; len(points) > 0 && points[i]-margin > r.Lo && points[i]+margin < r.Hi {
				c.split, c.at = axis, []float64{points[i] - margin, points[i] + margin}
				return
			}
		}
	}
}

// eliminate returns the cuts of an axis and those that the other axes then need, if the axis can be the innermost.
func eliminate(b box, cuts []cut, axis int) (own, outer []cut, ok bool) {
	bit := uint8(1) << axis
	for _, c := range cuts {
		if c.reads&bit == 0 {
			outer = append(outer, c)
			continue
		}
		rise := c.slopes[axis].Least() * (b[axis].Hi - b[axis].Lo)
		if c.slant = 0; c.reads != bit {
			low, high := c, c
			low.low, high.high, low.reads, high.reads = c.low|bit, c.high|bit, c.reads&^bit, c.reads&^bit
			high.corner += float64(c.slopes[axis].Lo * (b[axis].Hi - b[axis].Lo))
			outer = append(outer, low, high)
		}
		for other, slope := range c.slopes {
			if (c.reads&^bit)>>other&1 == 1 {
				c.slant = max(c.slant, slope.Largest()*(b[other].Hi-b[other].Lo)/rise)
			}
		}
		if !(rise > 0 && (c.affine || c.slant <= maxSlant)) || c.slant > 0 && len(own) >= maxCuts {
			return nil, nil, false
		}
		for _, other := range own {
			switch meeting := c.meeting(other, axis); {
			case (c.reads|other.reads) == bit || c.affine && other.affine && meeting.reads == 0:
			case c.affine && other.affine && !c.grid && !other.grid:
				outer = append(outer, meeting)
			case c.edge != other.edge || c.grid || bits.OnesCount8(c.low^other.low) != 1: // unless they are on opposite faces
				return nil, nil, false
			}
		}
		own = append(own, c)
	}
	return own, outer, true
}

// meeting is the cut of the other axes at which two affine cuts have the same root. It reads none if they are parallel.
func (c cut) meeting(other cut, axis int) cut {
	ratio := c.slopes[axis].Lo / other.slopes[axis].Lo
	out := cut{edge: c.edge, affine: true, corner: c.corner - float64(ratio*other.corner)}
	for i := range out.slopes {
		a, b := c.slopes[i].Lo*float64(c.reads>>i&1), float64(ratio*other.slopes[i].Lo*float64(other.reads>>i&1))
		if slope := a - b; math.Abs(slope) > 0x1p-50*math.Abs(a) {
			out.slopes[i], out.reads = expr.Rectangle{Lo: slope, Hi: slope}, out.reads|1<<i
		}
	}
	return out
}

// held narrows a box to the faces of a cut.
func (c cut) held(b box) box {
	for axis := range b {
		if c.low>>axis&1 == 1 {
			b[axis].Hi = b[axis].Lo
		} else if c.high>>axis&1 == 1 {
			b[axis].Lo = b[axis].Hi
		}
	}
	return b
}

// misses reports whether a cut stays clear of a box.
func (m *mesh) misses(c cut, b box) bool {
	if !c.affine {
		m.enclose(m.faces, c.held(b), m.faces.Real)
		return c.steps(m.faces.Range(c.place).Rectangle) == 0
	}
	r := expr.Rectangle{Lo: c.corner, Hi: c.corner}
	for axis, slope := range c.slopes {
		if rise := float64(slope.Lo * (b[axis].Hi - b[axis].Lo)); c.reads>>axis&1 == 1 {
			r.Lo, r.Hi = r.Lo+min(rise, 0), r.Hi+max(rise, 0)
		}
	}
	return c.steps(r) == 0
}

// slanted returns the axes of the cuts that depend on several.
func (c *cell) slanted() (axes uint8) {
	for _, l := range c.levels {
		for _, own := range l.cuts {
			if own.slant > 0 {
				axes |= own.reads
			}
		}
	}
	return axes
}

// allowForSlant adapts an axis's rule so that, as it ranges over an ellipse, the roots on inner axes stay within theirs.
// An affine cut crosses a cell at most once on any piece. A curved one may be as near as that to a turning point.
func (c *cell) allowForSlant(rule gaussRule, axis int) gaussRule {
	for _, l := range c.levels {
		stretch, shrink := 1.0, 1.0
		for _, own := range l.cuts {
			if axis != l.axis && own.reads>>axis&1 == 1 && own.affine {
				stretch = max(stretch, own.slant)
			} else if axis != l.axis && own.reads>>axis&1 == 1 {
				shrink = max(shrink, 2*own.slant)
			}
		}
		smaller := rule.ellipse / ellipse(shrink)
		rule = gaussRule{rule.nodes * rule.ellipse.logRho() / smaller.logRho(), smaller, rule.stretch * stretch}
	}
	return rule
}

// regular reports whether no slanted cut turns, on the rectangles that were last enclosed.
func (m *mesh) regular(c *cell) bool {
	return !slices.ContainsFunc(c.levels, func(l level) bool {
		return slices.ContainsFunc(l.cuts, func(own cut) bool {
			return own.slant > 0 && !own.affine && !(m.all.Continued(len(m.values)+own.place+1+l.axis).Least() > 0)
		})
	})
}

// crossings appends the points at which a cut crosses an axis of a box, where the outer axes now stand.
func (m *mesh) crossings(points []float64, c cut, b box, axis int) []float64 {
	inputs, start := m.q.program.Inputs(), c.corner
	for other, r := range c.held(b) {
		if (c.low|c.high)>>other&1 == 1 {
			inputs[m.axes[other].slot] = r.Lo
		} else if other != axis && c.reads>>other&1 == 1 {
			start += float64(c.slopes[other].Lo * (inputs[m.axes[other].slot] - r.Lo))
		}
	}
	f := func(x float64) float64 {
		if c.affine {
			return start + float64(c.slopes[axis].Lo*(x-b[axis].Lo))
		}
		inputs[m.axes[axis].slot] = x
		return m.value(c.edge)
	}
	lo, hi := b[axis].Lo, b[axis].Hi
	atLo, atHi := f(lo), f(hi)
	ends, level := expr.Rectangle{Lo: min(atLo, atHi), Hi: max(atLo, atHi)}, 0.0
	for i := 1.0; i <= c.steps(ends); i++ {
		if c.grid {
			level = math.Floor(ends.Lo) + i
		}
		points = append(points, falsePosition(func(x float64) float64 { return f(x) - level }, lo, hi, atLo-level, atHi-level, c.affine))
	}
	return points
}

// falsePosition finds the root of f between a and b, where it has opposite signs, by the method of Anderson and Björck (1973).
func falsePosition(f func(float64) float64, a, b, fa, fb float64, affine bool) float64 {
	near := 0x1p-52 * max(-a, b)
	for range 100 {
		x := b - float64((b-a)*(fb/(fb-fa)))
		if affine || !(math.Abs(x-b) > near) {
			return x
		}
		fx := f(x)
		if fx > 0 != (fb > 0) {
			a, fa = b, fb
		} else {
			fa = float64(fa * max(1-fx/fb, 0.5))
		}
		b, fb = x, fx
	}
	return b
}
