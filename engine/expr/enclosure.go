package expr

import (
	"math"

	"monro/engine/dense"
)

// Enclosure bounds some outputs of a program while some of its inputs range over a box.
//
// Real finds the ranges on a real box, and with them the branch that each kink, jump and choice takes there. Complex
// then encloses the analytic continuation of those branches, and of both where the box holds both.
type Enclosure struct {
	program *Program
	code    []instruction // on its own slots, of which the inputs come first
	lists   [][]int32
	fixed   [][2]int32 // the slots that hold a value of the program, with the program's slot
	outputs []int32
	reads   []uint8
	ranges  []Range
	real    []Rectangle
	complex []Rectangle
}

// Range describes an output on a real box. Its masks have a bit for each of the first eight inputs.
type Range struct {
	Rectangle
	Broken bool  // a kink or jump on the way to it may lie inside the box
	Poles  uint8 // the inputs behind any value on the way to it that has no finite bound
}

// Enclose prepares an enclosure of the given outputs over the given inputs, both by position.
func (p *Program) Enclose(inputs, outputs []int) *Enclosure {
	e, own := &Enclosure{program: p}, map[int32]int32{}
	add := func(slot int32, reads uint8) int32 {
		own[slot], e.reads = int32(len(e.reads)), append(e.reads, reads)
		return own[slot]
	}
	operand := func(slot int32) int32 {
		if _, ok := own[slot]; !ok {
			e.fixed = append(e.fixed, [2]int32{add(slot, 0), slot})
		}
		return own[slot]
	}
	for i, input := range inputs {
		add(int32(input), 1<<i)
	}
	for _, c := range p.Behind(p.Stages(inputs)[0], outputs).code {
		var slots []int32
		var reads uint8
		p.operands(c, func(slot int32) {
			slots = append(slots, operand(slot))
			reads |= e.reads[own[slot]]
		})
		in := instruction{op: c.op, to: add(c.to, reads), a: slots[0], b: slots[min(1, len(slots)-1)], c: slots[len(slots)-1]}
		if c.op == Pick {
			in.b, in.c, e.lists = in.a, int32(len(e.lists)), append(e.lists, slots[1:])
		}
		e.code = append(e.code, in)
	}
	for _, output := range outputs {
		e.outputs = append(e.outputs, operand(p.outputs[output]))
	}
	e.ranges, e.real, e.complex = make([]Range, len(own)), make([]Rectangle, len(own)), make([]Rectangle, len(own))
	return e
}

// Len is the number of operations in one pass.
func (e *Enclosure) Len() int { return len(e.code) }

// Load takes all that does not depend on the enclosure's inputs from the program, as its stages have left it.
func (e *Enclosure) Load() {
	for _, slots := range e.fixed {
		v := e.program.slots[slots[1]]
		e.real[slots[0]], e.complex[slots[0]] = Rectangle{Lo: v, Hi: v}, Rectangle{Lo: v, Hi: v}
	}
}

// Real encloses the outputs on a real box.
func (e *Enclosure) Real(box []Rectangle) {
	copy(e.real, box)
	for _, c := range e.code {
		var r Range
		out := e.apply(c, e.real, &r)
		if r.Poles == 0 && !dense.Finite(out.Hi-out.Lo) {
			r.Poles = e.reads[c.to]
		}
		if out.Point() {
			r = Range{}
		}
		e.real[c.to], e.ranges[c.to] = out, r
	}
}

// Range is an output, by its place among those enclosed, after Real.
func (e *Enclosure) Range(output int) Range {
	r := e.ranges[e.outputs[output]]
	r.Rectangle = e.real[e.outputs[output]]
	return r
}

// Complex encloses the outputs on rectangles about the box of the last call of Real. Only the first eight inputs
// may differ from it.
func (e *Enclosure) Complex(box []Rectangle) {
	copy(e.complex, box)
	var ignored Range
	var widened uint8
	for i, r := range box {
		if r != e.real[i] {
			widened |= 1 << i
		}
	}
	for _, c := range e.code {
		if e.complex[c.to] = e.real[c.to]; e.reads[c.to]&widened != 0 && !e.real[c.to].Point() {
			e.complex[c.to] = e.apply(c, e.complex, &ignored)
		}
	}
}

// Continued is an output after Complex.
func (e *Enclosure) Continued(output int) Rectangle { return e.complex[e.outputs[output]] }

// apply encloses one operation, and adds to r what is known of the operands that it uses.
func (e *Enclosure) apply(c instruction, values []Rectangle, r *Range) Rectangle {
	use := func(slot int32) Rectangle {
		r.Broken, r.Poles = r.Broken || e.ranges[slot].Broken, r.Poles|e.ranges[slot].Poles
		return values[slot]
	}
	switch c.op {
	case Guard:
		return use(c.a)
	case Neg:
		return use(c.a).neg()
	case Add:
		return use(c.a).add(use(c.b))
	case Sub:
		return use(c.a).add(use(c.b).neg())
	case Mul, Times:
		if c.a == c.b {
			return use(c.a).square()
		}
		return use(c.a).mul(use(c.b))
	case Div:
		return use(c.a).mul(use(c.b).reciprocal())
	case Pow:
		return use(c.a).pow(use(c.b))
	case Abs, Min, Max:
		return e.kink(c, use, r, &values[0] == &e.real[0])
	case Select, Pick:
		return e.choice(c, use)
	case Sign, Floor, Ceil, Less, LessEq, Equal, NotEqual:
		out := jump(c.op, e.real[c.a], e.real[c.b], !e.ranges[c.a].Broken && !e.ranges[c.b].Broken)
		if !out.Point() {
			use(c.a)
			use(c.b)
			r.Broken = true
		}
		return out
	}
	return use(c.a).elementary(c.op)
}

// kink encloses a function that is the larger or the smaller of two others.
func (e *Enclosure) kink(c instruction, use func(int32) Rectangle, r *Range, isReal bool) Rectangle {
	a, b := e.real[c.a], e.real[c.b]
	second := func() Rectangle { return use(c.b) }
	if c.op == Abs {
		b, second = a.neg(), func() Rectangle { return use(c.a).neg() }
	}
	above, below := a.Lo >= b.Hi, a.Hi <= b.Lo
	switch {
	case (above || below) && above == (c.op != Min):
		return use(c.a)
	case above || below:
		return second()
	}
	r.Broken = true
	switch both := use(c.a).hull(second()); {
	case !isReal:
		return both
	case c.op == Abs:
		return Rectangle{Hi: both.Hi}
	}
	return Rectangle{Lo: Apply(c.op, a.Lo, b.Lo), Hi: Apply(c.op, a.Hi, b.Hi)}
}

// choice is the hull of the branches that may be taken.
func (e *Enclosure) choice(c instruction, use func(int32) Rectangle) Rectangle {
	index := e.real[c.a]
	use(c.a)
	switch {
	case c.op == Select && index.Least() > 0:
		return use(c.b)
	case c.op == Select && index.Point():
		return use(c.c)
	case c.op == Select:
		return use(c.b).hull(use(c.c))
	}
	list := e.lists[c.c]
	first, last := max(math.Ceil(index.Lo), 1), min(index.Hi, float64(len(list)))
	if !(first <= last) {
		return unknown
	}
	out := use(list[int(first)-1])
	for _, item := range list[int(first):int(last)] {
		out = out.hull(use(item))
	}
	return out
}

// jump encloses a function that is constant in pieces. Where its operands are smooth, they spend no time on the end of
// their range, and a jump there is left out.
func jump(op Op, a, b Rectangle, smooth bool) Rectangle {
	if op >= Less {
		a = a.add(b.neg())
	}
	if smooth && a.Lo < a.Hi {
		a.Lo, a.Hi = math.Nextafter(a.Lo, a.Hi), math.Nextafter(a.Hi, a.Lo)
		a.Lo = min(a.Lo, a.Hi)
	}
	switch v := Apply(op, a.Lo, 0); {
	case op < Less:
		return a.rising(op)
	case a.Least() > 0 || a.Point() || op == Less && a.Lo == 0 || op == LessEq && a.Hi == 0:
		return Rectangle{Lo: v, Hi: v}
	}
	return Rectangle{Hi: 1}
}
