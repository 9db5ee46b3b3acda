package model

import (
	"fmt"
	"strings"

	"monro/engine/expr"
	"monro/engine/syntax"
)

// listKey names the items of a value from start on, at a stride.
type listKey struct{ start, stride, length int }

// indices lowers the indices into v: one for each dimension, each a scalar or a vector, and in range or guarded.
func (c *checker) indices(v value, name string, written []*syntax.Expr, s scope) []value {
	written = c.placeColumnNames(v, name, written)
	if len(written) > len(v.shape) {
		c.fail(written[len(v.shape)].Span, "%s is %s, and takes %s", name, v.shape.describe(),
			[...]string{"no index", "one index", "one or two indices"}[len(v.shape)])
	}
	out := make([]value, len(v.shape))
	for axis, n := range v.shape {
		if axis >= len(written) || written[axis].Kind == syntax.All {
			out[axis] = c.build(Shape{n}, written[0].Span, func(i int) expr.Expr { return expr.Const(float64(i + 1)) })
			continue
		}
		e := written[axis]
		if namesColumns(e) {
			out[axis] = c.columnNumbers(v, name, e)
			continue
		}
		index := c.lower(e, s)
		if len(index.shape) == 2 {
			c.fail(e.Span, "got %s, want a scalar or a vector as an index", index.shape.describe())
		}
		if e.Kind == syntax.Unary && e.Text == "-" && e.Args[0].Kind == syntax.Number && e.Args[0].Value >= 1 {
			last := lastIndex(name, axis, len(v.shape))
			meant := strings.TrimSuffix(fmt.Sprintf("%s - %v", last, e.Args[0].Value-1), " - 0")
			c.failWith(e, meant, fmt.Sprintf("the index %s is negative, want a whole number from 1 to %d: the last is %s", c.source(e.Span), n, last))
		}
		out[axis] = index.with(expr.Map(index.items, func(i expr.Expr) expr.Expr {
			return c.inRange(i, n, e, func() string {
				return [...]string{"entries", "rows", "columns"}[len(v.shape)-1+axis] + " of " + name
			})
		}))
	}
	return out
}

// inRange returns an index that must be one of 1…n.
func (c *checker) inRange(index expr.Expr, n int, at *syntax.Expr, things func() string) expr.Expr {
	return c.require(index, expr.Wholes(1, float64(n)), at, func() rule {
		return rule{subject: "the index " + c.source(at.Span), want: fmt.Sprintf("a whole number from 1 to %d, for the %s", n, things())}
	})
}

// pick reads v at the indices.
func (c *checker) pick(v value, indices []value, span syntax.Span) value {
	if v.lists == nil {
		v.lists = map[listKey]int{}
	}
	rows, columns := indices[0], scalar(expr.One)
	if len(indices) == 2 {
		columns = indices[1]
	}
	n := len(columns.items)
	shape := append(append(Shape(nil), rows.shape...), columns.shape...)
	out := c.build(shape, span, func(i int) expr.Expr { return c.entry(v, rows.items[i/n], columns.items[i%n], span) })
	if len(shape) == 1 && rows.shape == nil && !rows.items[0].IsConst() && isWholeRow(columns, v) && c.g.Reads(v.items...) == 0 {
		c.spend(len(v.items)/flopsPerExpression, span)
		out.row = &tableRow{v.rows(), rows.items[0]}
	}
	out.header, out.origin = v.pickedColumns(indices[len(indices)-1])
	return out
}

func isWholeRow(columns, v value) bool {
	for j, e := range columns.items {
		if e != expr.Const(float64(j+1)) {
			return false
		}
	}
	return len(columns.items) == v.columns()
}

// entry reads one entry through the shortest list that holds all that it could be.
func (c *checker) entry(v value, i, j expr.Expr, span syntax.Span) expr.Expr {
	n := v.columns()
	var key listKey
	var index expr.Expr
	switch {
	case i.IsConst() && j.IsConst():
		return v.items[int(i.Value()-1)*n+int(j.Value()-1)]
	case j.IsConst():
		key, index = listKey{int(j.Value() - 1), n, v.shape[0]}, i
	case i.IsConst():
		key, index = listKey{int(i.Value()-1) * n, 1, n}, j
	default:
		key, index = listKey{0, 1, len(v.items)}, c.flatIndex(i, j, n)
	}
	list, ok := v.lists[key]
	if !ok {
		list = c.g.NewList(c.build(Shape{key.length}, span, func(at int) expr.Expr { return v.items[key.start+at*key.stride] }).items)
		v.lists[key] = list
	}
	return c.g.Pick(list, index)
}

// flatIndex is the place of entry [i, j] among all entries, counted from 1.
func (c *checker) flatIndex(i, j expr.Expr, columns int) expr.Expr {
	return c.g.Add(c.g.Mul(c.g.Sub(i, expr.One), expr.Const(float64(columns))), j)
}
