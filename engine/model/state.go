package model

import (
	"fmt"
	"slices"

	"monro/engine/expr"
	"monro/engine/syntax"
)

// dynamic lists what an update may read.
var dynamic = []expr.Op{expr.K, expr.Step, expr.State, expr.Chain, expr.Draw}

const onlyObserved = "limit and manifold are for observables only"

func (c *checker) state(s *syntax.Statement) {
	if s.Op == "~" {
		c.addState(s, c.draw(s, true), nil)
		return
	}
	start := c.startValue(s.Value)
	if shape := c.declaredShape(s); shape != nil {
		start = c.fit(start, shape, s.Value, "as the start of "+s.Name)
	}
	if i := slices.IndexFunc(start.items, isBadConstant); i >= 0 {
		c.fail(s.Value.Span, "%s starts at %v, want a finite number", start.shape.entryName(s.Name, i), start.items[i].Value())
	}
	c.addState(s, start, nil)
}

// startValue evaluates an expression at k = 0.
func (c *checker) startValue(e *syntax.Expr) value {
	v := c.evaluate(e)
	c.restrict(v, e, "a start reads constants and earlier starts; for a random one write state x ~ normal(0, 1)",
		expr.K, expr.Step, expr.State, expr.Chain)
	return c.atStart(v)
}

// atStart replaces all that varies by its value at k = 0.
func (c *checker) atStart(v value) value {
	return v.with(c.g.Rewrite(c.Scheduled(v.items...), expr.KindsOf(expr.K, expr.State, expr.Chain), func(_ expr.Expr, n expr.Node) expr.Expr {
		switch n.Op {
		case expr.K:
			return expr.Zero
		case expr.Chain:
			return c.Chains[n.Index].Start
		case expr.State:
			s := &c.States[c.StateOf(n.Index)]
			return s.Start[n.Index-s.Offset]
		}
		return c.g.Build(n)
	}))
}

// Next is the value of a coordinate at step k+1.
func (m *Model) Next(coordinate int) expr.Expr {
	s := &m.States[m.StateOf(coordinate)]
	return s.Next[coordinate-s.Offset]
}

// Updates lists each of some coordinates, followed by its next value.
func (m *Model) Updates(coordinates []int) []expr.Expr {
	var list []expr.Expr
	for _, c := range coordinates {
		list = append(list, m.Graph.Leaf(expr.State, c), m.Next(c))
	}
	return list
}

// Start is the value of a coordinate at step 0.
func (m *Model) Start(coordinate int) expr.Expr {
	s := &m.States[m.StateOf(coordinate)]
	return s.Start[coordinate-s.Offset]
}

// StateOf returns the index in States of the state that a coordinate belongs to.
func (m *Model) StateOf(coordinate int) int {
	i, first := slices.BinarySearchFunc(m.States, coordinate, func(s State, at int) int { return s.Offset - at })
	if first {
		return i
	}
	return i - 1
}

// CoordinateNames names each coordinate of each state as the language would: x, θ[2], Q[1, 3].
func (m *Model) CoordinateNames() []string {
	var names []string
	for _, s := range m.States {
		for i := range s.Leaves {
			switch len(s.Shape) {
			case 0:
				names = append(names, s.Name)
			case 1:
				names = append(names, fmt.Sprintf("%s[%d]", s.Name, i+1))
			default:
				names = append(names, fmt.Sprintf("%s[%d, %d]", s.Name, i/s.Shape[1]+1, i%s.Shape[1]+1))
			}
		}
	}
	return names
}

// declaredShape is the shape in brackets after a name, or nil.
func (c *checker) declaredShape(s *syntax.Statement) Shape {
	if len(s.Index) > 2 {
		c.fail(s.Index[2].Span, "got %d sizes, want 1 for a vector or 2 for a matrix", len(s.Index))
	}
	var shape Shape
	for _, e := range s.Index {
		shape = append(shape, c.size(c.evaluate(e), e))
	}
	return shape
}

func (c *checker) addState(s *syntax.Statement, start value, average *Average) {
	state := State{Name: s.Name, Span: s.Ident.Span, Shape: start.shape, Offset: c.Dimension(), Start: start.items, Average: average}
	if total := state.Offset + len(start.items); total > MaxCoordinates {
		c.fail(s.Ident.Span, "the states have %d coordinates, and the limit is %d", total, MaxCoordinates)
	}
	for i := range start.items {
		state.Leaves = append(state.Leaves, c.g.Leaf(expr.State, state.Offset+i))
	}
	c.define(s, len(c.States), start.with(state.Leaves))
	c.States = append(c.States, state)
}

func (c *checker) average(s *syntax.Statement) {
	v := c.evaluate(s.Value)
	c.restrict(v, s.Value, "an average is of states and chains; to average a draw, keep it in a state",
		expr.K, expr.Step, expr.State, expr.Chain)
	average := &Average{Of: v.items}
	if s.From != nil {
		average.From = c.whole(c.withStepValues(c.evaluate(s.From)), s.From, "the step after from", 0, maxWhole)
	}
	c.addState(s, c.atStart(v), average)
}

// nextOfState returns a state's value at k+1, for a use at the given span.
func (c *checker) nextOfState(i int, use syntax.Span) []expr.Expr {
	s, g := &c.States[i], c.g
	if s.Next != nil {
		return s.Next
	}
	if s.Average == nil {
		advice := [...]string{"", "; a prime does not transpose, and an inner product is dot(" + s.Name + ", " + s.Name + ")",
			"; to transpose, write transpose(" + s.Name + ")"}[len(s.Shape)]
		c.fail(use, "%s' is used before the update of %[1]s: move that update up, or write %[1]s for the value at step k%s", s.Name, advice)
	}
	k := g.Leaf(expr.K, 0)
	count := g.Add(k, expr.Const(1-s.Average.From))
	for j, next := range c.advance(s.Average.Of, use) {
		mean := g.Add(s.Leaves[j], g.Div(g.Sub(next, s.Leaves[j]), count))
		if s.Average.From > 0 {
			mean = g.Select(g.Binary(expr.LessEq, k, expr.Const(s.Average.From)), next, mean)
		}
		s.Next = append(s.Next, mean)
	}
	return s.Next
}

// advance turns values at step k into values at step k+1.
func (c *checker) advance(items []expr.Expr, use syntax.Span) []expr.Expr {
	return c.g.Rewrite(items, expr.KindsOf(dynamic...), func(e expr.Expr, n expr.Node) expr.Expr {
		switch {
		case n.Op == expr.K:
			return c.g.Add(e, expr.One)
		case n.Op == expr.Step && !c.Steps[n.Index].Schedule.IsConst():
			return c.advance([]expr.Expr{c.Steps[n.Index].Schedule}, use)[0]
		case n.Op == expr.Chain:
			return c.nextOfChain(n.Index, use)
		case n.Op == expr.State:
			i := c.StateOf(n.Index)
			return c.nextOfState(i, use)[n.Index-c.States[i].Offset]
		case n.Op == expr.Draw:
			c.fail(use, "%s is drawn afresh at each step, so it takes no prime or k+1: its bare name is the draw for the step from k to k + 1", c.Draws[n.Index].Name)
		}
		return c.g.Build(n)
	})
}

func (c *checker) update(s *syntax.Statement) {
	target := c.globals[s.Name]
	switch {
	case target == nil:
		base, _ := syntax.CutCounter(s.Name)
		advice, _ := c.adviseOn(s.Name, s.Span, c.everything(), ": put state "+base+" = … above its update")
		c.fail(s.Ident.Span, "%s is not defined%s", s.Name, advice)
	case target.statement.Keyword != "state":
		c.fail(s.Ident.Span, "%s is defined with %s on line %d, and only a state has an update",
			s.Name, target.statement.Keyword, c.line(target.statement.Span))
	}
	c.once(s, s.Ident.Span, "the update of "+s.Name)
	old := target.value
	var indices []value
	if s.Index != nil {
		indices = c.entryIndices(old, s)
		old = c.pick(old, indices, s.Span)
	}
	v := c.evaluate(s.Value)
	c.restrict(v, s.Value, onlyObserved, dynamic...)
	if !v.shape.fits(old.shape) && (s.Op == "=" || len(v.items) > 1) {
		c.fail(s.Value.Span, "got %s, want %s to update %s", v.shape.describe(), old.shape.describe(), s.Name)
	}
	if s.Op != "=" {
		v = c.elementwise(binaryOps[s.Op[:1]], s.Value, old, v)
	}
	if i := slices.IndexFunc(v.items, isBadConstant); i >= 0 {
		c.fail(s.Value.Span, "the update of %s is always %v", s.Name, v.items[i].Value())
	}
	state := &c.States[target.index]
	state.Next = v.items
	if indices != nil {
		c.patch(state, indices, v.items)
	}
}

// entryIndices reads the indices on the left of an update: one entry, or one row of a matrix.
func (c *checker) entryIndices(v value, s *syntax.Statement) []value {
	written := s.Index
	if len(written) == 2 && written[1].Kind == syntax.All {
		written = written[:1]
	}
	for _, e := range written {
		c.resolve(e, c.everything())
	}
	indices := c.indices(v, s.Name, written, c.everything())
	for i, e := range written {
		c.scalar(indices[i], e, "here: an update changes one entry or one row")
		c.restrict(indices[i], e, onlyObserved, dynamic...)
	}
	return indices
}

// patch gives a state new values in one entry or row.
func (c *checker) patch(s *State, indices []value, values []expr.Expr) {
	index := indices[0].items[0]
	if len(indices) == 2 && len(values) == 1 {
		index = c.flatIndex(index, indices[1].items[0], s.Shape[1])
	}
	s.Next = make([]expr.Expr, len(s.Leaves))
	for j, leaf := range s.Leaves {
		chosen := c.g.Binary(expr.Equal, index, expr.Const(float64(j/len(values)+1)))
		s.Next[j] = c.g.Select(chosen, values[j%len(values)], leaf)
	}
	if !index.IsConst() {
		s.Patch = &Patch{index, values}
	}
}
