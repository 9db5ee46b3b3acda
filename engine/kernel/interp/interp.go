// Package interp runs tapes one lane at a time, in plain Go. It is the reference to which other back ends are held.
package interp

import (
	"encoding/binary"
	"math"

	"monro/engine/kernel/tape"
)

// Host interprets programs.
type Host struct{}

// Load prepares a program.
func (Host) Load(p *tape.Program, size int) (tape.Instance, error) {
	return &instance{Program: p, memory: make([]byte, size)}, nil
}

type instance struct {
	*tape.Program
	memory []byte

	call       tape.Call
	lane, step int
	slots      []float64
}

func (m *instance) Memory() []byte { return m.memory }
func (*instance) Tile() int        { return 1 }
func (*instance) Close()           {}

func (m *instance) Run(c tape.Call) {
	code := m.Routines[c.Routine]
	values := make([]uint64, len(code.Instrs))
	m.call, m.slots = c, make([]float64, code.Slots())
	for m.lane = range c.Lanes {
		for m.step = range c.Steps {
			code.Eval(values, m.outside)
		}
	}
}

// outside runs the primitives that tape.Code.Eval leaves to its caller.
func (m *instance) outside(in *tape.Instr, a, b uint64) uint64 {
	index := int(in.Imm)
	switch in.Op {
	case tape.Arg:
		return m.call.Args[index]
	case tape.Shared:
		return binary.LittleEndian.Uint64(m.memory[m.call.Input+8*(index*tape.Span+m.step):])
	case tape.Lane:
		return uint64(m.lane)
	case tape.Load, tape.Gather:
		if !in.Wide {
			return uint64(binary.LittleEndian.Uint32(m.column(index)))
		}
		return binary.LittleEndian.Uint64(m.column(index + int(a)))
	case tape.Store, tape.Scatter:
		if in.Wide {
			binary.LittleEndian.PutUint64(m.column(index+int(b)), a)
		} else {
			binary.LittleEndian.PutUint32(m.column(index), uint32(a))
		}
	case tape.Output:
		binary.LittleEndian.PutUint64(m.memory[m.call.Output+index*m.call.Stride+8*m.lane:], a)
	case tape.Feed:
		m.slots[index] = math.Float64frombits(a)
	case tape.Product:
		m.multiply(m.Routines[m.call.Routine].Products[index])
	case tape.Part:
		return math.Float64bits(m.slots[index])
	}
	return 0
}

func (m *instance) column(index int) []byte {
	return m.memory[m.call.Paths+tape.Place(1, m.Words, m.lane, index, false):]
}

func (m *instance) multiply(matrix tape.Matrix) {
	n := len(matrix.Inputs)
	for i := range matrix.Rows {
		sum := 0.0
		for j, x := range m.slots[matrix.First:][:n] {
			sum += float64(matrix.Entries[i*n+j] * x)
		}
		m.slots[matrix.First+n+i] = sum
	}
}
