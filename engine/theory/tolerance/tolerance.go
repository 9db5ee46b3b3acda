// Package tolerance names the thresholds by which theory decides that two numbers are equal, or that one is 0.
// Each is relative, unless its comment says otherwise.
package tolerance

import "math"

// Tie is the absolute gap below which two exponents are equal.
const Tie = 1e-9

// Same reports whether two exponents are equal.
func Same(a, b float64) bool { return a == b || math.Abs(a-b) < Tie }

// Below reports whether one exponent is less than another.
func Below(a, b float64) bool { return a < b-Tie }

// Round clears the last digits of an exponent, so that 0.6 · 1.3 reads 0.78.
func Round(v float64) float64 { return math.Round(v*1e12)/1e12 + 0 }

const (
	// SumRounding is the rounding error of a sum, beside the size of its terms.
	SumRounding = 4e-16
	// Typed is the share of its terms below which a sum of the model's own constants is 0, as 0.1 + 0.2 − 0.3 is.
	Typed = 1e-13
	// AtRoot is the same for a sum that holds a root or a derivative there, whose last digits may be wrong.
	AtRoot = 1e-9
	// OnEdge is the distance from a kink or a jump, beside the root's size or 1, within which the root lies on it.
	OnEdge = 1e-10
	// Residual is the drift, beside its terms, at which a search that no longer gains has found a root.
	Residual = 1e-9
	// NewtonStep bounds the last step of Newton's method on a path, beside 1 + |x|.
	NewtonStep = 1e-8
	// Decimal is the distance within which a root is tried at a short decimal.
	Decimal = 1e-11
	// NearDecimal is the same for a flat root, which a search comes less near.
	NearDecimal = 1e-4
	// Distinct is the distance, beside their size or 1, beyond which two roots are different ones.
	Distinct = 1e-3
	// Eigenvalue is the share of a matrix's size below which the sign of an eigenvalue is not known.
	Eigenvalue = 1e-13
	// Variance is the share of a second moment that rounding leaves of a variance of 0.
	Variance = 1e-24
	// Derivative is the largest estimated error of a derivative from differences that is used.
	Derivative = 1e-4
	// Symmetry is the error of a Jacobian from coarse differences.
	Symmetry = 1e-7
	// SphereMean is the standard error above which a mean over sampled directions is not used.
	SphereMean = 0.02
)
