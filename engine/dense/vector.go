package dense

import (
	"math"
	"slices"
)

// Dot is the inner product of x and the start of y.
func Dot(x, y []float64) float64 {
	sum := 0.0
	for i, v := range x {
		sum += float64(v * y[i])
	}
	return sum
}

// Sum adds the entries in order.
func Sum(x []float64) float64 {
	total := 0.0
	for _, v := range x {
		total += v
	}
	return total
}

// AddScaled adds c times x to y.
func AddScaled(y []float64, c float64, x []float64) {
	if c == 0 {
		return
	}
	for ; len(x) >= 8 && len(y) >= 8; x, y = x[8:], y[8:] { // Unrolled, because a loop's back edge is slow on WebAssembly.
		y[0] += float64(c * x[0])
		y[1] += float64(c * x[1])
		y[2] += float64(c * x[2])
		y[3] += float64(c * x[3])
		y[4] += float64(c * x[4])
		y[5] += float64(c * x[5])
		y[6] += float64(c * x[6])
		y[7] += float64(c * x[7])
	}
	for i, v := range x {
		y[i] += float64(c * v)
	}
}

// Along is x + t·u.
func Along(x []float64, t float64, u []float64) []float64 {
	y := slices.Clone(x)
	AddScaled(y, t, u)
	return y
}

// Pick returns the entries of x at the given places.
func Pick[T any, I int | int32](x []T, at []I) []T {
	y := make([]T, len(at))
	for i, j := range at {
		y[i] = x[j]
	}
	return y
}

// Largest is the size of the largest entry, or 0 if there is none.
func Largest(x []float64) float64 {
	m := 0.0
	for _, v := range x {
		m = math.Max(m, math.Abs(v))
	}
	return m
}

// Distance is the largest difference between an entry of x and that of y.
func Distance(x, y []float64) float64 { return Largest(Along(x, -1, y)) }

// Finite reports whether v is neither infinite nor NaN.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// AllFinite reports whether every entry is finite.
func AllFinite(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return !Finite(v) })
}
