package expr

import (
	"cmp"
	"math"
)

// Leading is how a value behaves as ε falls to 0: like Factor·ε^Power or, if Rate is not 0, like
// Factor·exp(Rate/ε^Order) but for terms of a lower order in the exponent. A NaN Factor means that it is not known.
type Leading struct {
	Factor, Power float64
	Rate, Order   float64
	slope         float64 // if it is not 0, the value is exactly Factor + slope·ε, or slope·ε with Power 1
	fixed         bool    // the value is exactly Factor
}

// Fixed is a value that does not depend on ε.
func Fixed(v float64) Leading { return Leading{Factor: v, fixed: true} }

// Near is x + side·ε.
func Near(x, side float64) Leading {
	if side == 0 {
		return Fixed(x)
	} else if x == 0 {
		return Leading{Factor: side, Power: 1, slope: side}
	}
	return Leading{Factor: x, slope: side}
}

var unknownLeading = Leading{Factor: math.NaN()}

// cancellation is the relative size below which a sum is taken to have lost its leading term.
const cancellation = 1e-9

// Leadings gives the leading behaviour of every node behind the roots, from that of every leaf.
// It also lists the values of ε at which a node that is affine in ε vanishes.
func (g *Graph) Leadings(roots []Expr, leaves map[Expr]Leading) (of func(Expr) Leading, zeros []float64) {
	found := map[Expr]Leading{}
	of = func(e Expr) Leading {
		if e.IsConst() {
			return Fixed(e.Value())
		}
		return found[e]
	}
	for _, e := range g.Order(roots...) {
		n, out := g.Node(e), unknownLeading
		switch a := of(n.A); {
		case n.Op.IsLeaf():
			out = leaves[e]
		case math.IsNaN(a.Factor):
		case n.Op == Select && a.Factor != 0:
			out = of(n.B)
		case n.Op == Select:
			out = of(n.C)
		case n.Op == Pick:
			if i, ok := position(a.limit(), len(g.lists[n.Index].items)); ok {
				out = of(g.lists[n.Index].items[i])
			}
		default:
			out = a.apply(n.Op, of(n.B))
		}
		if found[e] = out; out.slope != 0 {
			zeros = append(zeros, -out.limit()/out.slope)
		}
	}
	return of, zeros
}

// compare orders two values by how fast they grow.
func (a Leading) compare(b Leading) int {
	if a.Factor == 0 || b.Factor == 0 {
		return cmp.Compare(math.Abs(a.Factor), math.Abs(b.Factor))
	}
	if c := cmp.Or(cmp.Compare(math.Copysign(a.Order, a.Rate), math.Copysign(b.Order, b.Rate)), cmp.Compare(a.Rate, b.Rate)); c != 0 || a.Rate != 0 {
		return c
	}
	return cmp.Compare(b.Power, a.Power)
}

func (a Leading) limit() float64 {
	return float64(a.Factor * [...]float64{0, 1, math.Inf(1)}[1+a.compare(Leading{Factor: 1})])
}

func (a Leading) add(b Leading) Leading {
	sum := a.limit() + b.limit()
	cancels := math.Abs(a.Factor+b.Factor) <= cancellation*math.Abs(a.Factor)
	switch order := a.compare(b); {
	case math.IsNaN(b.Factor):
		return b
	case a.affine() && b.affine():
		if order == 0 && cancels {
			sum = 0
		}
		return Near(sum, a.slope+b.slope)
	case order < 0:
		return b.curved()
	case order > 0:
		return a.curved()
	case cancels || a.Rate != 0 && a.Factor < 0 != (b.Factor < 0):
		return unknownLeading
	}
	a.Factor += b.Factor
	return a.curved()
}

func (a Leading) affine() bool { return a.fixed || a.slope != 0 }

func (a Leading) curved() Leading {
	a.slope, a.fixed = 0, false
	return a
}

// Times is the product.
func (a Leading) Times(b Leading) Leading {
	if a.Order < b.Order || a.fixed && a.Order == b.Order {
		a, b = b, a
	}
	if a.Order == b.Order {
		if a.Rate += b.Rate; a.Order != 0 && math.Abs(a.Rate) <= cancellation*math.Abs(b.Rate) {
			return unknownLeading
		}
	}
	if a.Factor, a.Power, a.slope = a.Factor*b.Factor, a.Power+b.Power, a.slope*b.Factor; a.Factor == 0 {
		return Fixed(0)
	} else if !b.fixed {
		return a.curved()
	}
	return a
}

// Raised is the value to a constant power.
func (a Leading) Raised(p float64) Leading {
	return Leading{Factor: math.Pow(a.Factor, p), Power: a.Power * p, Rate: a.Rate * p, Order: a.Order, fixed: a.fixed}
}

func (a Leading) apply(op Op, b Leading) Leading {
	minus := Fixed(-1)
	if a.fixed && b.fixed && op != Guard {
		return Fixed(Apply(op, a.Factor, b.Factor))
	}
	switch op {
	case Guard:
		return a
	case Neg:
		return a.Times(minus)
	case Add:
		return a.add(b)
	case Sub:
		return a.add(b.Times(minus))
	case Mul, Times:
		return a.Times(b)
	case Div:
		return a.Times(b.Raised(-1))
	case Sqrt:
		return a.Raised(0.5)
	case Abs:
		return a.Times(a.apply(Sign, b))
	case Sign:
		return Fixed(Apply(Sign, a.Factor, 0))
	case Pow:
		if b.fixed {
			return a.Raised(b.Factor)
		}
		return b.Times(a.elementary(Log)).elementary(Exp)
	case Min, Max, Less, LessEq, Equal, NotEqual:
		switch lead := a.apply(Sub, b).Factor; {
		case math.IsNaN(lead):
			return unknownLeading
		case op > Max:
			return Fixed(Apply(op, lead, 0))
		case lead > 0 == (op == Max):
			return a
		}
		return b
	}
	return a.elementary(op)
}

func (a Leading) elementary(op Op) Leading {
	x := a.limit()
	v, large := Apply(op, x, 0), math.IsInf(x, 0)
	switch {
	case large && a.Rate == 0 && (op == Exp || op == Expm1 && x > 0):
		return Leading{Factor: 1, Rate: a.Factor, Order: -a.Power}
	case large && (op == Floor || op == Ceil || op == Softplus && x > 0), x == 0 && v == 0 && op != Floor && op != Ceil:
		return a.curved()
	case op == Floor || op == Ceil:
		if math.Abs(x-math.Round(x)) > cancellation {
			return Fixed(v)
		}
	case math.Abs(v) > cancellation && math.Abs(v) < 1/cancellation:
		return Leading{Factor: v}
	}
	return unknownLeading
}
