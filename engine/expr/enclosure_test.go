package expr

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

func TestEnclosuresHoldTheContinuedValues(t *testing.T) {
	g := New()
	leaves := g.Fresh(2)
	x, y := leaves[0], leaves[1]
	sigmoid := func(z complex128) complex128 { return 1 / (1 + cmplx.Exp(-z)) }
	softplus := func(z complex128) complex128 {
		if real(z) > 0 {
			return z + cmplx.Log(1+cmplx.Exp(-z))
		}
		return cmplx.Log(1 + cmplx.Exp(z))
	}
	functions := map[Expr]func(z, w complex128) complex128{
		g.Mul(x, y):         func(z, w complex128) complex128 { return z * w },
		g.Mul(x, x):         func(z, _ complex128) complex128 { return z * z },
		g.Div(x, y):         func(z, w complex128) complex128 { return z / w },
		g.Binary(Pow, x, y): cmplx.Pow,
	}
	for op, f := range map[Op]func(complex128) complex128{
		Exp: cmplx.Exp, Log: cmplx.Log, Sqrt: cmplx.Sqrt, Sin: cmplx.Sin, Cos: cmplx.Cos, Tanh: cmplx.Tanh, Sigmoid: sigmoid, Softplus: softplus,
		Expm1: func(z complex128) complex128 { return cmplx.Exp(z) - 1 },
		Log1p: func(z complex128) complex128 { return cmplx.Log(1 + z) },
	} {
		functions[g.Unary(op, x)] = func(z, _ complex128) complex128 { return f(z) }
	}
	for e, f := range functions {
		r, bounded := rand.New(rand.NewPCG(1, 2)), 0
		enclosure := g.Compile(leaves, []Expr{e}).Enclose([]int{0, 1}, []int{0})
		enclosure.Load()
		for range 2000 {
			box := make([]Rectangle, 2)
			for i := range box {
				lo := 4 * r.NormFloat64()
				box[i] = Rectangle{lo, lo + math.Exp(r.NormFloat64()), math.Exp(r.NormFloat64())}
			}
			enclosure.Real([]Rectangle{{Lo: box[0].Lo, Hi: box[0].Hi}, {Lo: box[1].Lo, Hi: box[1].Hi}})
			enclosure.Complex(box)
			bound := enclosure.Continued(0)
			if math.IsNaN(bound.Largest()) {
				continue
			}
			bounded++
			point := func(b Rectangle) complex128 { // often on the boundary
				return complex(b.Lo+(b.Hi-b.Lo)*min(max(2*r.Float64()-0.5, 0), 1), b.Im*min(max(4*r.Float64()-2, -1), 1))
			}
			for range 20 {
				v, slack := f(point(box[0]), point(box[1])), 1e-12*(1+bound.Largest())
				if !(real(v) >= bound.Lo-slack && real(v) <= bound.Hi+slack && math.Abs(imag(v)) <= bound.Im+slack) {
					t.Fatalf("%s on %v is %v, outside %v", g.String(e), box, v, bound)
				}
			}
		}
		if bounded < 500 {
			t.Errorf("%s has only %d bounds", g.String(e), bounded)
		}
	}
}

func TestEnclosuresFollowTheBranchOfTheRealBox(t *testing.T) {
	g := New()
	x := g.Fresh(1)[0]
	enclosure := g.Compile([]Expr{x}, []Expr{g.Add(g.Unary(Abs, x), g.Unary(Floor, x))}).Enclose([]int{0}, []int{0})
	enclosure.Load()
	enclosure.Real([]Rectangle{{Lo: -0.75, Hi: -0.25}})
	enclosure.Complex([]Rectangle{{-2, 1, 1}})
	if got := enclosure.Continued(0); got != (Rectangle{-2, 1, 1}) || enclosure.Range(0).Broken {
		t.Errorf("−x − 1 is in %v", got)
	}
	if enclosure.Real([]Rectangle{{Lo: 0.5, Hi: 1.5}}); !enclosure.Range(0).Broken {
		t.Error("a jump was missed")
	}
}
