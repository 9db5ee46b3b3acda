// Package kerneltest is the conformance suite: the random tapes and the models on which every back end is held to the
// interpreter.
package kerneltest

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"

	"monro/engine/kernel/elementary"
	"monro/engine/kernel/tape"
)

// Case is three routines, to run in turn. The first fills the paths, the second takes the steps, and the third gives
// a digest of the paths as one more output stream.
type Case struct {
	Routines []*tape.Code
	Shared   []byte
	Args     [2]uint64
}

// Cases gives seeded random cases. The first is long enough for a back end to cut it in pieces.
func Cases() []Case {
	cases := []Case{randomCase(0, 400)}
	for seed := 1; seed < 60; seed++ {
		cases = append(cases, randomCase(uint64(seed), 2+seed%25))
	}
	return cases
}

func randomCase(seed uint64, size int) Case {
	r := rand.New(rand.NewPCG(seed, 1))
	c := Case{Shared: make([]byte, 16*tape.Span), Args: [2]uint64{math.Float64bits(number(r)), r.Uint64()}}
	for i := range 2 * Steps {
		binary.LittleEndian.PutUint64(c.Shared[8*(i/Steps*tape.Span+i%Steps):], math.Float64bits(number(r)))
	}
	fill, read := &program{Rand: r, Tape: tape.New()}, tape.New()
	digest := read.Wide(1)
	for column := 0; column < Words; column++ {
		v := fill.Row(tape.Floats(fill.numbers(Lanes)), fill.Read(tape.Lane, false, 0)).Field(0)
		if column >= firstNarrow && column < firstOfRun {
			v = v.Do(tape.Low)
		}
		fill.Write(tape.Store, column, v)
		stored := read.Read(tape.Load, v.IsWide(), column)
		if v.IsWide() {
			column++
		} else {
			stored = stored.AsHigh()
		}
		digest = digest.Bits(tape.IntMul, 3).Do(tape.IntAdd, stored)
	}
	read.Write(tape.Output, Outputs, digest)
	c.Routines = []*tape.Code{fill.Schedule(), randomCode(r, size), read.Schedule()}
	return c
}

// StepsOf is how many steps a routine of a case takes.
func StepsOf(routine int) int { return [...]int{1, Steps, 1}[routine] }

// Run returns the output streams from a host that expects the given number of paths.
func (c Case) Run(host tape.Host, paths int) ([]byte, error) {
	output := len(c.Shared)
	first := output + 8*Lanes*(Outputs+1)
	m, err := host.Load(&tape.Program{Routines: c.Routines, Main: 1, Words: Words, Paths: paths}, first+4*Words*Lanes)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	copy(m.Memory(), c.Shared)
	for i := range c.Routines {
		m.Run(tape.Call{Routine: i, Lanes: Lanes, Steps: StepsOf(i), Paths: first, Output: output, Stride: 8 * Lanes, Args: c.Args})
	}
	return bytes.Clone(m.Memory()[output:first]), nil
}

// A random program has floats, which may be NaN, and bits, which must not show how a NaN is spelled.
type program struct {
	*rand.Rand
	*tape.Tape
	floats, wides, narrows []tape.Value
}

const (
	floatColumns, narrowColumns, runColumns = 3, 2, 5
	firstNarrow                             = 2 * floatColumns
	firstOfRun                              = firstNarrow + narrowColumns
)

// The sizes of every Case.
const (
	Words   = firstOfRun + 2*runColumns // of a path
	Outputs = 4                         // streams of the steps
	Lanes   = 48
	Steps   = 3
)

var specials = []float64{0, math.Copysign(0, -1), 1, -1, 0.5, math.Inf(1), math.Inf(-1), math.NaN(), 5e-324, 1e308, 1e22, -750}

func number(r *rand.Rand) float64 {
	if r.IntN(8) == 0 {
		return specials[r.IntN(len(specials))]
	}
	return math.Ldexp(r.NormFloat64(), r.IntN(12)-4)
}

func one[T any](r *rand.Rand, list ...T) T { return list[r.IntN(len(list))] }

func (p *program) float() tape.Value  { return one(p.Rand, p.floats...) }
func (p *program) wide() tape.Value   { return one(p.Rand, p.wides...) }
func (p *program) narrow() tape.Value { return one(p.Rand, p.narrows...) }

func (p *program) mask() tape.Value {
	if p.IntN(2) == 0 {
		return p.narrow().Do(one(p.Rand, tape.IntLess, tape.IntEqual), p.narrow())
	}
	return p.float().Do(one(p.Rand, tape.Less, tape.LessEq, tape.Equal, tape.NotEqual), p.float())
}

func (p *program) numbers(n int) []float64 {
	out := make([]float64, n)
	for i := range out {
		out[i] = number(p.Rand)
	}
	return out
}

// tamed gives every NaN the same bits.
func tamed(v tape.Value) tape.Value { return v.Do(tape.Or, v.Do(tape.NotEqual, v)) }

func (p *program) grow() {
	bitwise := []tape.Op{tape.And, tape.AndNot, tape.Or, tape.Xor, tape.IntAdd, tape.IntSub, tape.IntMul}
	float := func(v tape.Value) { p.floats = append(p.floats, v) }
	narrow := func(v tape.Value) { p.narrows = append(p.narrows, v) }
	switch p.IntN(14) {
	case 0, 1:
		float(p.float().Do(one(p.Rand, tape.Add, tape.Sub, tape.Mul, tape.Div, tape.Lower, tape.Higher), p.float()))
	case 2:
		float(p.float().Do(one(p.Rand, tape.Neg, tape.Abs, tape.Sqrt, tape.Floor, tape.Ceil)))
	case 3:
		float(p.float().Do(tape.Exp+tape.Op(p.IntN(int(tape.Pow-tape.Exp)+1)), one(p.Rand, p.float(), p.Float(1.3), p.Float(1.5))))
	case 4:
		float(p.mask().Rarely(p.float().Mul(p.float()), p.float()))
		narrow(p.mask().Select(p.narrow(), p.narrow()))
	case 5:
		narrow(p.narrow().Do(one(p.Rand, append(bitwise, tape.IntMin, tape.MulHigh)...), p.narrow()))
	case 6:
		narrow(p.narrow().Shift(one(p.Rand, tape.Left, tape.Right, tape.Halve), p.IntN(32)))
		narrow(p.wide().Do(one(p.Rand, tape.Low, tape.High)))
	case 7:
		p.wides = append(p.wides, p.wide().Do(one(p.Rand, bitwise...), p.wide()), p.wide().Shift(one(p.Rand, tape.Left, tape.Right), p.IntN(64)))
	case 8:
		p.wides = append(p.wides, p.narrow().Do(tape.Join, p.narrow()), p.narrow().AsHigh(), tamed(p.float()))
	case 9:
		single := p.narrow().Do(tape.Single)
		float(single.Do(one(p.Rand, tape.Add32, tape.Mul32), p.narrow().Do(tape.Single)).Do(tape.Widen))
		float(p.narrow().Do(tape.Double))
	case 10, 11:
		rows := 1 + p.IntN(one(p.Rand, 4, 16, 100))
		table := tape.Floats(p.numbers(rows), p.numbers(rows), p.numbers(rows))
		table.Add(tape.Column{Low: table.Columns[1].High})
		row := p.Row(table, p.narrow().Shift(tape.Right, p.IntN(32)).Bits(tape.And, one[uint64](p.Rand, 3, 15, 127)))
		for range 1 + p.IntN(3) {
			if v := row.Field(p.IntN(4)); v.IsWide() {
				float(v)
			} else {
				narrow(v)
			}
		}
	case 12:
		float(p.narrow().Bits(tape.And, 7).Cell(runColumns, 2).Gather(firstOfRun))
	default:
		vector := make([]tape.Value, 1+p.IntN(18))
		for i := range vector {
			vector[i] = p.float()
		}
		p.floats = append(p.floats, p.Multiply(p.numbers(len(vector)*(1+p.IntN(6))), vector)...)
	}
}

func randomCode(r *rand.Rand, size int) *tape.Code {
	t := tape.New()
	p := &program{Rand: r, Tape: t}
	p.floats = []tape.Value{t.Float(number(r)), t.Read(tape.Shared, true, 1), t.Read(tape.Arg, true, 0)}
	p.wides = []tape.Value{t.Wide(r.Uint64()), t.Read(tape.Arg, true, 1)}
	p.narrows = []tape.Value{t.Narrow(r.Uint32()), t.Read(tape.Lane, false, 0), t.Read(tape.Shared, false, 0)}
	for i := range floatColumns {
		p.floats = append(p.floats, t.Read(tape.Load, true, 2*i))
	}
	for i := range narrowColumns {
		p.narrows = append(p.narrows, t.Read(tape.Load, false, firstNarrow+i))
	}
	for range size {
		p.grow()
	}
	// Every value goes into a digest, so that none escapes the comparison.
	digest := t.Wide(1)
	for _, v := range append(p.wides, p.floats...) {
		digest = digest.Bits(tape.IntMul, 3).Do(tape.IntAdd, tamed(v))
	}
	for _, v := range p.narrows {
		digest = digest.Bits(tape.IntMul, 3).Do(tape.IntAdd, v.Do(tape.Join, v))
	}
	for i, v := range [Outputs]tape.Value{digest, p.wide(), tamed(p.float()), tamed(p.float())} {
		t.Write(tape.Output, i, v)
	}
	for i := range floatColumns {
		t.Write(tape.Store, 2*i, tamed(p.float()))
	}
	for i := range narrowColumns {
		t.Write(tape.Store, firstNarrow+i, p.narrow())
	}
	t.Write(tape.Scatter, firstOfRun, tamed(p.float()), p.narrow().Bits(tape.And, 7).Cell(runColumns, 2))
	return elementary.Expand(t).Schedule()
}
