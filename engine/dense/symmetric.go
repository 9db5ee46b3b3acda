package dense

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// SymmetricEigen returns the eigenvalues of the symmetric part of a in rising order and, if asked, the eigenvectors
// as rows. It returns nil if a is not finite. Its last bits depend on the platform.
func SymmetricEigen(a [][]float64, withVectors bool) (values []float64, vectors [][]float64) {
	n, size := len(a), LargestEntry(a)
	if !Finite(size) {
		return nil, nil
	}
	// gonum panics where it rescales a tiny block itself, so it is given entries from 1e-60 to 1.
	_, exponent := math.Frexp(size)
	part := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			if v := math.Ldexp(a[i][j]/2+a[j][i]/2, -exponent); math.Abs(v) > 1e-60 {
				part.SetSym(i, j, v)
			}
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(part, withVectors) {
		return nil, nil
	}
	values = eigen.Values(nil)
	for i, v := range values {
		values[i] = math.Ldexp(v, exponent)
	}
	if withVectors {
		var columns mat.Dense
		eigen.VectorsTo(&columns)
		vectors = Transpose(Rows(columns.RawMatrix().Data, n))
	}
	return values, vectors
}

// Extremes returns the least and the largest eigenvalue of the symmetric part of a, or NaN.
func Extremes(a [][]float64) (least, largest float64) {
	values, _ := SymmetricEigen(a, false)
	if values == nil {
		return math.NaN(), math.NaN()
	}
	return values[0], values[len(values)-1]
}

// OperatorNorm is the largest singular value of a.
func OperatorNorm(a [][]float64) float64 {
	_, largest := Extremes(Product(Transpose(a), a))
	return math.Sqrt(max(largest, 0))
}
