package moments

import (
	"math"

	"monro/engine/law"

	"gonum.org/v1/gonum/floats"
)

// mode is a Hermite polynomial in the expansion of a power, with the square of its coefficient.
// In the tail one mode stands for many, and its order is not whole.
type mode struct{ order, weight float64 }

const (
	exactModes   = 4
	highestOrder = 8000
)

// hermiteModes expands |x|^p sign(x)^odd in orthonormal Hermite polynomials, and leaves out the one of order 0 or 1.
// The coefficients obey c(n+2) = c(n) (p − n)/√((n+1)(n+2)). Their squares fall only as n^−(p+3/2), and what depends
// on n is smooth in log n, so the tail is replaced by the Gauss rule of its weights in log n.
func hermiteModes(p float64, odd int) []mode {
	c := law.NormalAbsoluteMoment(p + float64(odd))
	left := law.NormalAbsoluteMoment(2*p) - c*c
	var modes []mode
	var orders, weights []float64
	for n := float64(odd); n < highestOrder; n += 2 {
		if c *= (p - n) / math.Sqrt((n+1)*(n+2)); c == 0 {
			return modes
		}
		left -= c * c
		if len(modes) < exactModes || n < p {
			modes = append(modes, mode{n + 2, c * c})
		} else {
			orders, weights = append(orders, math.Log(n+2)), append(weights, c*c)
		}
	}
	// The rest goes where it gives the right sum of weight/n.
	orders, weights = append(orders, math.Log(highestOrder*(p+1.5)/(p+0.5))), append(weights, max(left, 0))
	if p < 1 {
		return append(modes, gaussRule(orders, weights, 14)...)
	}
	return append(modes, gaussRule(orders, weights, 8)...)
}

// gaussRule compresses weighted logarithms of orders: the Stieltjes procedure gives the Jacobi matrix of their
// orthogonal polynomials.
func gaussRule(points, weights []float64, nodes int) []mode {
	total := floats.Sum(weights)
	var diagonal, links []float64
	current, before, next := make([]float64, len(points)), make([]float64, len(points)), make([]float64, len(points))
	for i, w := range weights {
		current[i] = math.Sqrt(w / total)
	}
	for j, link := 0, 0.0; j < nodes; j++ {
		floats.AddScaled(floats.MulTo(next, points, current), -link, before)
		diagonal = append(diagonal, floats.Dot(next, current))
		floats.AddScaled(next, -diagonal[j], current)
		link = math.Sqrt(floats.Dot(next, next))
		floats.Scale(1/link, next)
		before, current, next = current, next, before
		links = append(links, link)
	}
	var modes []mode
	for _, atom := range law.Gauss(diagonal, links[:nodes-1], total) {
		modes = append(modes, mode{math.Exp(atom.Value), atom.Weight})
	}
	if modes == nil {
		decline("the Hermite expansion of its power could not be computed")
	}
	return modes
}
