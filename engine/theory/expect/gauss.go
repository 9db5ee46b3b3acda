package expect

import "gonum.org/v1/gonum/mat"

// GaussRule returns the Gauss rule of a measure, from its mass and the Jacobi matrix of its orthogonal polynomials
// (Golub and Welsch, 1969). It returns no nodes if the eigenvalues cannot be found.
// Its last bits differ between platforms, so it must not feed a path.
func GaussRule(jacobi *mat.SymDense, mass float64) (nodes, weights []float64) {
	var eigen mat.EigenSym
	if !eigen.Factorize(jacobi, true) {
		return nil, nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for _, first := range vectors.RawRowView(0) {
		weights = append(weights, mass*first*first)
	}
	return eigen.Values(nil), weights
}

// Bisect returns a point just past where same turns false, given that it is true at lo and false at hi.
func Bisect(lo, hi float64, same func(float64) bool) float64 {
	for mid := (lo + hi) / 2; lo < mid && mid < hi && hi-lo > 1e-17; mid = (lo + hi) / 2 {
		if same(mid) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return hi
}
