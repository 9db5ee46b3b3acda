package expr

import (
	"fmt"
	"math"
)

// Program evaluates some expressions again and again. It serves one goroutine.
type Program struct {
	slots   []float64 // the inputs come first
	inputs  int
	code    []instruction
	lists   [][]int32
	outputs []int32
	apply   func(op Op, a, b float64) float64
}

type instruction struct {
	op          Op
	quick       bool
	to, a, b, c int32
}

// Compile prepares the outputs for evaluation. The inputs must include every leaf that the outputs read.
func (g *Graph) Compile(inputs, outputs []Expr) *Program {
	order := g.Order(outputs...)
	p := &Program{inputs: len(inputs), apply: Apply}
	p.slots, p.code = make([]float64, len(inputs), len(inputs)+2*len(order)), make([]instruction, 0, len(order))
	slots := make(map[Expr]int32, len(inputs)+len(order))
	for i, e := range inputs {
		slots[e] = int32(i)
	}
	fresh := func(e Expr) int32 {
		p.slots = append(p.slots, e.Value())
		return int32(len(p.slots) - 1)
	}
	slot := func(e Expr) int32 {
		if e.IsConst() {
			return fresh(e)
		}
		return slots[e]
	}
	slotsOf := func(list []Expr) []int32 {
		out := make([]int32, len(list))
		for i, e := range list {
			out[i] = slot(e)
		}
		return out
	}
	lists := map[int]int32{}
	for _, e := range order {
		if _, given := slots[e]; given {
			continue
		}
		n := g.Node(e)
		if n.Op.IsLeaf() {
			panic(fmt.Sprintf("expr: %s is not among the inputs", g.String(e)))
		}
		in := instruction{op: n.Op, a: slot(n.A)}
		switch {
		case n.Op == Pick:
			if _, ok := lists[n.Index]; !ok {
				lists[n.Index] = int32(len(p.lists))
				p.lists = append(p.lists, slotsOf(g.lists[n.Index].items))
			}
			in.b = lists[n.Index]
		case n.Op.Arity() == 2:
			in.b = slot(n.B)
		case n.Op.Arity() == 3:
			in.b, in.c = slot(n.B), slot(n.C)
		}
		in.to = fresh(e)
		slots[e] = in.to
		p.code = append(p.code, in)
	}
	p.outputs = slotsOf(outputs)
	return p
}

// Native makes the program use package math, which is quicker. It is for results that feed no simulated path.
func (p *Program) Native() *Program {
	p.apply = native
	return p
}

// Len is the number of operations in one evaluation.
func (p *Program) Len() int { return len(p.code) }

// Eval computes the outputs into out, which it allocates if nil, and returns it.
func (p *Program) Eval(in, out []float64) []float64 {
	s := p.slots
	copy(s[:p.inputs], in)
	for _, c := range p.code {
		switch a := s[c.a]; c.op {
		case Add:
			s[c.to] = a + s[c.b]
		case Sub:
			s[c.to] = a - s[c.b]
		case Mul:
			s[c.to] = a * s[c.b]
		case Guard:
			s[c.to] = a
		case Select:
			if a != 0 {
				s[c.to] = s[c.b]
			} else {
				s[c.to] = s[c.c]
			}
		case Pick:
			s[c.to] = math.NaN()
			if i, ok := position(a, len(p.lists[c.b])); ok {
				s[c.to] = s[p.lists[c.b][i]]
			}
		default:
			if c.quick {
				s[c.to] = Quick(c.op, a, s[c.b])
			} else {
				s[c.to] = p.apply(c.op, a, s[c.b])
			}
		}
	}
	if out == nil {
		out = make([]float64, len(p.outputs))
	}
	for i, slot := range p.outputs {
		out[i] = s[slot]
	}
	return out
}
