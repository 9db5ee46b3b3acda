package dense

import (
	"math"
	"math/rand/v2"
	"testing"
)

// stable returns a random matrix that is not normal, and whose least eigenvalue has real part 0.1.
func stable(t *testing.T, r *rand.Rand, n int) [][]float64 {
	h := make([][]float64, n)
	for i := range h {
		for range n {
			h[i] = append(h[i], r.NormFloat64())
		}
	}
	s, err := NewSchur(h)
	if err != nil {
		t.Fatal(err)
	}
	for i := range h {
		h[i][i] += 0.1 - s.Margin()
	}
	return h
}

func TestNoResidual(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 120 {
		n, indices := 1+trial%8, 1+trial%3
		h := stable(t, r, n)
		c := make([]float64, int(math.Pow(float64(n), float64(indices))))
		for i := range c {
			c[i] = r.NormFloat64()
		}
		s, err := NewSchur(h)
		if err != nil {
			t.Fatal(err)
		}
		x := s.Tensor(c, indices)
		for at, residual := range c {
			for index, stride := 0, 1; index < indices; index, stride = index+1, stride*n {
				i := at / stride % n
				for j := range n {
					residual -= h[i][j] * x[at+(j-i)*stride]
				}
			}
			if math.Abs(residual) > 1e-9 {
				t.Fatalf("n = %d, %d indices: residual %g", n, indices, residual)
			}
		}
	}
}

func TestJordanBlock(t *testing.T) {
	s, err := NewSchur([][]float64{{1, 1}, {0, 1}})
	if err != nil {
		t.Fatal(err)
	}
	got := s.Covariance([][]float64{{0, 0}, {0, 4}})
	for i, row := range [][]float64{{1, -1}, {-1, 2}} {
		for j, want := range row {
			if math.Abs(got[i][j]-want) > 1e-14 {
				t.Fatalf("got %v", got)
			}
		}
	}
}

func TestARotationHasNoMargin(t *testing.T) {
	if s, err := NewSchur([][]float64{{0, 1}, {-1, 0}}); err != nil || s.Margin() != 0 {
		t.Fatalf("got %v (%v)", s, err)
	}
}
