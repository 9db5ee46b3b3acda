package model

import (
	"fmt"
	"math"
	"slices"

	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/syntax"
	"monro/engine/table"
)

// maxWhole is the largest count: whole numbers up to it are exact in a float64.
const maxWhole = 1 << 53

// value is a scalar, vector or matrix of expressions. Its items are never changed.
type value struct {
	shape Shape
	items []expr.Expr
	row   *tableRow       // set if it is a row of a constant matrix, chosen at run time
	lists map[listKey]int // the graph's lists of its items, kept for a value that has a name

	header []table.Column // of a table's columns, or of the entries of one of its rows
	origin *table.Column  // set if all its entries come from one column of a table
}

// tableRow lets a draw from a chosen row use a table, where sums and a search would otherwise be needed.
type tableRow struct {
	rows  [][]expr.Expr
	index expr.Expr
}

func scalar(e expr.Expr) value { return value{items: []expr.Expr{e}} }

func vector(items []expr.Expr) value { return value{shape: Shape{len(items)}, items: items} }

func matrix(rows [][]expr.Expr) value {
	return value{shape: Shape{len(rows), len(rows[0])}, items: slices.Concat(rows...)}
}

func floatMatrix(rows [][]float64) value {
	return value{shape: Shape{len(rows), len(rows[0])}, items: expr.Consts(slices.Concat(rows...))}
}

// with is a value of the same shape.
func (v value) with(items []expr.Expr) value { return value{shape: v.shape, items: items} }

// at is item i, or the only one.
func (v value) at(i int) expr.Expr { return v.items[min(i, len(v.items)-1)] }

// columns counts a vector as one column.
func (v value) columns() int {
	if len(v.shape) == 2 {
		return v.shape[1]
	}
	return 1
}

func (v value) rows() [][]expr.Expr { return dense.Rows(v.items, v.columns()) }

// floats are the values of a constant.
func (v value) floats() []float64 {
	values, _ := expr.Values(v.items)
	return values
}

func (v value) floatRows() [][]float64 { return dense.Rows(v.floats(), v.columns()) }

func isBadConstant(e expr.Expr) bool { return e.IsConst() && !dense.Finite(e.Value()) }

func (s Shape) describe() string {
	switch len(s) {
	case 0:
		return "a scalar"
	case 1:
		return fmt.Sprintf("a vector of %d", s[0])
	}
	return fmt.Sprintf("a %d × %d matrix", s[0], s[1])
}

// entryName names entry i of a value of this shape.
func (s Shape) entryName(name string, i int) string {
	switch len(s) {
	case 0:
		return name
	case 1:
		return fmt.Sprintf("%s[%d]", name, i+1)
	}
	return fmt.Sprintf("%s[%d, %d]", name, i/s[1]+1, i%s[1]+1)
}

// fits reports whether two shapes agree. A single column passes for a vector, and a single entry for a scalar.
func (s Shape) fits(t Shape) bool {
	return s.Size() == t.Size() && (s.Size() == 1 || s[0] == t[0])
}

// build makes a value entry by entry, within the limits.
func (c *checker) build(shape Shape, span syntax.Span, entry func(i int) expr.Expr) value {
	c.allow(shape, span)
	items := make([]expr.Expr, shape.Size())
	for i := range items {
		if i%1024 == 1023 {
			c.spend(0, span)
		}
		items[i] = entry(i)
	}
	return value{shape: shape, items: items}
}

// allow refuses a value that is too large, and counts the work of making one.
func (c *checker) allow(shape Shape, span syntax.Span) {
	if shape.Size() > MaxEntries {
		c.fail(span, "got %s, and the limit is %d entries", shape.describe(), MaxEntries)
	}
	c.spend(shape.Size()/4, span)
}

// broadcast is the shape that the values share, where a single entry goes with any shape.
func (c *checker) broadcast(at *syntax.Expr, values ...value) Shape {
	shape := values[0].shape
	for _, v := range values[1:] {
		switch {
		case len(v.items) == 1 && (shape.Size() > 1 || len(shape) >= len(v.shape)):
		case shape.Size() == 1, shape.fits(v.shape) && len(v.shape) < len(shape):
			shape = v.shape
		case !shape.fits(v.shape):
			c.fail(at.Span, "the shapes do not match: got %s and %s", shape.describe(), v.shape.describe())
		}
	}
	return shape
}

func (c *checker) elementwise(op expr.Op, at *syntax.Expr, a, b value) value {
	return c.build(c.broadcast(at, a, b), at.Span, func(i int) expr.Expr { return c.g.Binary(op, a.at(i), b.at(i)) })
}

// fit gives v a shape, repeating a single entry.
func (c *checker) fit(v value, shape Shape, at *syntax.Expr, role string) value {
	if len(v.items) > 1 && !v.shape.fits(shape) {
		c.fail(at.Span, "got %s, want %s %s", v.shape.describe(), shape.describe(), role)
	}
	return c.build(shape, at.Span, v.at)
}

func (c *checker) scalar(v value, at *syntax.Expr, role string) expr.Expr {
	if len(v.items) != 1 {
		c.fail(at.Span, "got %s, want a scalar %s", v.shape.describe(), role)
	}
	return v.items[0]
}

// withStepValues replaces the step sizes that are constant by their values.
func (c *checker) withStepValues(v value) value {
	if c.g.Reads(v.items...) != expr.KindsOf(expr.Step) {
		return v
	}
	return v.with(c.Scheduled(v.items...))
}

// constant insists that v is finite and known before the run.
func (c *checker) constant(v value, at *syntax.Expr, role string) value {
	for _, i := range c.g.Leaves(expr.Step, v.items...) {
		c.freeze(i)
	}
	v = c.withStepValues(v)
	c.restrict(v, at, role+" must be constant")
	if i := slices.IndexFunc(v.items, isBadConstant); i >= 0 {
		c.fail(at.Span, "%s is %v, want a finite number", v.shape.entryName(c.source(at.Span), i), v.items[i].Value())
	}
	return v
}

func (c *checker) freeze(step int) {
	if !c.Steps[step].Frozen {
		c.Steps[step].Frozen = true
		for _, i := range c.g.Leaves(expr.Step, c.Steps[step].Value) {
			c.freeze(i)
		}
	}
}

// whole reads a constant whole number. It forgives the rounding in a quotient such as 0.3 / 0.1.
func (c *checker) whole(v value, at *syntax.Expr, role string, least, most float64) float64 {
	x := c.scalar(c.constant(v, at, role), at, "as "+role).Value()
	n := math.Round(x)
	switch {
	case math.Abs(x-n) > 1e-14*math.Abs(n):
		c.fail(at.Span, "got %v, want a whole number as %s: use ceil(…) or floor(…)", x, role)
	case n < least:
		c.fail(at.Span, "got %v, want at least %.0f as %s", x, least, role)
	case n > most:
		c.fail(at.Span, "got %v as %s, and the limit is %.0f", x, role, most)
	}
	return n
}

func (c *checker) size(v value, at *syntax.Expr) int {
	return int(c.whole(v, at, "a size", 1, MaxEntries))
}
