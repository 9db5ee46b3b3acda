package law

import (
	"math"
	"sync"

	"monro/engine/dense"
	"monro/engine/expr"
)

// Atom is a weighted value.
type Atom struct{ Value, Weight float64 }

var legendreRules sync.Map

// Legendre returns the n-point Gauss rule of the uniform law on (−1, 1), in rising order. It must not be changed.
func Legendre(n int) []Atom {
	if rule, ok := legendreRules.Load(n); ok {
		return rule.([]Atom) //nolint:forcetypeassert // Nothing else is stored.
	}
	rule, size := make([]Atom, n), float64(n)
	for i := range (n + 1) / 2 {
		x, slope := expr.Quick(expr.Sin, math.Pi*float64(n-1-2*i)/float64(2*n+1), 0), 0.0
		for range 6 { // Newton's method, from within 1/(8n²) of the node
			p, before := x, 1.0
			for k := 2.0; k <= size; k++ {
				p, before = (float64((k+k-1)*x*p)-float64((k-1)*before))/k, p
			}
			slope = size * (before - float64(x*p)) / ((1 - x) * (1 + x))
			x -= p / slope
		}
		weight := 1 / ((1 - x) * (1 + x) * slope * slope)
		rule[i], rule[n-1-i] = Atom{-x, weight}, Atom{x, weight}
	}
	legendreRules.Store(n, rule)
	return rule
}

// Hermite returns the n-point Gauss rule of the standard normal law. Its last bits depend on the platform.
func Hermite(n int) []Atom {
	links := make([]float64, n-1)
	for k := range links {
		links[k] = math.Sqrt(float64(k + 1))
	}
	return Gauss(make([]float64, n), links, 1)
}

// Gauss returns the Gauss rule of a measure, in rising order, from its mass and the tridiagonal Jacobi matrix of its
// orthonormal polynomials (Golub and Welsch, 1969). It is empty if the eigenvalues cannot be found. Its last bits
// depend on the platform.
func Gauss(diagonal, links []float64, mass float64) []Atom {
	jacobi := dense.Zeros(len(diagonal), len(diagonal))
	for k, v := range diagonal {
		if jacobi[k][k] = v; k > 0 {
			jacobi[k][k-1], jacobi[k-1][k] = links[k-1], links[k-1]
		}
	}
	nodes, vectors := dense.SymmetricEigen(jacobi, true)
	rule := make([]Atom, len(nodes))
	for i, node := range nodes {
		rule[i] = Atom{node, mass * vectors[i][0] * vectors[i][0]}
	}
	return rule
}
