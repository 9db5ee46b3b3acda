package expr

import "math"

// Quick is Apply for the many nodes of a quadrature. It too has the same bits on every platform, and its elementary
// functions are some twenty times quicker, but their last bits are not those of the kernels.
func Quick(op Op, a, b float64) float64 {
	switch op {
	case Exp:
		return exp(a)
	case Expm1:
		return expm1(a)
	case Log:
		return log(a)
	case Log1p:
		return log1p(a)
	case Sin:
		sin, _ := sincos(a)
		return sin
	case Cos:
		_, cos := sincos(a)
		return cos
	case Tanh:
		e := expm1(-2 * math.Abs(a))
		return math.Copysign(e/(e+2), a)
	case Sigmoid:
		return 1 / (1 + exp(-a))
	case Softplus:
		return max(a, 0) + log1p(exp(-math.Abs(a)))
	case Pow:
		if a > 0 && a != 1 && b != 0 {
			return exp(float64(b * log(a)))
		}
	}
	return Apply(op, a, b)
}

// Each constant is split so that its first part times a whole number below 2^20 is exact.
const (
	ln2High    = 0x1.62e42feep-1
	ln2Low     = math.Ln2 - ln2High
	halfPiHigh = 0x1.921fb544p0
	halfPiLow  = math.Pi/2 - halfPiHigh
)

// horner sums a power series, without fused products.
func horner(x float64, coefficients ...float64) float64 {
	sum := 0.0
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = coefficients[i] + float64(sum*x)
	}
	return sum
}

// smallExpm1 is 2r/(r·coth(r/2) − r), by Bernoulli's series, for |r| ≤ ln 2 / 2.
func smallExpm1(r float64) float64 {
	return (r + r) / (horner(float64(r*r), 2, 1./6, -1./360, 1./15120, -1./604800, 1./23950080, -691./653837184000) - r)
}

func exp(x float64) float64 {
	if !(math.Abs(x) < 750) {
		return max(x, 0) * math.MaxFloat64
	}
	n := math.Floor(float64(x*math.Log2E) + 0.5)
	fraction := 1 + smallExpm1(x-float64(n*ln2High)-float64(n*ln2Low))
	if math.Abs(n) > 1000 {
		return math.Ldexp(fraction, int(n))
	}
	return float64(fraction * math.Float64frombits(uint64(int64(n)+1023)<<52))
}

func expm1(x float64) float64 {
	if math.Abs(x) <= math.Ln2/2 {
		return smallExpm1(x)
	}
	return exp(x) - 1
}

// log sums the series of 2·artanh((m − 1)/(m + 1)), for a fraction m from 1/√2 to √2.
func log(x float64) float64 {
	if !(x > 0 && x <= math.MaxFloat64) {
		return math.Log(x) // infinite or NaN
	}
	bits := math.Float64bits(x)
	m, exponent := math.Float64frombits(bits&(1<<52-1)|1022<<52), int(bits>>52)-1022
	if x < 0x1p-1022 {
		m, exponent = math.Frexp(x)
	}
	if m < math.Sqrt2/2 {
		m, exponent = m+m, exponent-1
	}
	s, n := (m-1)/(m+1), float64(exponent)
	series := horner(float64(s*s), 2, 2./3, 2./5, 2./7, 2./9, 2./11, 2./13, 2./15, 2./17, 2./19, 2./21)
	return float64(n*ln2High) + (float64(s*series) + float64(n*ln2Low))
}

func log1p(x float64) float64 {
	u := 1 + x
	if u == 1 || u > math.MaxFloat64 {
		return x
	}
	return float64(log(u) * (x / (u - 1)))
}

func sincos(x float64) (sin, cos float64) {
	if !(math.Abs(x) < 1e6) {
		return Apply(Sin, x, 0), Apply(Cos, x, 0)
	}
	n := math.Floor(float64(x*(2/math.Pi)) + 0.5)
	r := x - float64(n*halfPiHigh) - float64(n*halfPiLow)
	t := float64(-r * r)
	sin = float64(r * horner(t, 1, 1./6, 1./120, 1./5040, 1./362880, 1./39916800, 1./6227020800, 1./1307674368000))
	cos = horner(t, 1, 1./2, 1./24, 1./720, 1./40320, 1./3628800, 1./479001600, 1./87178291200, 1./20922789888000)
	for range int(n) & 3 {
		sin, cos = cos, -sin
	}
	return sin, cos
}
