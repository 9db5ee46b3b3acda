package moments

import (
	"math"
	"slices"

	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/stack"
)

// highestPower is the largest exponent whose Hermite expansion is accurate.
const highestPower = 12

// power writes a function of the Gaussian state X alone as a sum of terms |X|^p and sign(X)|X|^p, or declines.
// It follows the function's operations on each side of the root, and at the root, so its spelling is free.
func (x *expander) power(e expr.Expr) poly {
	on := func(sign float64) poly {
		p := (&side{x, sign, map[expr.Expr]poly{}}).of(e)
		for _, t := range p {
			if !dense.Finite(t.coefficient.Value()) {
				decline("its function of the Gaussian state is not finite at the root, or on one side of it")
			} else if t.power < 0 || t.power > highestPower {
				decline("it has the power %g of the Gaussian state, and the range is 0 to %d", t.power, highestPower)
			}
		}
		return p
	}
	right, left, half := on(1), on(-1), expr.Const(0.5)
	even, odd := x.scale(x.add(right, left), half), x.scale(x.subtract(right, left), half)
	for i := range odd {
		odd[i].odd = 1
	}
	jump := x.subtract(on(0), single(key{}, even.constantPart()))
	return x.add(even, odd, x.multiply(jump, x.subtract(constant(1), x.offRoot())))
}

// offRoot is sign(X)², which is 0 until X has a variance and 1 from then on.
func (x *expander) offRoot() poly { return ofTime(x.level(0)) }

// side writes functions of X as sums of powers of |X|, where X has the given sign about its root.
type side struct {
	*expander
	sign  float64
	known map[expr.Expr]poly
}

func (s *side) of(e expr.Expr) poly {
	stack.Guard()
	if e.IsConst() {
		return single(key{}, e)
	}
	if _, ok := s.known[e]; !ok {
		s.known[e] = s.apply(s.g.Node(e))
	}
	return s.known[e]
}

func (s *side) apply(n expr.Node) poly {
	switch n.Op {
	case expr.State:
		return s.add(constant(s.gaussian.root), single(key{power: 1}, expr.Const(s.sign)))
	case expr.Select:
		if signOf(s.of(n.A)) != 0 {
			return s.of(n.B)
		}
		return s.of(n.C)
	case expr.Pick:
		return s.of(s.g.Pick(n.Index, expr.Const(numberOf(s.of(n.A)))))
	case expr.Exp:
		if product := s.g.Node(n.A); product.Op == expr.Mul && s.g.Node(product.B).Op == expr.Log {
			return raised(s.of(s.g.Node(product.B).A), numberOf(s.of(product.A)))
		}
	}
	a, b := s.of(n.A), s.of(n.B)
	switch n.Op {
	case expr.Add:
		return s.add(a, b)
	case expr.Sub:
		return s.subtract(a, b)
	case expr.Neg:
		return s.subtract(nil, a)
	case expr.Mul, expr.Times:
		return s.multiply(a, b)
	case expr.Div:
		if len(b) == 0 {
			return constant(math.NaN())
		}
		return s.multiply(a, raised(b, -1))
	case expr.Sqrt:
		return raised(a, 0.5)
	case expr.Pow:
		return raised(a, numberOf(b))
	case expr.Sign:
		return constant(signOf(a))
	case expr.Abs:
		return s.scale(a, expr.Const(signOf(a)))
	case expr.Min, expr.Max:
		if (signOf(s.subtract(a, b)) < 0) == (n.Op == expr.Min) {
			return a
		}
		return b
	case expr.Less, expr.LessEq, expr.Equal, expr.NotEqual:
		return constant(expr.Apply(n.Op, signOf(s.subtract(a, b)), 0))
	}
	return constant(expr.Apply(n.Op, numberOf(a), numberOf(b)))
}

func requirePower(ok bool) {
	if !ok {
		decline("as written, it is neither linear in the states nor a power of one Gaussian state")
	}
}

// signOf is the sign that all the terms of a sum of powers share.
func signOf(p poly) float64 {
	if len(p) == 0 {
		return 0
	}
	sign := math.Copysign(1, p[0].coefficient.Value())
	requirePower(!slices.ContainsFunc(p, func(t term) bool { return !(sign*t.coefficient.Value() > 0) }))
	return sign
}

// numberOf is the value of a sum of powers that is constant.
func numberOf(p poly) float64 {
	requirePower(len(p) == 0 || len(p) == 1 && p[0].power == 0)
	return p.constantPart().Value()
}

// raised is a power of a single term.
func raised(p poly, exponent float64) poly {
	if requirePower(len(p) <= 1); len(p) == 0 {
		return constant(math.Pow(0, exponent))
	}
	return single(key{power: tidy(p[0].power * exponent)}, expr.Const(math.Pow(p[0].coefficient.Value(), exponent)))
}
