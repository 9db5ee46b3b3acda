package wgsl

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"monro/engine/kernel/tape"
)

// rule translates a primitive. In its texts, $a and $b are the operands and $n is the immediate.
type rule struct {
	from, to kind
	text     string
}

var rules = [...]rule{
	tape.Add32: {word, word, "bitcast<u32>(bitcast<f32>($a) + bitcast<f32>($b))"},
	tape.Mul32: {word, word, "bitcast<u32>(bitcast<f32>($a) * bitcast<f32>($b))"},

	tape.And: {word, word, "$a & $b"}, tape.AndNot: {word, word, "$a & ~$b"}, tape.Or: {word, word, "$a | $b"}, tape.Xor: {word, word, "$a ^ $b"},
	tape.IntAdd: {word, word, "$a + $b"}, tape.IntSub: {word, word, "$a - $b"}, tape.IntMul: {word, word, "$a * $b"},
	tape.Left: {word, word, "$a << $n"}, tape.Right: {word, word, "$a >> $n"},
	tape.Halve:   {word, word, "bitcast<u32>(bitcast<i32>($a) >> $n)"},
	tape.IntMin:  {word, word, "min($a, $b)"},
	tape.IntLess: {word, word, "select(0u, ~0u, bitcast<i32>($a) < bitcast<i32>($b))"}, tape.IntEqual: {word, word, "select(0u, ~0u, $a == $b)"},
	tape.MulHigh: {word, word, "product($a, $b).y"},

	tape.Low: {bits64, word, "$a.x"}, tape.High: {bits64, word, "$a.y"}, tape.Join: {word, bits64, "Bits($a, $b)"},
	tape.Single: {word, word, "bitcast<u32>(f32(bitcast<i32>($a)))"},
	tape.Double: {word, real32, "f32(bitcast<i32>($a))"}, tape.Widen: {word, real32, "bitcast<f32>($a)"},
	tape.Row: {word, word, "$a"}, tape.Cell: {word, word, "wide + TILE * $a"},
}

// wideIntegers holds the texts that differ for 64 bits, as far as a step needs them.
var wideIntegers = map[tape.Op]string{tape.IntSub: "sub64($a, $b)", tape.Right: "right64($a, $n)"}

// largestDraw bounds the numbers that a step makes from bits: draws, and signs.
const largestDraw = 64

func (s *step) instruction(id tape.ID, in *tape.Instr) {
	x, y := in.Args[0], in.Args[1]
	switch op := in.Op; {
	case op.IsUniform() || op == tape.Field:
		if s.values[id] = (value{kind: pending, wild: s.values[x].wild}); !in.Wide {
			s.define(id, value{kind: word}, s.read(in, low), s.values[x].wild)
		}
	case op == tape.Load || op == tape.Gather:
		s.load(id, in)
	case op == tape.Store || op == tape.Scatter:
		s.store(in)
	case op == tape.Output:
		s.output(in)
	// A narrow Rare is a draw's far tail, which is plain words and so can stand in a block of its own.
	case op == tape.When && !s.code.Instrs[in.Imm].Wide:
		s.line("var v%d = %s;\nif %s {", in.Imm, s.as(word, y), s.as(truth, x))
	case op == tape.Rare && !in.Wide:
		s.line("v%d = %s;\n}", id, s.as(word, y))
		s.values[id] = value{kind: word, name: fmt.Sprint("v", id)}
	case op == tape.When: // every lane takes the slow side, which is a Select
	case op == tape.Rare:
		s.values[id] = s.values[y]
	case op == tape.Select && in.Wide:
		s.choose(id, s.condition(x), s.real(y), s.real(in.Args[2]))
	case op == tape.Select:
		s.choose(id, s.condition(x), s.values[y], s.values[in.Args[2]])
	case op == tape.Feed:
		s.values[id] = s.limited(s.real(x))
	case op == tape.Product:
		s.product(id, s.code.Products[in.Imm])
	case op == tape.Part:
		m := s.code.Products[s.code.Instrs[x].Imm]
		s.define(id, s.values[x], fmt.Sprintf("v%d[%d]", x, int(in.Imm)-m.First-len(m.Inputs)), s.values[x].wild)
	case !s.arithmetic(id, in) && !s.masked(id, in):
		s.apply(id, in)
	}
}

func (s *step) apply(id tape.ID, in *tape.Instr) {
	rule := rules[in.Op]
	if in.Wide && rule.to == word {
		rule.from, rule.to = bits64, bits64
		if text, ok := wideIntegers[in.Op]; ok {
			rule.text = text
		}
	}
	names, conditions := []string{"$n", fmt.Sprint(in.Imm)}, []string{}
	for i, arg := range s.code.Operands(in) {
		names, conditions = append(names, []string{"$a", "$b"}[i], s.as(rule.from, arg)), append(conditions, s.values[arg].wild)
	}
	v := value{kind: rule.to, bound: largestDraw}
	if in.Op == tape.Double {
		v.bound = 1 << 31
	}
	s.define(id, v, strings.NewReplacer(names...).Replace(rule.text), conditions...)
}

func (s *step) condition(id tape.ID) value {
	return value{kind: truth, name: s.as(truth, id), wild: s.values[id].wild}
}

// choose is a where the condition holds, else b. What is not chosen does not make the result wild.
func (s *step) choose(id tape.ID, condition, a, b value) {
	pick := func(a, b string) string { return fmt.Sprintf("select(%s, %s, %s)", b, a, condition.name) }
	v := value{kind: a.kind, bound: max(a.bound, b.bound)}
	if a.tail != nil || b.tail != nil {
		v.head = s.let(pick(a.headOrAll(), b.headOrAll()))
		v.tail = s.lazily(func() string { return pick(a.tailOrZero(), b.tailOrZero()) })
	}
	isExact := func(v value) bool { return v.head != "" || v.name == zero.name }
	if v.tail == nil && isExact(a) && isExact(b) { // as for an indicator
		v.head = fmt.Sprint("v", id)
	}
	s.define(id, v, pick(a.name, b.name), condition.wild, both(a.wild, condition.name), both(b.wild, "!"+condition.name))
}

// masked translates the operations on bits by which a tape combines masks, masks numbers and rounds an index.
func (s *step) masked(id tape.ID, in *tape.Instr) bool {
	x, y := in.Args[0], in.Args[1]
	a, b, first, second := s.values[x], s.values[y], s.code.Instrs[x], s.code.Instrs[y]
	isConstant := func(id tape.ID, bits uint64) bool {
		return s.code.Instrs[id].Op == tape.Const && s.code.Instrs[id].Imm == bits
	}
	switch {
	case in.Op == tape.Xor && a.kind == truth && isConstant(y, math.MaxUint64):
		s.define(id, a, "!"+a.name, a.wild)
	case in.Op == tape.And && a.kind == truth && b.kind == truth:
		s.define(id, a, a.name+" & "+b.name, a.wild, both(b.wild, a.name))
	case in.Op == tape.Or && a.kind == truth && b.kind == truth:
		s.define(id, a, a.name+" | "+b.name, both(a.wild, "!"+b.name), both(b.wild, "!"+a.name), both(a.wild, cmp.Or(b.wild, "false")))
	case in.Op == tape.And && a.kind == truth:
		s.choose(id, a, s.real(y), zero)
	case in.Op == tape.AndNot && b.kind == truth:
		s.choose(id, b, zero, s.real(x))
	case in.Op == tape.Or && (b.kind == truth || second.Op == tape.Xor && isConstant(second.Args[1], math.MaxUint64)): // a NaN
		v := s.real(x)
		v.wild = s.either(v.wild, b.wild, s.as(truth, y))
		s.values[id] = v
	case in.Op == tape.Low && first.Op == tape.Add && isConstant(first.Args[1], math.Float64bits(tape.Rounder)):
		v := s.real(first.Args[0])
		s.define(id, value{kind: word}, fmt.Sprintf("bitcast<u32>(i32(round(%s)))", v.name), v.wild)
	default:
		return false
	}
	return true
}

// product loops over a matrix's rows, with the vector in registers.
func (s *step) product(id tape.ID, m tape.Matrix) {
	n, width := len(m.Inputs), vectors(len(m.Inputs))
	matrix := array{fmt.Sprint("m", id), 4, make([]uint32, 4*width*m.Rows)}
	vector, conditions := make([]string, 4*width), make([]string, n+1)
	v, heaviest := value{kind: real32, name: fmt.Sprint("v", id)}, 0.0
	for i, entry := range m.Entries {
		matrix.words[i/n*4*width+i%n], heaviest = head.of(math.Float64bits(entry)), max(heaviest, math.Abs(entry))
	}
	for j := range vector {
		if vector[j] = zero.name; j < n {
			input := s.values[m.Inputs[j]]
			vector[j], conditions[j], v.bound = input.name, input.wild, v.bound+heaviest*input.bound
		}
	}
	if !(v.bound <= largest) {
		conditions[n] = "true"
	}
	s.arrays, v.wild = append(s.arrays, matrix), s.either(conditions...)
	s.line("var %s: array<f32, %d>;\nfor (var i = 0u; i < %[2]d; i++) {\nvar sum = 0f;", v.name, m.Rows)
	for j := range width {
		s.line("sum += dot(bitcast<vec4f>(tables.%s[%d * i + %d]), vec4f(%s));", matrix.name, width, j, strings.Join(vector[4*j:][:4], ", "))
	}
	s.line("%s[i] = sum;\n}", v.name)
	s.values[id] = v
}
