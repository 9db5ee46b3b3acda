package dense

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
)

// Schur is the complex Schur form H = U T Uᴴ, with U unitary and T upper triangular, both stored by rows.
// H need be neither symmetric nor diagonalisable. Its last bits depend on the platform.
type Schur struct {
	n    int
	u, t []complex128
}

// NewSchur computes the Schur form of a square matrix.
func NewSchur(h [][]float64) (*Schur, error) {
	n, t := len(h), slices.Concat(h...)
	if !AllFinite(t) {
		return nil, errors.New("the matrix is not finite")
	}
	var impl gonum.Implementation
	tau, work := make([]float64, n-1), make([]float64, min(n, 64)*n)
	impl.Dgehrd(n, 0, n-1, t, n, tau, work, len(work))
	u := slices.Clone(t)
	impl.Dorghr(n, 0, n-1, u, n, tau, work, len(work))
	for i := 2; i < n; i++ {
		clear(t[i*n : i*n+i-1])
	}
	re, im := make([]float64, n), make([]float64, n)
	if impl.Dhseqr(lapack.EigenvaluesAndSchur, lapack.SchurOrig, n, 0, n-1, t, n, re, im, u, n, work, len(work)) > 0 {
		return nil, errors.New("the eigenvalues did not converge")
	}
	s := &Schur{n: n, u: widen(u), t: widen(t)}
	for i := range n - 1 {
		if im[i] > 0 {
			s.split(i, complex(re[i], im[i]))
		}
	}
	return s, nil
}

// Eigenvalues returns those of a square matrix alone, or nil if they cannot be found. It balances the matrix first, as
// mat.Eigen does, but leaves the code for eigenvectors out of the engine that a page loads.
func Eigenvalues(a [][]float64) []complex128 {
	n, t := len(a), slices.Concat(a...)
	if n == 0 || !AllFinite(t) {
		return nil
	}
	var impl gonum.Implementation
	_, exponent := math.Frexp(Largest(t))
	for i, v := range t {
		t[i] = math.Ldexp(v, -exponent)
	}
	re, im, work := make([]float64, n), make([]float64, n), make([]float64, 64*n+4160) // Dgehrd's blocks need the last part
	lo, hi := impl.Dgebal(lapack.PermuteScale, n, t, n, re)
	impl.Dgehrd(n, lo, hi, t, n, im[1:], work, len(work))
	if impl.Dhseqr(lapack.EigenvaluesOnly, lapack.SchurNone, n, lo, hi, t, n, re, im, nil, 1, work, len(work)) > 0 {
		return nil
	}
	values := make([]complex128, n)
	for i := range values {
		values[i] = complex(math.Ldexp(re[i], exponent), math.Ldexp(im[i], exponent))
	}
	return values
}

// split makes the 2×2 block at row i triangular, by rotating its eigenvector for lambda onto the first axis.
func (s *Schur) split(i int, lambda complex128) {
	n := s.n
	a, b := lambda-s.t[(i+1)*n+i+1], s.t[(i+1)*n+i]
	r := complex(math.Hypot(cmplx.Abs(a), cmplx.Abs(b)), 0)
	a, b = a/r, b/r
	for j := range n {
		p, q := &s.t[i*n+j], &s.t[(i+1)*n+j]
		*p, *q = cmplx.Conj(a)**p+cmplx.Conj(b)**q, a**q-b**p
	}
	for _, m := range [][]complex128{s.t, s.u} {
		for j := range n {
			p, q := &m[j*n+i], &m[j*n+i+1]
			*p, *q = a**p+b**q, cmplx.Conj(a)**q-cmplx.Conj(b)**p
		}
	}
	s.t[(i+1)*n+i] = 0
}

// Shifted is the Schur form of H + cI.
func (s *Schur) Shifted(c float64) *Schur {
	shifted := &Schur{s.n, s.u, slices.Clone(s.t)}
	for i := range s.n {
		shifted.t[i*s.n+i] += complex(c, 0)
	}
	return shifted
}

// Eigenvalues returns the eigenvalues of H.
func (s *Schur) Eigenvalues() []complex128 {
	values := make([]complex128, s.n)
	for i := range values {
		values[i] = s.t[i*s.n+i]
	}
	return values
}

// Margin is the least real part of an eigenvalue of H. The flow dx/dt = −Hx is stable when it is positive.
func (s *Schur) Margin() float64 {
	least := math.Inf(1)
	for _, v := range s.Eigenvalues() {
		least = min(least, real(v))
	}
	return least
}

// Covariance returns the Σ with HΣ + ΣHᵀ = C, for a symmetric C. The margin must be positive.
func (s *Schur) Covariance(c [][]float64) [][]float64 {
	x := s.Tensor(slices.Concat(c...), 2)
	sigma := make([][]float64, s.n)
	for i := range sigma {
		sigma[i] = make([]float64, s.n)
		for j := range sigma[i] {
			sigma[i][j] = (x[i*s.n+j] + x[j*s.n+i]) / 2
		}
	}
	return sigma
}

// Tensor returns the X for which H applied along each index of X in turn sums to C. Both have the given number of
// indices and are stored by rows. With two indices this is the method of Bartels and Stewart (1972).
func (s *Schur) Tensor(c []float64, indices int) []float64 {
	n, x := s.n, widen(c)
	for range indices {
		x = s.turn(x, func(i, j int) complex128 { return cmplx.Conj(s.u[j*n+i]) })
	}
	for at := len(x) - 1; at >= 0; at-- {
		var diagonal complex128
		for index, stride := 0, 1; index < indices; index, stride = index+1, stride*n {
			i := at / stride % n
			diagonal += s.t[i*n+i]
			for j := i + 1; j < n; j++ {
				x[at] -= s.t[i*n+j] * x[at+(j-i)*stride]
			}
		}
		x[at] /= diagonal
	}
	for range indices {
		x = s.turn(x, func(i, j int) complex128 { return s.u[i*n+j] })
	}
	result := make([]float64, len(x))
	for i, v := range x {
		result[i] = real(v)
	}
	return result
}

// turn applies a matrix along the last index of x, and moves that index to the front.
func (s *Schur) turn(x []complex128, entry func(i, j int) complex128) []complex128 {
	out, row, rest := make([]complex128, len(x)), make([]complex128, s.n), len(x)/s.n
	for i := range s.n {
		for j := range row {
			row[j] = entry(i, j)
		}
		for r := range rest {
			var sum complex128
			for j, v := range x[r*s.n : (r+1)*s.n] {
				sum += row[j] * v
			}
			out[i*rest+r] = sum
		}
	}
	return out
}

func widen(values []float64) []complex128 {
	wide := make([]complex128, len(values))
	for i, v := range values {
		wide[i] = complex(v, 0)
	}
	return wide
}
