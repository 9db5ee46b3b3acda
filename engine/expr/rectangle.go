package expr

import "math"

// Rectangle is the complex numbers whose real part is from Lo to Hi and whose imaginary part is at most Im in size.
// With Im = 0 it is a real interval, whose ends may be infinite. A NaN in it means that nothing is known.
//
// The methods enclose a function's values on a rectangle, up to rounding, with the same bits on every platform.
// Where Im is not 0 they also certify that the function is analytic there, or give NaN.
type Rectangle struct{ Lo, Hi, Im float64 }

var unknown = Rectangle{math.NaN(), math.NaN(), math.NaN()}

// Largest bounds the modulus from above.
func (a Rectangle) Largest() float64 { return max(-a.Lo, a.Hi) + a.Im }

// Least bounds the modulus, and the size of the real part, from below.
func (a Rectangle) Least() float64 { return max(a.Lo, -a.Hi, 0) }

// Point reports whether a holds one number only.
func (a Rectangle) Point() bool { return a.Lo == a.Hi && a.Im == 0 }

func (a Rectangle) real() float64 { return max(-a.Lo, a.Hi) }

func (a Rectangle) hull(b Rectangle) Rectangle {
	return Rectangle{min(a.Lo, b.Lo), max(a.Hi, b.Hi), max(a.Im, b.Im)}
}

func (a Rectangle) neg() Rectangle { return Rectangle{-a.Hi, -a.Lo, a.Im} }

func (a Rectangle) add(b Rectangle) Rectangle {
	return Rectangle{a.Lo + b.Lo, a.Hi + b.Hi, a.Im + b.Im}
}

// times multiplies two bounds, of which one may be infinite.
func times(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return float64(a * b)
}

func (a Rectangle) mul(b Rectangle) Rectangle {
	p, q, r, s, im := times(a.Lo, b.Lo), times(a.Lo, b.Hi), times(a.Hi, b.Lo), times(a.Hi, b.Hi), times(a.Im, b.Im)
	return Rectangle{min(p, q, r, s) - im, max(p, q, r, s) + im, times(a.real(), b.Im) + times(b.real(), a.Im)}
}

func (a Rectangle) square() Rectangle {
	least, most := a.Least(), a.real()
	return Rectangle{times(least, least) - times(a.Im, a.Im), times(most, most), times(most+most, a.Im)}
}

func (a Rectangle) reciprocal() Rectangle {
	switch y := a.Im; {
	case a.Lo > 0 && y > 0:
		near := 1 / (a.Lo + times(y, y/a.Lo))
		return Rectangle{min(near, 1/(a.Hi+times(y, y/a.Hi))), 1 / a.Lo, min(y/a.Lo, 0.5) / a.Lo}
	case a.Lo >= 0 && a.Hi > 0 && y == 0:
		return Rectangle{Lo: 1 / a.Hi, Hi: 1 / math.Abs(a.Lo)}
	case a.Hi <= 0 && a.Lo < 0:
		return a.neg().reciprocal().neg()
	case y == 0:
		return Rectangle{Lo: math.Inf(-1), Hi: math.Inf(1)}
	}
	return unknown
}

// rising encloses a rising function on the real part.
func (a Rectangle) rising(op Op) Rectangle {
	return Rectangle{Lo: Quick(op, a.Lo, 0), Hi: Quick(op, a.Hi, 0)}
}

// elementary encloses a function of one operand. A real interval is first cut down to the function's domain.
func (a Rectangle) elementary(op Op) Rectangle {
	switch op {
	case Exp, Expm1:
		return a.exp(op)
	case Sqrt, Log, Log1p:
		return a.branched(op)
	case Sin, Cos:
		return a.wave(op)
	}
	return a.logistic(op)
}

// exp follows from e^z = e^x·(cos y + i·sin y).
func (a Rectangle) exp(op Op) Rectangle {
	out, shift := a.rising(op), truth(op == Expm1)
	fall := min(times(a.Im, a.Im)/2, 2) // at least 1 − cos y
	out.Im = times(out.Hi+shift, min(a.Im, 1))
	out.Lo = min(out.Lo-times(out.Lo+shift, fall), out.Hi-times(out.Hi+shift, fall))
	return out
}

// branched encloses a function that is analytic to the right of its branch point.
func (a Rectangle) branched(op Op) Rectangle {
	point := -truth(op == Log1p)
	if a.Im == 0 {
		a.Lo = max(a.Lo, point)
		return a.rising(op)
	}
	if !(a.Lo > point) {
		return unknown
	}
	a.Hi += a.Im
	out := a.rising(op)
	if out.Im = min(a.Im/(a.Lo-point), math.Pi/2); op == Sqrt {
		out.Im = a.Im / 2 / out.Lo
	}
	return out
}

// wave follows from sin z = sin x·cosh y + i·cos x·sinh y.
func (a Rectangle) wave(op Op) Rectangle {
	out := Rectangle{Lo: -1, Hi: 1}
	if a.Hi-a.Lo < 2*math.Pi {
		ends, phase := a.rising(op), truth(op == Sin)/4
		reaches := func(turn float64) bool {
			return math.Floor(a.Hi/(2*math.Pi)-turn) >= a.Lo/(2*math.Pi)-turn
		}
		if !reaches(phase + 0.5) {
			out.Lo = min(ends.Lo, ends.Hi)
		}
		if !reaches(phase) {
			out.Hi = max(ends.Lo, ends.Hi)
		}
	}
	if a.Im != 0 {
		grown := expm1(a.Im)
		sinh := (grown + grown/(grown+1)) / 2
		out = out.mul(Rectangle{Lo: 1, Hi: grown + 1 - sinh})
		out.Im = sinh
	}
	return out
}

// logistic encloses σ, tanh z = 2σ(2z) − 1, and softplus, whose derivative is σ. With D = 1/(2·cosh x + 2·cos y),
// σ(z) = σ(x) + (2σ(x) − 1)·(1 − cos y)·D + i·D·sin y, which has poles at ±iπ.
func (a Rectangle) logistic(op Op) Rectangle {
	out := a.rising(op)
	if a.Im == 0 {
		return out
	}
	scale := 1 + truth(op == Tanh)
	lo, hi, y := times(scale, a.Lo), times(scale, a.Hi), times(scale, a.Im)
	if !(y < 3.1 || lo > 0.05 || hi < -0.05) {
		return unknown
	}
	half, _ := sincos(min(y, math.Pi) / 2)
	fall := times(2*half, half)
	d := func(x float64) float64 {
		t := exp(-math.Abs(x))
		return t / (times(1+t, 1+t) - times(t+t, fall))
	}
	peak := d(max(lo, -hi, 0))
	below, above, im := times(fall, peak), times(fall, peak), times(min(y, 1), peak)
	switch {
	case op == Softplus:
		below, above, im = times(y, im), times(y, im), times(y, Quick(Sigmoid, hi, 0)+above)
	case fall <= 1: // the real part rises with x
		below, above = times(fall, d(lo)), times(fall, d(hi))
	}
	return Rectangle{out.Lo - times(scale, below), out.Hi + times(scale, above), times(scale, im)}
}

func (a Rectangle) pow(b Rectangle) Rectangle {
	if !b.Point() || b.Lo != math.Trunc(b.Lo) || !(math.Abs(b.Lo) <= maxProductPower) {
		return a.branched(Log).mul(b).exp(Exp)
	}
	out := Rectangle{Lo: 1, Hi: 1}
	for n := int(math.Abs(b.Lo)); n > 0; n, a = n>>1, a.square() {
		if n&1 == 1 {
			out = out.mul(a)
		}
	}
	if b.Lo < 0 {
		return out.reciprocal()
	}
	return out
}
