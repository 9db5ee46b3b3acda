package wgsl

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"monro/engine/kernel/tape"
)

// kind is the type of a value in a step.
type kind uint8

const (
	word    kind = iota // u32: any narrow value
	bits64              // Bits
	real32              // f32
	truth               // bool: a wide mask
	pending             // a wide constant, shared entry or field, which is read as each use wants
)

const (
	// largestState bounds the states and the functions of k. A product of three needs no check.
	largestState = 0x1p40
	// largest bounds every value that is not wild, with room for a few sums of heads and tails.
	largest = 0x1p123
	// largestFactor is what an operand is held to where the result could otherwise overflow.
	largestFactor = 0x1p61
)

// value is an instruction's result.
type value struct {
	kind kind
	name string
	// wild is the condition that the value is out of range or undefined. It is empty if that cannot be.
	// It stands in for NaN and the infinities, on which a shader may not rely.
	wild string
	// bound is the largest size of a number that is not wild. It is infinite if the number may stand for a larger one.
	bound float64
	// A number that is known better than float32 holds has a head, and a tail unless that is 0.
	// States, constants, functions of k and uniform draws are, and so are their sums and differences.
	head string
	tail func() string
}

var zero = value{kind: real32, name: "0f"}

func (v value) headOrAll() string { return cmp.Or(v.head, v.name) }

func (v value) tailOrZero() string {
	if v.tail == nil {
		return zero.name
	}
	return v.tail()
}

func literal(v float64) string { return fmt.Sprintf("%xf", float32(v)) }

// let names an expression, once.
func (s *step) let(expression string) string {
	if s.named[expression] == "" {
		s.named[expression] = fmt.Sprint("e", len(s.named))
		s.line("let %s = %s;", s.named[expression], expression)
	}
	return s.named[expression]
}

// lazily names an expression when it is first wanted, so that a tail that nothing reads takes no room among the constants.
func (s *step) lazily(expression func() string) func() string {
	return sync.OnceValue(func() string { return s.let(expression()) })
}

// define names an instruction's result, which is wild if any of the conditions holds.
func (s *step) define(id tape.ID, v value, expression string, conditions ...string) {
	v.name, v.wild = fmt.Sprint("v", id), s.either(conditions...)
	s.line("let %s = %s;", v.name, expression)
	s.values[id] = v
}

// either is the disjunction of conditions, any of which may be empty.
func (s *step) either(conditions ...string) string {
	conditions = slices.Compact(slices.DeleteFunc(conditions, func(c string) bool { return c == "" }))
	switch {
	case len(conditions) == 0:
		return ""
	case len(conditions) == 1 && !strings.Contains(conditions[0], " "):
		return conditions[0]
	}
	return s.let("(" + strings.Join(conditions, ") | (") + ")")
}

// both is the conjunction of a wild condition, which may be empty, and another.
func both(wild, other string) string {
	if wild == "" {
		return ""
	}
	return fmt.Sprintf("%s & %s", wild, other)
}

// limited makes a number wild where it is too large for a factor.
func (s *step) limited(v value) value {
	if v.bound > largestFactor {
		v.wild, v.bound = s.either(v.wild, fmt.Sprintf("abs(%s) > %s", v.name, literal(largestFactor))), largestFactor
	}
	return v
}

// finite makes a number wild where it may stand for a larger one.
func (s *step) finite(v value) value {
	if math.IsInf(v.bound, 1) {
		return s.limited(v)
	}
	return v
}

// real is a wide value as a number.
func (s *step) real(id tape.ID) value {
	v, known := s.reals[id]
	switch in := &s.code.Instrs[id]; {
	case known:
		return v
	case s.values[id].kind == real32:
		return s.values[id]
	case in.Op == tape.Const && in.Imm == 0:
		return zero
	case s.values[id].kind == pending:
		v = s.source(in)
	default:
		v = s.values[id]
		pair := s.let(fmt.Sprintf("split(%s)", s.as(bits64, id)))
		v.kind, v.name, v.head, v.tail = real32, pair+".x", pair+".x", func() string { return pair + ".y" }
	}
	s.reals[id] = v
	return v
}

// as spells a value as the given kind.
func (s *step) as(k kind, id tape.ID) string {
	switch v := s.values[id]; {
	case v.kind == k:
		return v.name
	case k == real32:
		return s.real(id).name
	case k == truth && v.kind == word:
		return fmt.Sprintf("(%s != 0)", v.name)
	case k == truth:
		return fmt.Sprintf("(%s.x != 0)", s.as(bits64, id))
	case v.kind == pending:
		return fmt.Sprintf("Bits(%s, %s)", s.read(&s.code.Instrs[id], low), s.read(&s.code.Instrs[id], high))
	case v.kind == truth:
		return fmt.Sprintf("mask(%s)", v.name)
	default:
		return fmt.Sprintf("widen(bitcast<u32>(%s))", v.name)
	}
}
