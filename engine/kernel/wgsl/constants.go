package wgsl

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"monro/engine/kernel/tape"
)

// constants holds what a step in float32 reads besides its path. None of it is in the shader's text, so the cells of a
// sweep share one shader.
type constants struct {
	numbers []uint32
	inputs  []input // the words of each step
	tables  []*table
	arrays  []array
}

// maxNumbers fill the largest uniform buffer that every device has.
const maxNumbers = 1 << 14

// A part is one of the words that stand for a float64: a half of its bits, or a head or a tail in float32.
type part uint8

const (
	low part = iota
	high
	head
	tail
)

// of takes a part of a float64. A number out of range gets a head that compares as it would with any value in range.
func (p part) of(bits uint64) uint32 {
	v := math.Float64frombits(bits)
	var parts [2]float32
	switch size := math.Abs(v); {
	case p < head:
		return uint32(bits >> (32 * p))
	case !(size <= largest):
		parts[0] = float32(math.Copysign(4*largest, v))
	case size > 0 && size < 0x1p-100:
		parts[0] = float32(math.Copysign(max(size, 0x1p-120), v))
	default:
		parts = [2]float32{float32(v), float32(v - float64(float32(v)))}
	}
	return math.Float32bits(parts[p-head])
}

type input struct {
	stream int
	part   part
}

// table holds the parts of its columns that the step reads. Each four of them lie side by side, and are read at once.
type table struct {
	*tape.Table
	fields []input // with a column for a stream
}

// array is a member of the shader's Tables.
type array struct {
	name  string
	width int // of an element, in words
	words []uint32
}

// position finds an item in a list, or adds it.
func position[T comparable](list *[]T, item T) int {
	if i := slices.Index(*list, item); i >= 0 {
		return i
	}
	*list = append(*list, item)
	return len(*list) - 1
}

// tableOf is the table that a Field reads, and its number.
func (s *step) tableOf(in *tape.Instr) (*table, int) {
	for _, t := range s.code.Tables[len(s.tables):] {
		s.tables = append(s.tables, &table{Table: t})
	}
	number := int(s.code.Instrs[in.Args[0]].Imm)
	return s.tables[number], number
}

// read spells a part of a constant, a shared entry or a field: as a float32 if it is a head or a tail.
func (s *step) read(in *tape.Instr, p part) string {
	var vector string
	var i int
	switch {
	case in.Op == tape.Const && p < head:
		return fmt.Sprintf("%#xu", p.of(in.Imm))
	case in.Op == tape.Const:
		i, s.numbers = len(s.numbers), append(s.numbers, p.of(in.Imm))
		return fmt.Sprintf("numbers[%d][%d]", i/4, i%4)
	case in.Op == tape.Shared:
		i = position(&s.inputs, input{int(in.Imm), p})
		vector = fmt.Sprintf("inputs[step][%d]", i/4)
	default:
		t, number := s.tableOf(in)
		i = position(&t.fields, input{int(in.Imm), p})
		vector = fmt.Sprintf("tables.t%d_%d[%s]", number, i/4, s.as(word, in.Args[0]))
	}
	if p < head {
		return fmt.Sprintf("%s[%d]", s.let(vector), i%4)
	}
	return fmt.Sprintf("bitcast<f32>(%s[%d])", s.let(vector), i%4)
}

// source is a constant, a shared entry or a field as a number.
func (s *step) source(in *tape.Instr) value {
	v := value{kind: real32, name: s.read(in, head), wild: s.values[in.Args[0]].wild}
	v.head = v.name
	hasTail := false
	include := func(bits uint64) {
		v.bound, hasTail = max(v.bound, math.Abs(math.Float64frombits(bits))), hasTail || tail.of(bits) != 0
	}
	switch in.Op {
	case tape.Const:
		include(in.Imm)
	case tape.Shared:
		v.bound, hasTail = largestState, true
	default:
		t, _ := s.tableOf(in)
		for row := range t.Rows {
			include(t.Columns[in.Imm].At(row))
		}
	}
	if hasTail {
		v.tail = s.lazily(func() string { return s.read(in, tail) })
	}
	if math.IsNaN(v.bound) {
		v.wild = "true"
	}
	if !(v.bound <= largest) {
		v.bound = math.Inf(1)
	}
	return v
}

// packInputs gives the words of each step, and reports whether all numbers are in the range that the shader assumes.
func (c *constants) packInputs(w Work) (packed []byte, inRange bool) {
	size := 4 * vectors(len(c.inputs))
	packed, inRange = make([]byte, 4*size*w.Steps), true
	for i, in := range c.inputs {
		for step := range w.Steps {
			bits := binary.LittleEndian.Uint64(w.Shared[8*(in.stream*tape.Span+step):])
			inRange = inRange && (in.part < head || math.Abs(math.Float64frombits(bits)) <= largestState)
			binary.LittleEndian.PutUint32(packed[4*(size*step+i):], in.part.of(bits))
		}
	}
	return packed, inRange
}

// vectors is how many of four words hold n, and at least one.
func vectors(n int) int { return max((n+3)/4, 1) }

// declare gives the types that step.wgsl binds, and the bytes of the tables and of the numbers.
func (c *constants) declare() (declarations string, tables, numbers []byte) {
	arrays := append(c.arrays, array{"none", 4, make([]uint32, 4)}) //nolint:gocritic // a struct must have a member
	for number, t := range c.tables {
		for i := 0; i < len(t.fields); i += 4 {
			fields := t.fields[i:min(i+4, len(t.fields))]
			a := array{name: fmt.Sprintf("t%d_%d", number, i/4), width: tape.RoundUp(len(fields), 2)}
			a.words = make([]uint32, tape.RoundUp(a.width*t.Rows, 4))
			for j, field := range fields {
				for row := range t.Rows {
					a.words[row*a.width+j] = field.part.of(t.Columns[field.stream].At(row))
				}
			}
			arrays = append(arrays, a)
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "alias Numbers = array<vec4f, %d>;\nalias Inputs = array<vec4u, %d>;\nstruct Tables {\n", vectors(len(c.numbers)), vectors(len(c.inputs)))
	for _, a := range arrays {
		fmt.Fprintf(&text, "%s: array<vec%du, %d>,\n", a.name, a.width, len(a.words)/a.width)
		tables = appendWords(tables, a.words...)
	}
	return text.String() + "}\n", tables, appendWords(nil, c.numbers...)
}
