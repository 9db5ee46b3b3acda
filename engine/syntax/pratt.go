package syntax

import (
	"slices"
	"strconv"
	"strings"

	"monro/engine/stack"
)

// node makes an expression that ends with the last token taken.
func (p *parser) node(kind Kind, from Span, text string, args ...*Expr) *Expr {
	e := &Expr{Kind: kind, Span: from.To(p.before.span), Text: text, Args: args}
	for _, arg := range args {
		e.depth = max(e.depth, arg.depth+1)
	}
	if e.depth > MaxDepth {
		fail(p.before.span, "the expression passes the limit of %d operations in a row: split it with let, or use sum", MaxDepth)
	}
	return e
}

// expr = ( "not" | "-" | "+" ) expr | expr operator expr | postfix .
// It takes the operators that bind at least as tightly as level.
func (p *parser) expr(level int) *Expr {
	stack.Guard()
	if p.depth++; p.depth > MaxNesting {
		fail(p.before.span, "the expression passes the limit of %d levels of nesting: split it with let", MaxNesting)
	}
	from := p.token.span
	var left *Expr
	switch {
	case p.skip("not"):
		left = p.node(Unary, from, "not", p.expr(notLevel))
	case p.skip("-"):
		left = p.node(Unary, from, "-", p.expr(signLevel))
	case p.skip("+"):
		left = p.expr(signLevel)
	default:
		left = p.postfix()
	}
	for last := loosest; p.token.kind == symbolToken && binaryLevels[p.token.text] >= max(level, orLevel); {
		p.refuseAmbiguous(last)
		op := p.take().text
		_, right := operandLevels(op)
		left, last = p.node(Binary, from, op, left, p.expr(right)), binaryLevels[op]
	}
	if level == loosest && p.isWord("if") {
		left = p.conditional(left, from)
	}
	if level < atomLevel {
		p.refuseAdjacent(left)
	}
	p.depth--
	return left
}

func (p *parser) isWord(word string) bool { return p.token.kind == nameToken && p.token.text == word }

// conditional = expr "if" expr "else" expr . It means if(condition, a, b).
func (p *parser) conditional(yes *Expr, from Span) *Expr {
	p.take()
	condition := p.expr(orLevel)
	if !p.isWord("else") {
		p.expected("else, as in a if condition else b")
	}
	p.take()
	return p.node(Call, from, "if", condition, yes, p.expr(loosest))
}

// refuseAmbiguous looks at the next operator, which follows one of the given level.
func (p *parser) refuseAmbiguous(last int) {
	op := p.token
	switch level := binaryLevels[op.text]; {
	case level == compareLevel && last == compareLevel:
		fail(op.span, "got two comparisons in a row: write a < b and b < c")
	case level == sumLevel && p.inArray && p.before.span.End < op.span.Start && !isBlank(p.peek()) && !isBreak(p.peek()):
		p.fail(op.span, "this %s could start a new entry or join two terms: put a comma before it, or a space after it", op.text)
	}
}

// refuseAdjacent refuses 2x and (a)(b).
func (p *parser) refuseAdjacent(left *Expr) {
	if p.token.kind != nameToken && p.token.kind != numberToken && !p.is("(") || p.isWord("if") || p.isWord("else") {
		return
	}
	first, second := Excerpt(p.text[left.Span.Start:left.Span.End]), Excerpt(p.token.text)
	if p.is("(") {
		second = "(…)"
	}
	span := left.Span.To(p.token.span)
	before := strings.TrimRight(p.text[:left.Span.Start], " -")
	base, isExponent := strings.CutSuffix(before, "^")
	name := base[len(strings.TrimRight(base, "abcdefghijklmnopqrstuvwxyz")):]
	switch {
	case isExponent && slices.Contains(functions, name):
		p.fail(span, "got a power of the name %s: the power goes after the argument, as in %[1]s(x)^%s", name, first)
	case left.Kind == Name && slices.Contains(functions, first):
		p.fail(span, "got %s and then %s: a function's argument goes in brackets, as in %[1]s(%[2]s)", first, second)
	case first == "lambda" && p.peek() == ':':
		p.fail(span, "got lambda %s:, want a line let f(%[1]s) = … to define a function", second)
	case left.Kind == Number && p.token.kind == numberToken && len(second) == len("000") && !p.inArray:
		p.fail(span, "got %s and then %s: write a large number without spaces, or as %[1]s_%[2]s", first, second)
	case p.inArray:
		p.fail(span, "got %s and then %s: separate entries with commas and rows with semicolons, or write %[1]s * %[2]s", first, second)
	case strings.ContainsAny(p.text[p.before.span.End:p.token.span.Start], "\r\n"):
		p.expected("an operator, a comma or a closing bracket")
	case isExponent || strings.HasSuffix(before, "/"):
		p.fail(span, "got %s and then %s, with no operator between: write %[3]s(%[1]s * %[2]s) if the %[3]s applies to both, "+
			"or %[3]s%[1]s * %[2]s if to %[1]s alone", first, second, before[len(before)-1:])
	}
	p.fail(span, "got %s and then %s, with no operator between: write %[1]s * %[2]s", first, second)
}

// postfix = atom { indices | ".T" } .
func (p *parser) postfix() *Expr {
	from := p.token.span
	e := p.atom()
	for {
		switch {
		case p.is("[") && p.inArray && p.before.span.End < p.token.span.Start && e.Kind == Array:
			p.expected("a comma between rows")
		case p.skip("["):
			e = p.node(Index, from, "", append([]*Expr{e}, p.indices()...)...)
		case p.skip(transposeSign):
			e = p.node(Call, from, "transpose", e)
		case p.is("'"):
			p.fail(p.token.span, "a prime goes right after a name, once, as in x'[1]; to transpose, write transpose(A)")
		default:
			return e
		}
	}
}

// atom = number | text | name [ "'" | "(" arguments ")" ] | "(" expr ")" | array .
func (p *parser) atom() *Expr {
	t := p.token
	switch {
	case t.kind == numberToken:
		p.take()
		e := p.node(Number, t.span, t.text)
		var err error
		if e.Value, err = strconv.ParseFloat(t.text, 64); err != nil {
			fail(t.span, "%s is too large: numbers reach about 1.8e308", Excerpt(t.text))
		}
		return e
	case t.kind == stringToken:
		p.take()
		return p.node(Quoted, t.span, t.text)
	case t.kind == nameToken:
		p.take()
		if p.skip("'") {
			return p.node(Prime, t.span, t.text)
		}
		if p.skip("(") {
			return p.node(Call, t.span, t.text, p.list(")", p.element)...)
		}
		return p.node(Name, t.span, t.text)
	case p.skip("("):
		defer p.enter(false)()
		e := p.expr(loosest)
		if p.is(",") {
			p.expected("): a vector is written in square brackets")
		}
		p.need(")")
		e.Span = t.span.To(p.before.span)
		return e
	case p.skip("["):
		return p.array(t.span)
	}
	if p.is("/") && p.before.text == "/" {
		p.expected("a number: a comment starts with #, and floor(a / b) is a whole quotient")
	}
	p.expected("a number, a name or an opening bracket")
	return nil
}

// enter notes which kind of bracket has opened, and returns the function that notes its end.
func (p *parser) enter(array bool) func() {
	outer := p.inArray
	p.inArray = array
	return func() { p.inArray = outer }
}

// list = [ item { "," item } [ "," ] ] closer .
func (p *parser) list(closer string, item func() *Expr) (items []*Expr) {
	defer p.enter(false)()
	for !p.skip(closer) {
		items = append(items, item())
		if !p.skip(",") && !p.is(closer) {
			if p.is(":") {
				p.expected("a comma or " + closer + ": a range is written 1..n, counts from 1 and has both its ends")
			}
			if p.is("=") {
				p.expected("a comma or " + closer + ": compare with ==, and give arguments without names")
			}
			p.expected("a comma or " + closer)
		}
	}
	return items
}

// indices = "[" ( expr | ":" ) { "," ( expr | ":" ) } "]" . The opening bracket has been taken.
func (p *parser) indices() []*Expr {
	if p.is("]") {
		p.expected("an index")
	}
	return p.list("]", func() *Expr {
		if p.skip(":") {
			return p.node(All, p.before.span, "")
		}
		return p.expr(loosest)
	})
}

// element = expr [ "for" name "in" expr ] | text "in" expr .
func (p *parser) element() *Expr {
	e := p.expr(loosest)
	if e.Kind == Quoted && p.skip("in") {
		return p.node(Binary, e.Span, "in", e, p.expr(loosest))
	}
	if !p.skip("for") {
		return e
	}
	name := p.ident()
	p.need("in")
	over := p.expr(loosest)
	if p.is(":") {
		p.expected("two dots, as in 1..n")
	}
	return p.node(For, e.Span, name.Name, e, over)
}

// array = "[" row { ";" row } [ ";" ] "]" . row = element { "," element } [ "," ] .
func (p *parser) array(from Span) *Expr {
	defer p.enter(true)()
	var rows, row []*Expr
	endRow := func() {
		e := p.node(Array, row[0].Span, "", row...)
		e.Span.End = row[len(row)-1].Span.End
		rows, row = append(rows, e), nil
	}
	for len(rows)+len(row) == 0 || !p.skip("]") {
		row = append(row, p.element())
		comma := p.skip(",")
		if p.skip(";") {
			endRow()
		} else if !comma && !p.is("]") {
			p.expected("a comma, a semicolon or ]")
		}
	}
	if rows == nil {
		return p.node(Array, from, "", row...)
	}
	if row != nil {
		endRow()
	}
	return p.node(Array, from, "", rows...)
}
