package moments

import (
	"fmt"
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory/recurrence"
	"monro/engine/theory/tolerance"
)

// point is an observable at one step. What is not known is NaN.
type point struct {
	value, err, slope, bias float64
	quadratic               bool
	rough                   bool   // its relative error is above tolerance.Rough
	missing                 string // why it has no value
}

// curve holds points by their step.
type curve map[float64]point

func absent(why string) point {
	return point{value: math.NaN(), err: math.NaN(), slope: math.NaN(), bias: math.NaN(), missing: why}
}

// point reads an observable off a sample. The slope is taken against the logarithm of shifted.
func (e *equation) point(row int, s *recurrence.Sample, shifted float64) point {
	p, value := absent(""), s.Outputs[row]
	p.err = s.Errors[row] + e.inexact*math.Abs(value)
	switch bound := math.Abs(value) + p.err; {
	case !dense.Finite(bound):
		return absent("it is not finite in float64")
	case bound < tolerance.Underflow:
		p.value, p.err = 0, bound
	case p.err <= tolerance.Given*math.Abs(value):
		p.value, p.slope = value, math.Log1p(s.Growth[row]/value)/math.Log1p(1/shifted)
	default:
		p.err, p.missing = bound, fmt.Sprintf("its size is under %.2g, and rounding hides the rest", 1.1*bound)
	}
	p.rough = p.value != 0 && p.err > tolerance.Rough*math.Abs(value)
	if p.quadratic = e.isQuadratic(row); p.quadratic && p.missing == "" {
		p.bias = e.atMeans(row, s)
	}
	return p
}

func addCurve(r *api.ExactMeans, name string, c curve) {
	quadratic := false
	for _, k := range r.K {
		p := c[k]
		variance := p.value - p.bias
		if math.Abs(variance) < 30*p.err {
			variance = math.NaN()
		}
		if p.value != 0 && p.missing == "" {
			r.Error = max(r.Error, p.err/math.Abs(p.value))
		}
		r.Observables[name], r.Errors[name] = append(r.Observables[name], p.value), append(r.Errors[name], p.err)
		r.SquaredBias[name], r.Variance[name] = append(r.SquaredBias[name], p.bias), append(r.Variance[name], variance)
		r.LocalSlope[name], quadratic = append(r.LocalSlope[name], p.slope), quadratic || p.quadratic
	}
	if !quadratic {
		delete(r.SquaredBias, name)
		delete(r.Variance, name)
	}
}

// isQuadratic reports whether an observable has degree two, in the states alone.
func (e *equation) isQuadratic(row int) bool {
	p := e.observables[row]
	return slices.ContainsFunc(p, func(t term) bool { return t.i > 0 }) &&
		!slices.ContainsFunc(p, func(t term) bool { return t.j > e.d || !t.coefficient.IsConst() })
}

// atMeans evaluates a quadratic observable at the means of the variables. A mean within its error counts as 0.
func (e *equation) atMeans(row int, s *recurrence.Sample) float64 {
	mean := func(i int) float64 {
		if at := e.total(pair(0, min(i, e.d))); math.Abs(s.U[at]) > 30*math.Abs(s.UErrors[at]) {
			return s.U[at]
		}
		return 0
	}
	var total sum
	for _, t := range e.observables[row] {
		total.add(t.coefficient.Value()*s.Factors[t.time], exactly(mean(t.i)*mean(t.j)))
	}
	return total.net()
}
