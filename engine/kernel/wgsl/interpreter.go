package wgsl

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	"monro/engine/kernel/tape"
)

// names holds the operations that interpreter.wgsl tells apart. Any other copies its operand.
var names = [...]string{
	tape.Const: "Const", tape.Arg: "Arg", tape.Shared: "Shared", tape.Lane: "Lane", tape.Load: "Load",
	tape.Add: "Add", tape.Sub: "Sub", tape.Mul: "Mul", tape.Div: "Div", tape.Lower: "Lower", tape.Higher: "Higher",
	tape.Neg: "Neg", tape.Abs: "Abs", tape.Sqrt: "Sqrt", tape.Floor: "Floor", tape.Ceil: "Ceil",
	tape.Less: "Less", tape.LessEq: "LessEq", tape.Equal: "Equal", tape.NotEqual: "NotEqual", tape.Add32: "Add32", tape.Mul32: "Mul32",
	tape.And: "And", tape.AndNot: "AndNot", tape.Or: "Or", tape.Xor: "Xor", tape.Select: "Select",
	tape.IntAdd: "IntAdd", tape.IntSub: "IntSub", tape.IntMul: "IntMul", tape.Left: "Left", tape.Right: "Right", tape.Halve: "Halve",
	tape.IntMin: "IntMin", tape.IntLess: "IntLess", tape.IntEqual: "IntEqual", tape.MulHigh: "MulHigh",
	tape.High: "High", tape.Join: "Join", tape.Double: "Double", tape.Single: "Single", tape.Widen: "Widen",
	tape.Field: "Field", tape.Gather: "Gather", tape.When: "When", tape.Rare: "Rare",
	tape.Store: "Store", tape.Scatter: "Scatter", tape.Output: "Output",
}

// Register 0 stays zero, and stands for an absent operand. The next takes unwanted results, and then come the slots of products.
const (
	scrap, firstSlot = 1, 2
	// The registers are counted up to a power of two, so that few shaders serve all tapes. Beyond privateRegisters, the
	// lanes of a dispatch share scratchBytes for them.
	fewestRegisters, privateRegisters, mostRegisters = 16, 512, 1 << 16
	scratchBytes                                     = 64 << 20
)

// Interpret prepares scheduled code to run in float64.
func (p *Paths) Interpret(code *tape.Code) *Routine {
	e := encode(code)
	if e.registers > mostRegisters {
		p.fail(fmt.Errorf("the model holds %d values at once, and the GPU's limit is %d, so use the CPU", e.registers, mostRegisters))
	}
	var declarations strings.Builder
	registers, most, scratch := max(1<<bits.Len(uint(e.registers-1)), fewestRegisters), p.Window, 0
	if registers <= privateRegisters {
		fmt.Fprintf(&declarations, "var<private> registers: array<Bits, %d>;\nfn index(r: u32, lane: u32) -> u32 { return r; }\n", registers)
	} else {
		most = min(p.Window, scratchBytes/8/registers)
		scratch = 8 * registers * most
		fmt.Fprintf(&declarations, "@group(0) @binding(6) var<storage, read_write> registers: array<Bits>;\n"+
			"fn index(r: u32, lane: u32) -> u32 { return r * %d + lane; }\n", most)
	}
	fmt.Fprintf(&declarations, "const SCRAP = %du;\n", scrap)
	for op, name := range names {
		if name != "" {
			fmt.Fprintf(&declarations, "const %s = %du;\n", name, op)
		}
	}
	program := appendWords(appendWords(nil, uint32(p.Words), uint32(len(e.code)/4), 0, 0), e.code...)
	const budget = 1 << 19
	return &Routine{
		paths: p, shader: p.compile(source(declarations.String(), "double", "interpreter"), appendWords(program, e.tables...), nil, scratch),
		cost: float64(len(e.code) / 4), budget: budget, least: budget, most: most,
		arguments: func(w Work) (own [4]uint32, inputs []byte) {
			for stream := range e.streams {
				inputs = append(inputs, w.Shared[8*tape.Span*stream:][:8*w.Steps]...)
			}
			return [4]uint32{uint32(w.Seed), uint32(w.Seed >> 32), uint32(w.FirstPath), uint32(w.FirstPath >> 32)}, inputs
		},
	}
}

// encoding is code for the interpreter. An instruction has four words: the operation, its width and its result's
// register; its operands' registers; and 64 bits of immediate.
type encoding struct {
	code, tables       []uint32
	registers, streams int
	free               []int
	placed             map[*uint32]uint64
}

func (e *encoding) emit(op tape.Op, wide bool, to, a, b int, imm uint64) {
	e.code = append(e.code, uint32(op)|bit(wide)<<8|uint32(to)<<16, uint32(a|b<<16), uint32(imm), uint32(imm>>32))
}

func (e *encoding) allocate() int {
	if n := len(e.free) - 1; n >= 0 {
		r := e.free[n]
		e.free = e.free[:n]
		return r
	}
	e.registers++
	return e.registers - 1
}

// place is where a column's halves start among the tables.
func (e *encoding) place(words []uint32) uint64 {
	if len(words) == 0 {
		return 0
	}
	if _, ok := e.placed[&words[0]]; !ok {
		e.placed[&words[0]], e.tables = uint64(len(e.tables)), append(e.tables, words...)
	}
	return e.placed[&words[0]]
}

func encode(code *tape.Code) *encoding {
	e := &encoding{registers: firstSlot + code.Slots(), placed: map[*uint32]uint64{}}
	lastUse, register := make([]int, len(code.Instrs)), make([]int, len(code.Instrs))
	for id, in := range code.Instrs {
		for _, arg := range in.Args {
			lastUse[arg] = id
		}
	}
	when := 0 // where the last When was put
	for id := 1; id < len(code.Instrs); id++ {
		in := code.Instrs[id]
		for _, arg := range in.Args {
			if lastUse[arg] == id && register[arg] > scrap {
				e.free, lastUse[arg] = append(e.free, register[arg]), 0
			}
		}
		if register[id] = scrap; lastUse[id] > 0 {
			register[id] = e.allocate()
		}
		to, a, b := register[id], register[in.Args[0]], register[in.Args[1]]
		switch in.Op {
		case tape.Shared:
			e.streams = max(e.streams, int(in.Imm)+1)
		case tape.Select:
			in.Imm = uint64(register[in.Args[2]])
		case tape.Field:
			column := code.Tables[code.Instrs[in.Args[0]].Imm].Columns[in.Imm]
			in.Imm = e.place(column.Low) | e.place(column.High)<<32
		case tape.Feed:
			to = firstSlot + int(in.Imm)
		case tape.Part:
			a = firstSlot + int(in.Imm)
		case tape.Product:
			e.multiply(code.Products[in.Imm])
		case tape.When:
			when = len(e.code)
		case tape.Rare:
			e.code[when], e.code[when+2] = uint32(tape.When)|bit(in.Wide)<<8|uint32(to)<<16, uint32(len(e.code)/4)
		}
		e.emit(in.Op, in.Wide, to, a, b, in.Imm)
	}
	return e
}

// multiply spells out a product.
func (e *encoding) multiply(m tape.Matrix) {
	n := len(m.Inputs)
	for i := range m.Rows {
		sum := firstSlot + m.First + n + i
		e.emit(tape.Const, true, sum, 0, 0, 0)
		for j, entry := range m.Entries[i*n:][:n] {
			e.emit(tape.Const, true, scrap, 0, 0, math.Float64bits(entry))
			e.emit(tape.Mul, true, scrap, scrap, firstSlot+m.First+j, 0)
			e.emit(tape.Add, true, sum, sum, scrap, 0)
		}
	}
}
