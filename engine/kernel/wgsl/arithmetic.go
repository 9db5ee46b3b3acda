package wgsl

import (
	"fmt"
	"math"
	"strings"

	"monro/engine/kernel/tape"
)

// function translates a float64 operation to float32. In its texts, $a and $b are the operands.
type function struct {
	text  string
	wild  string                     // when the result is wild although the operands are not
	bound func(a, b float64) float64 // of the result's size, from those of the operands
}

func sum(a, b float64) float64     { return a + b }
func product(a, b float64) float64 { return a * b }
func nearby(a, _ float64) float64  { return a + 1 }

func atMost(bound float64) func(_, _ float64) float64 {
	return func(_, _ float64) float64 { return bound }
}

func exponential(a, _ float64) float64 { return math.Exp(min(a, 80)) }

const hugeAngle = "abs($a) > 0x1p16f"

var functions = map[tape.Op]function{
	tape.Add: {"$a + $b", "", sum}, tape.Nudge: {"$a + $b", "", sum}, tape.Sub: {"$a - $b", "", sum}, tape.Mul: {"$a * $b", "", product},
	tape.Div: {"divide($a, $b)", "abs($b) < 0x1p-60f", func(a, _ float64) float64 { return a * 0x1p60 }},
	tape.Neg: {"-$a", "", nearby}, tape.Abs: {"abs($a)", "", nearby}, tape.Floor: {"floor($a)", "", nearby}, tape.Ceil: {"ceil($a)", "", nearby},
	tape.Sqrt: {"sqrt($a)", "$a < 0", func(a, _ float64) float64 { return math.Sqrt(a) }},
	tape.Exp:  {"exp($a)", "$a > 80", exponential}, tape.Expm1: {"exp_less_one($a)", "$a > 80", exponential},
	tape.Log: {"log($a)", "$a < 0x1p-100f", atMost(90)}, tape.Log1p: {"log_one_plus($a)", "$a <= -1", atMost(90)},
	tape.Sin: {"wave($a, 0)", hugeAngle, atMost(1)}, tape.Cos: {"wave($a, 0.5)", hugeAngle, atMost(1)},
	tape.Tanh: {"tanh_of($a)", "", atMost(1)}, tape.Sigmoid: {"sigmoid($a)", "", atMost(1)}, tape.Softplus: {"softplus($a)", "", nearby},
	tape.Pow: {"raise($a, $b)", "raise_fails($a, $b)", atMost(0x1p120)},
}

var signs = map[tape.Op]string{tape.Add: " + ", tape.Sub: " - "}

var comparisons = map[tape.Op]string{tape.Less: "<", tape.LessEq: "<=", tape.Equal: "==", tape.NotEqual: "!="}

// functionOf spares the checks that a constant divisor or exponent makes needless.
func (s *step) functionOf(in *tape.Instr) (function, bool) {
	f, ok := functions[in.Op]
	if second := s.code.Instrs[in.Args[1]]; second.Op == tape.Const {
		switch c := math.Float64frombits(second.Imm); {
		case in.Op == tape.Div && math.Abs(c) > 0x1p-60:
			f.wild, f.bound = "", func(a, b float64) float64 { return a / b }
		case in.Op == tape.Pow && c > 0 && c < 2 && c != 1:
			f = function{"select(exp2($b * log2($a)), 0, $a < TINY)", "$a < 0", math.Pow}
		}
	}
	return f, ok
}

// arithmetic translates an operation on numbers, and reports whether the instruction is one.
func (s *step) arithmetic(id tape.ID, in *tape.Instr) bool {
	x, y := in.Args[0], in.Args[1]
	f, isFunction := s.functionOf(in)
	switch {
	case comparisons[in.Op] != "":
		a, b := s.real(x), s.real(y)
		if in.Op == tape.Less || in.Op == tape.LessEq {
			a, b = s.sharpened(x, y), s.sharpened(y, x)
		}
		s.define(id, value{kind: truth}, s.compare(a, comparisons[in.Op], b), a.wild, b.wild)
	case in.Op == tape.Lower || in.Op == tape.Higher:
		a, b := s.real(x), s.real(y)
		second := s.let(s.compare(b, map[tape.Op]string{tape.Lower: "<", tape.Higher: ">"}[in.Op], a))
		wild := s.either(a.wild, b.wild)
		a.wild, b.wild = "", ""
		s.choose(id, value{name: second, wild: wild}, b, a)
	case isFunction:
		a, b := s.finite(s.real(x)), zero
		if y != 0 {
			b = s.finite(s.real(y))
		}
		if f.bound(a.bound, b.bound) > largest {
			a, b = s.limited(a), s.limited(b)
		}
		fill := strings.NewReplacer("$a", a.name, "$b", b.name).Replace
		v, text := s.precisely(in.Op, a, b), fill(f.text)
		if v.bound = f.bound(a.bound, b.bound); v.tail != nil {
			text = v.head + " + " + v.tail()
		}
		s.define(id, v, text, a.wild, b.wild, fill(f.wild))
	default:
		return false
	}
	return true
}

// precisely gives the head and tail of a sum that has them. An increment goes to the tail. Otherwise heads meet heads,
// which is exact when they nearly cancel, as do a state and its target.
func (s *step) precisely(op tape.Op, a, b value) value {
	v, sign := value{kind: real32}, signs[op]
	var tail string
	switch {
	case op == tape.Nudge:
		v.head, tail = a.headOrAll(), a.tailOrZero()+" + "+b.name
	case sign == "" || a.head == "" || b.head == "" || a.tail == nil && b.tail == nil:
		return v
	case b.tail == nil:
		v.head, tail = s.let("keep("+a.head+sign+b.head+")"), a.tail()
	default:
		v.head, tail = s.let("keep("+a.head+sign+b.head+")"), a.tailOrZero()+sign+b.tail()
	}
	tail = s.let(tail)
	v.tail = func() string { return tail }
	return v
}

func (s *step) compare(a value, operator string, b value) string {
	if a.name == b.name { // the test for NaN
		return fmt.Sprint(strings.HasSuffix(operator, "=") && operator != "!=")
	}
	if d := s.precisely(tape.Sub, a, b); d.tail != nil {
		return fmt.Sprintf("%s + %s %s 0", d.head, d.tail(), operator)
	}
	return fmt.Sprintf("(%s %s %s)", a.name, operator, b.name)
}

// sharpened gives a rounded number a head, if it is to be compared with a draw or a state that has a tail. A uniform draw
// is then never rounded up to a probability of 1, and a probability of 1 − t keeps the digits of t.
func (s *step) sharpened(id, other tape.ID) value {
	v, in := s.real(id), s.code.Instrs[id]
	if v.head != "" || s.values[other].tail == nil {
		return v
	}
	v.head = v.name
	if sign := signs[in.Op]; sign != "" {
		first, second := s.real(in.Args[0]), s.real(in.Args[1])
		if first.head == "" && in.Op == tape.Add {
			first, second = second, first
		}
		if first.head != "" {
			v.head, v.tail = first.head, func() string { return s.let(first.tailOrZero() + sign + second.name) }
		}
	}
	return v
}
