//go:build js && wasm

// The tests in this package need WebGPU, so site/lib/engine/conformance.test.js runs them in a browser.

package main

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"monro/engine/kernel/interp"
	"monro/engine/kernel/kerneltest"
	"monro/engine/kernel/tape"
	"monro/engine/kernel/wgsl"
)

func same(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) || a != a && b != b }

func interpret(t *testing.T, layout wgsl.Layout, run func(p *wgsl.Paths)) []float64 {
	t.Helper()
	p, err := wgsl.Open(webGPU{}, layout)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	run(p)
	outputs := p.Sample(0, layout.Streams, 0, 1, layout.Window)()
	if err := p.Err(); err != nil {
		t.Fatal(err)
	}
	return outputs
}

func TestRandomProgramsMatchTheInterpreter(t *testing.T) {
	const lanes = kerneltest.Lanes
	for i, c := range kerneltest.Cases() {
		want, _ := c.Run(interp.Host{}, lanes)
		got := interpret(t, wgsl.Layout{Streams: kerneltest.Outputs + 1, Window: lanes, Slots: lanes, Words: kerneltest.Words}, func(p *wgsl.Paths) {
			for r, code := range c.Routines {
				p.Interpret(code).Run(wgsl.Work{Lanes: lanes, Steps: kerneltest.StepsOf(r), Shared: c.Shared, Seed: c.Args[0], FirstPath: c.Args[1]})
			}
		})
		for j, x := range got {
			if bits := binary.LittleEndian.Uint64(want[8*j:]); math.Float64bits(x) != bits {
				t.Fatalf("case %d, stream %d, lane %d: got %x, want %x", i, j/lanes, j%lanes, math.Float64bits(x), bits)
			}
		}
	}
}

// awkward draws numbers of every size, with short fractions that make ties, and neighbours of the last that cancel.
func awkward(r *rand.Rand, last float64) float64 {
	bits := r.Uint64()
	switch r.IntN(8) {
	case 0:
		return []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), 5e-324, math.MaxFloat64}[r.IntN(9)]
	case 1:
		return math.Float64frombits(math.Float64bits(last) ^ bits&(1<<63|1<<r.IntN(58)-1))
	case 2:
		return math.Float64frombits(bits & (1<<63 | 1<<(r.IntN(55)+1) - 1)) // about the subnormals
	case 3:
		return math.Float64frombits(bits)
	}
	return math.Ldexp(float64(int64(bits)>>r.IntN(63)), r.IntN(80)-70)
}

func TestFloat64InIntegersHasTheProcessorsBits(t *testing.T) {
	const lanes = 1 << 16
	r := rand.New(rand.NewPCG(5, 5))
	a, b := make([]float64, lanes), make([]float64, lanes)
	for i := range lanes {
		a[i] = awkward(r, 1)
		b[i] = awkward(r, a[i])
	}
	code := tape.New()
	row := code.Row(tape.Floats(a, b), code.Read(tape.Lane, false, 0).Do(tape.IntAdd, code.Read(tape.Arg, true, 1).Do(tape.Low)))
	x, y := row.Field(0), row.Field(1)
	results := []tape.Value{x.Add(y), x.Sub(y), x.Mul(y), x.Div(y), x.Do(tape.Sqrt), x.Do(tape.Floor), x.Do(tape.Ceil)}
	for i, v := range results {
		code.Write(tape.Output, i, v)
	}
	got := interpret(t, wgsl.Layout{Streams: len(results), Window: lanes}, func(p *wgsl.Paths) {
		p.Interpret(code.Schedule()).Run(wgsl.Work{Lanes: lanes, Steps: 1})
	})
	for i, x := range a {
		y := b[i]
		for j, want := range []float64{x + y, x - y, x * y, x / y, math.Sqrt(x), math.Floor(x), math.Ceil(x)} {
			if !same(got[j*lanes+i], want) {
				t.Fatalf("operation %d on %x and %x: got %x, want %x", j, x, y, got[j*lanes+i], want)
			}
		}
	}
}

func TestATapeMayHoldMoreValuesThanALaneHasRoomFor(t *testing.T) {
	const lanes, n = 20, 600
	code := tape.New()
	lane := code.Read(tape.Lane, false, 0).Do(tape.Double)
	sum, squares := code.Float(0), code.Float(0)
	for i := range n {
		v := lane.Plus(float64(i))
		sum, squares = sum.Add(v), squares.Add(v.Mul(v))
	}
	code.Write(tape.Output, 0, sum)
	code.Write(tape.Output, 1, squares)
	got := interpret(t, wgsl.Layout{Streams: 2, Window: lanes}, func(p *wgsl.Paths) {
		p.Interpret(code.Schedule()).Run(wgsl.Work{Lanes: lanes, Steps: 1})
	})
	for i, x := range got[lanes:] {
		if want := n*i*i + i*n*(n-1) + (n-1)*n*(2*n-1)/6; x != float64(want) {
			t.Errorf("lane %d: got %v, want %v", i, x, want)
		}
	}
}
