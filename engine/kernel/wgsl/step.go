package wgsl

import (
	"fmt"
	"strings"

	"monro/engine/kernel/tape"
)

const (
	// MaxLength is about the most instructions that are worth translating, since a driver inlines them all.
	MaxLength = 22000
	// A state is a head and a tail. Increments go to the tail, which is settled into the head once in this many steps.
	period = 8
	// maxCarried is about as many columns as a GPU's registers hold. A compiler takes very long over more.
	maxCarried = 64
)

// step is a step's tape on its way to float32.
type step struct {
	Layout
	constants
	body   strings.Builder
	code   *tape.Code
	values []value
	reals  map[tape.ID]value // of the values that are of another kind
	named  map[string]string // the reads that the body has made
	// The columns that stay in variables from one step to the next: those that are stored, if no varying index finds them.
	carried map[uint64]bool
}

// Translate prepares a step or an observation to run in float32. Its elementary functions must not have been expanded.
// It loses a path on which a value leaves the range of float32, or is undefined. A step then spoils the path's first
// state, and an observation puts NaN in the last stream that it writes.
func (p *Paths) Translate(code *tape.Code) *Routine {
	s := &step{Layout: p.Layout, code: code, values: make([]value, len(code.Instrs)), reals: map[tape.ID]value{}, named: map[string]string{}}
	s.carried = map[uint64]bool{}
	for _, in := range code.Instrs {
		if in.Op == tape.Store && int(in.Imm) < p.Gathered && len(s.carried) < maxCarried {
			s.carried[in.Imm] = true
		}
	}
	for id := 1; id < len(code.Instrs); id++ {
		s.instruction(tape.ID(id), &code.Instrs[id])
	}
	if len(s.numbers) > maxNumbers {
		p.fail(fmt.Errorf("the model has %d constants, and the GPU's limit is %d, so use the CPU", len(s.numbers), maxNumbers))
	}
	declarations, tables, numbers := s.declare()
	const budget = 1 << 23
	return &Routine{
		paths: p, shader: p.compile(source(declarations+s.frame(), "double", "single", "step"), tables, numbers, 0),
		cost: float64(code.Cost() + 1), budget: budget, least: budget, most: p.Window, checks: true,
		arguments: func(w Work) ([4]uint32, []byte) {
			inputs, inRange := s.packInputs(w)
			return [4]uint32{bit(!inRange), bit(w.K == 0), uint32(period - w.K%period)}, inputs
		},
	}
}

// frame completes step.wgsl.
func (s *step) frame() string {
	var loads, settles, stores strings.Builder
	mark := "first"
	for _, in := range s.code.Instrs {
		if in.Op == tape.Output {
			mark = fmt.Sprintf("output + %d * call.stride + 1", in.Imm)
		}
		if in.Op != tape.Store || !s.carried[in.Imm] {
			continue
		}
		fmt.Fprintf(&loads, "var c%d = %s;\n", in.Imm, load(place(&in), in.Wide))
		fmt.Fprintln(&stores, store(place(&in), in.Wide, fmt.Sprint("c", in.Imm)))
		if in.Wide {
			fmt.Fprintf(&settles, "c%d = settled(c%[1]d.x, c%[1]d.y);\n", in.Imm)
		}
	}
	carried := (s.Gap - s.First) / 2
	return fmt.Sprintf(`const WORDS = %du;
const STATES = %du;
const LARGEST_STATE = %s;
const PERIOD = %du;
fn state_column(i: u32) -> u32 { return 2 * i + select(%du, %du, i >= %d); }
fn mark(first: u32, output: u32) -> u32 { return %s; }
fn walk(narrow: u32, wide: u32, output: u32) -> bool {
var lost = false;
%sfor (var until = call.own.z; until < call.steps + PERIOD; until += PERIOD) {
let end = min(until, call.steps);
for (var step = max(until, PERIOD) - PERIOD; step < end; step++) {
%s}
if (end == until) {
%s}
}
%sreturn lost;
}`, s.Words, carried+(s.Words-s.Gathered)/2, literal(largestState), period, s.First, s.Gathered-2*carried, carried,
		mark, &loads, &s.body, &settles, &stores)
}

func (s *step) line(format string, args ...any) { fmt.Fprintf(&s.body, format+"\n", args...) }

// place spells the word of memory that a Load or a Store names.
func place(in *tape.Instr) string {
	if in.Wide {
		return fmt.Sprintf("wide + %d", tile*in.Imm)
	}
	return fmt.Sprintf("narrow + %d", tile*in.Imm)
}

func load(at string, wide bool) string {
	if wide {
		return fmt.Sprintf("bitcast<vec2f>(load(%s))", at)
	}
	return fmt.Sprintf("memory[%s]", at)
}

func store(at string, wide bool, v string) string {
	if wide {
		return fmt.Sprintf("store(%s, bitcast<Bits>(%s));", at, v)
	}
	return fmt.Sprintf("memory[%s] = %s;", at, v)
}

// column spells what a Load or a Gather reads, or where in memory a Store or a Scatter writes.
func (s *step) column(in *tape.Instr, cell tape.ID) (at string, carried bool) {
	if cell != 0 {
		return fmt.Sprintf("%s + %d", s.as(word, cell), tile*in.Imm), false
	}
	return place(in), s.carried[in.Imm]
}

// load reads a column. A path is lost as soon as it reads a state that is out of range.
func (s *step) load(id tape.ID, in *tape.Instr) {
	read := fmt.Sprint("c", in.Imm)
	if at, carried := s.column(in, in.Args[0]); !carried {
		read = load(at, in.Wide)
	}
	wild := s.values[in.Args[0]].wild
	if !in.Wide {
		s.define(id, value{kind: word}, read, wild)
		return
	}
	s.line("let p%d = %s;", id, read)
	head, tail := fmt.Sprintf("p%d.x", id), fmt.Sprintf("p%d.y", id)
	s.define(id, value{kind: real32, head: head, tail: func() string { return tail }, bound: largestState}, head+" + "+tail, wild)
	s.line("lost |= abs(v%d) > LARGEST_STATE;", id)
}

// store writes a column. A path is lost if the value is wild.
func (s *step) store(in *tape.Instr) {
	at, carried := s.column(in, in.Args[1])
	v := s.values[in.Args[0]]
	written := v.name
	if in.Wide {
		v = s.finite(s.real(in.Args[0]))
		if written = fmt.Sprintf("vec2f(%s, %s)", v.headOrAll(), v.tailOrZero()); !carried {
			written = "settled" + strings.TrimPrefix(written, "vec2f")
		}
	}
	s.lose(v.wild, s.values[in.Args[1]].wild)
	if carried {
		s.line("c%d = %s;", in.Imm, written)
	} else {
		s.line("%s", store(at, in.Wide, written))
	}
}

// output writes an entry of a stream, in float64. A path is lost if the value is wild.
func (s *step) output(in *tape.Instr) {
	v := s.finite(s.real(in.Args[0]))
	s.lose(v.wild)
	entry := fmt.Sprintf("widen(bitcast<u32>(%s))", v.headOrAll())
	if v.tail != nil {
		entry = fmt.Sprintf("add(%s, widen(bitcast<u32>(%s)))", entry, v.tail())
	}
	s.line("store(output + %d * call.stride, %s);", in.Imm, entry)
}

func (s *step) lose(wild ...string) {
	if condition := s.either(wild...); condition != "" {
		s.line("lost |= %s;", condition)
	}
}
