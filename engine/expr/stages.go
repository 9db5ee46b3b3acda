package expr

import "slices"

// Inputs returns the program's inputs, to be set in place before a stage runs.
func (p *Program) Inputs() []float64 { return p.slots[:p.inputs] }

// Outputs copies the outputs from the given one on into out, as the stages have left them.
func (p *Program) Outputs(first int, out []float64) {
	for i, slot := range p.outputs[first : first+len(out)] {
		out[i] = p.slots[slot]
	}
}

// Output is one output, as the stages have left it.
func (p *Program) Output(i int) float64 { return p.slots[p.outputs[i]] }

// Quicken makes every operation that depends on one of the given inputs use Quick. The others keep the kernels' bits,
// on which a tie such as floor(log(i)/log(2)) can turn.
func (p *Program) Quicken(inputs []int) {
	quick := make([]bool, len(p.slots))
	for _, c := range p.Stages(inputs)[0].code {
		quick[c.to] = true
	}
	for i, c := range p.code {
		p.code[i].quick = quick[c.to]
	}
}

// Elementary counts the program's calls of elementary functions.
func (p *Program) Elementary() int {
	count := 0
	for _, c := range p.code {
		if c.op >= Exp && c.op <= Softplus || c.op == Pow {
			count++
		}
	}
	return count
}

// Run performs a stage.
func (p *Program) Run() { p.Eval(nil, []float64{}) }

// Stages splits the program for nested loops. Stage i holds the operations that read an input of groups[i], by its
// position, and none of a later group. The stages share the program's memory.
func (p *Program) Stages(groups ...[]int) []*Program {
	stages := make([]*Program, len(groups))
	depth := make([]int32, len(p.slots))
	for i, group := range groups {
		stages[i] = &Program{slots: p.slots, lists: p.lists, apply: p.apply}
		for _, input := range group {
			depth[input] = int32(i + 1)
		}
	}
	listDepth := map[int32]int32{}
	for _, c := range p.code {
		d := depth[c.a]
		switch {
		case c.op == Pick:
			deepest, known := listDepth[c.b]
			if !known {
				for _, item := range p.lists[c.b] {
					deepest = max(deepest, depth[item])
				}
				listDepth[c.b] = deepest
			}
			d = max(d, deepest)
		case c.op.Arity() == 2:
			d = max(d, depth[c.b])
		case c.op.Arity() == 3:
			d = max(d, depth[c.b], depth[c.c])
		}
		if depth[c.to] = d; d > 0 {
			stages[d-1].code = append(stages[d-1].code, c)
		}
	}
	return stages
}

// Behind returns the operations of one of the program's stages that the given outputs need.
func (p *Program) Behind(stage *Program, outputs []int) *Program {
	needed := make([]bool, len(p.slots))
	for _, output := range outputs {
		needed[p.outputs[output]] = true
	}
	out := &Program{slots: p.slots, lists: p.lists, apply: p.apply}
	for _, c := range slices.Backward(stage.code) {
		if needed[c.to] {
			out.code = append(out.code, c)
			p.operands(c, func(slot int32) { needed[slot] = true })
		}
	}
	slices.Reverse(out.code)
	return out
}

// operands calls visit with each slot that an operation reads, in order.
func (p *Program) operands(c instruction, visit func(slot int32)) {
	for _, slot := range []int32{c.a, c.b, c.c}[:c.op.Arity()] {
		visit(slot)
	}
	if c.op == Pick {
		for _, slot := range p.lists[c.b] {
			visit(slot)
		}
	}
}
