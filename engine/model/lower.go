package model

import (
	"fmt"
	"slices"

	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/stack"
	"monro/engine/syntax"
)

var binaryOps = map[string]expr.Op{
	"+": expr.Add, "-": expr.Sub, ".*": expr.Mul, "/": expr.Div, "./": expr.Div, "^": expr.Pow, ".^": expr.Pow,
	"<": expr.Less, ">": expr.Less, "<=": expr.LessEq, ">=": expr.LessEq, "==": expr.Equal, "!=": expr.NotEqual,
}

// evaluate lowers an expression of a statement.
func (c *checker) evaluate(e *syntax.Expr) value {
	c.resolve(e, c.everything())
	return c.lower(e, c.everything())
}

// lower turns an expression whose names are resolved into scalar operations.
func (c *checker) lower(e *syntax.Expr, s scope) (v value) {
	stack.Guard()
	c.spend(1, e.Span)
	const level = syntax.MaxDepth / syntax.MaxNesting
	outer := c.nesting
	if c.nesting += level; e.Kind == syntax.Binary {
		c.nesting = outer + 1
	}
	if c.nesting > syntax.MaxDepth+10*level {
		c.fail(e.Span, "with its functions written out, the expression passes the limit of %d levels of nesting", syntax.MaxNesting)
	}
	switch e.Kind {
	case syntax.Number:
		v = scalar(expr.Const(e.Value))
	case syntax.Name:
		v = c.name(e, s)
	case syntax.Prime:
		v = c.prime(e, s)
	case syntax.Unary:
		v = c.unary(e, c.lower(e.Args[0], s))
	case syntax.Binary:
		v = c.binary(e, s)
	case syntax.Call:
		v = c.call(e, s)
	case syntax.Index:
		base := c.lower(e.Args[0], s)
		v = c.pick(base, c.indices(base, c.source(e.Args[0].Span), e.Args[1:], s), e.Span)
	case syntax.Quoted:
		c.fail(e.Span, `got text, want a number: text names a table's column or level, as in D[:, "species"] == "setosa"`)
	case syntax.Array:
		v = c.array(e, s)
	case syntax.For:
		v = c.stack(c.loop(e, s), func(int) *syntax.Expr { return e.Args[0] })
	case syntax.All:
		c.fail(e.Span, "got a colon, want a number")
	}
	c.nesting = outer
	return v
}

func (c *checker) name(e *syntax.Expr, s scope) value {
	if l := s.local(e.Text); l != nil {
		return l.value
	}
	if g := c.global(e.Text, s); g != nil {
		if g.statement.Params != nil {
			c.fail(e.Span, "%s is a function: call it, as in %[1]s(%s)", e.Text, g.statement.Params[0].Name)
		}
		return g.value
	}
	b := c.builtins[e.Text]
	if b.Kind != "constant" {
		c.fail(e.Span, "%s is a built-in %s, as in %s; to use the name for a value, define it above", e.Text, b.Kind, b.Usage)
	}
	return b.apply(call{checker: c, at: e})
}

func (c *checker) prime(e *syntax.Expr, s scope) value {
	if s.local(e.Text) != nil {
		c.fail(e.Span, "%s is an argument, and takes no prime: pass the primed value in", e.Text)
	}
	v := c.name(e, s)
	if c.g.Reads(v.items...) == 0 {
		message := fmt.Sprintf("%s is constant, and a prime means the value at k + 1; to transpose, write transpose(%[1]s)", e.Text)
		if v.shape != nil {
			c.failWith(e, "transpose("+e.Text+")", message)
		}
		c.fail(e.Span, "%s", message)
	}
	c.allow(v.shape, e.Span)
	return v.with(c.advance(v.items, e.Span))
}

func (c *checker) unary(e *syntax.Expr, v value) value {
	if e.Text == "not" {
		return c.elementwise(expr.Equal, e, v, scalar(expr.Zero))
	}
	return c.build(v.shape, e.Span, func(i int) expr.Expr { return c.g.Neg(v.items[i]) })
}

func (c *checker) binary(e *syntax.Expr, s scope) value {
	if e.Text == "==" || e.Text == "!=" {
		a, b := c.compared(e, s)
		return c.elementwise(binaryOps[e.Text], e, a, b)
	}
	a := c.lower(e.Args[0], s)
	if e.Text == "and" || e.Text == "or" {
		settled := func() value { return scalar(expr.Zero) }
		second := func() value { return c.truth(c.lower(e.Args[1], s)) }
		if e.Text == "and" {
			return c.choose(e, a, second, settled)
		}
		return c.choose(e, a, func() value { return scalar(expr.One) }, second)
	}
	if c.isTransposition(e, s) {
		if a.shape == nil {
			c.fail(e.Args[1].Span, "T is not defined, and %s is a scalar, so ^T is no transpose", c.source(e.Args[0].Span))
		}
		return call{c, e, s, []value{a}}.transpose()
	}
	b := c.lower(e.Args[1], s)
	switch e.Text {
	case "@":
		return call{c, e, s, []value{a, b}}.matmul()
	case "..":
		first := c.whole(a, e.Args[0], "the start of a range", -maxWhole, maxWhole)
		last := c.whole(b, e.Args[1], "the end of a range", first, maxWhole)
		return c.build(Shape{int(last-first) + 1}, e.Span, func(i int) expr.Expr { return expr.Const(first + float64(i)) })
	case "*":
		return c.multiply(e, a, b)
	case "/":
		if len(a.items) > 1 && len(b.items) > 1 || len(b.shape) == 2 && len(b.items) > 1 {
			c.fail(e.Span, "cannot divide %s by %s: write ./ to divide entry by entry, or use solve", a.shape.describe(), b.shape.describe())
		}
	case "^":
		if len(a.shape) == 2 && a.shape[0] == a.shape[1] && len(a.items) > 1 {
			c.fail(e.Span, "a power of a square matrix could mean two things: write .^ for each entry, or A * A and inv(A)")
		}
	case ">", ">=":
		a, b = b, a
	}
	return c.elementwise(binaryOps[e.Text], e, a, b)
}

// truth is 1 where v is not 0.
func (c *checker) truth(v value) value {
	return v.with(expr.Map(v.items, func(e expr.Expr) expr.Expr {
		if c.g.Bounds(e).Within(expr.Wholes(0, 1)) {
			return e
		}
		return c.g.Binary(expr.NotEqual, e, expr.Zero)
	}))
}

// choose selects entry by entry. Under a constant condition, only the branch taken is read.
func (c *checker) choose(e *syntax.Expr, condition value, yes, no func() value) value {
	if condition.shape == nil && condition.items[0].IsConst() {
		if condition.items[0] == expr.Zero {
			return no()
		}
		return yes()
	}
	a, b := yes(), no()
	v := c.build(c.broadcast(e, a, b, condition), e.Span, func(i int) expr.Expr {
		return c.g.Select(condition.at(i), a.at(i), b.at(i))
	})
	if ra, rb := a.asTableRow(), b.asTableRow(); len(condition.items) == 1 && ra != nil && rb != nil && len(a.items) == len(b.items) {
		c.spend(len(ra.rows)+len(rb.rows), e.Span)
		shifted := c.g.Add(rb.index, expr.Const(float64(len(ra.rows))))
		v.row = &tableRow{slices.Concat(ra.rows, rb.rows), c.g.Select(condition.items[0], ra.index, shifted)}
	}
	return v
}

// asTableRow views a constant vector as the only row of a table.
func (v value) asTableRow() *tableRow {
	if v.row == nil && len(v.shape) == 1 && v.floats() != nil {
		return &tableRow{[][]expr.Expr{v.items}, expr.One}
	}
	return v.row
}

// multiply is scaling or the matrix product. A vector is a row on the left of a matrix, and a column on its right.
func (c *checker) multiply(e *syntax.Expr, a, b value) value {
	left, shape := a, Shape{}
	switch {
	case len(a.shape) == 2, len(a.shape) == 1 && len(b.shape) == 2 && b.shape[0] == 1 && len(a.items) > 1:
		shape = Shape{a.shape[0]}
	case len(a.shape) == 1:
		left.shape = Shape{1, len(a.items)}
	}
	switch {
	case a.shape != nil && b.shape != nil && len(a.shape)+len(b.shape) > 2 && left.columns() == b.shape[0]:
		return value{shape: append(shape, b.shape[1:]...), items: c.product(left, b, e.Span)}
	case len(a.items) == 1 || len(b.items) == 1:
		return c.elementwise(expr.Mul, e, a, b)
	case len(a.shape) == 1 && len(b.shape) == 1:
		c.fail(e.Span, "cannot multiply two vectors with *: write dot(a, b) for the inner product, a .* b entry by entry, or outer(a, b)")
	}
	c.fail(e.Span, "cannot multiply %s by %s: the columns of the first must match the rows of the second",
		a.shape.describe(), b.shape.describe())
	return value{}
}

// flopsPerExpression is how many operations on plain numbers take as long as lowering one expression.
const flopsPerExpression = 256

func (c *checker) product(a, b value, span syntax.Span) []expr.Expr {
	n, inner, m := len(a.items)/a.columns(), a.columns(), b.columns()
	c.allow(Shape{n, m}, span)
	if c.g.Reads(a.items...)|c.g.Reads(b.items...) == 0 {
		c.spend(n*inner*m/flopsPerExpression, span)
		return floatMatrix(dense.Product(a.floatRows(), b.floatRows())).items
	}
	rows, columns := a.rows(), dense.Transpose(b.rows())
	return c.build(Shape{n, m}, span, func(i int) expr.Expr { return c.dot(rows[i/m], columns[i%m], span) }).items
}

func (c *checker) dot(a, b []expr.Expr, span syntax.Span) expr.Expr {
	return c.g.Sum(c.build(Shape{len(a)}, span, func(i int) expr.Expr { return c.g.Mul(a[i], b[i]) }).items...)
}

func (c *checker) array(e *syntax.Expr, s scope) value {
	if first := e.Args[0]; first.Kind == syntax.For && len(e.Args) == 1 {
		return c.lower(first, s)
	}
	entries := make([]value, len(e.Args))
	for i, arg := range e.Args {
		entries[i] = c.lower(arg, s)
	}
	return c.stack(entries, func(i int) *syntax.Expr { return e.Args[i] })
}

// stack makes scalars a vector, and vectors the rows of a matrix.
func (c *checker) stack(entries []value, at func(i int) *syntax.Expr) value {
	first := entries[0]
	for i, v := range entries {
		switch {
		case len(v.shape) == 2:
			c.fail(at(i).Span, "got a matrix inside brackets, want a scalar or a row: arrays have at most two dimensions")
		case len(v.shape) != len(first.shape):
			c.fail(at(i).Span, "entry %d is %s, but entry 1 is %s", i+1, v.shape.describe(), first.shape.describe())
		case len(v.items) != len(first.items):
			c.fail(at(i).Span, "row %d has %d entries, but row 1 has %d", i+1, len(v.items), len(first.items))
		}
	}
	n := len(first.items)
	return c.build(append(Shape{len(entries)}, first.shape...), at(0).Span, func(i int) expr.Expr { return entries[i/n].items[i%n] })
}

// loop lowers the body of a for once for each entry of its vector.
func (c *checker) loop(e *syntax.Expr, s scope) []value {
	over := c.lower(e.Args[1], s)
	if len(over.shape) != 1 {
		c.fail(e.Args[1].Span, "got %s after in, want a vector or a range such as 1..n", over.shape.describe())
	}
	c.foresee(len(over.items)*4, e.Span)
	terms := make([]value, len(over.items))
	for i := range terms {
		before := c.work
		terms[i] = c.lower(e.Args[0], s.with(e.Text, value{items: over.items[i : i+1], origin: over.origin}))
		if i == 1 { // the first term may have paid for tables that the rest share
			c.foresee((c.work-before)*len(terms)/2, e.Span)
		}
	}
	return terms
}
