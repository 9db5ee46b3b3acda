package dense

import (
	"cmp"
	"math"
	"slices"
)

// SingularPivot is the size of a pivot, once the matrix is equilibrated, below which a matrix counts as singular.
const SingularPivot = 1e-10

// NullSpace describes the null space of a square matrix.
type NullSpace struct {
	Pivots    []int       // the coordinates that parametrise it
	Right     [][]float64 // n × m: a basis, whose rows at the pivots are the identity
	Left      [][]float64 // m × n: the left null vectors, with Left · Right = I
	Projector [][]float64 // Right · Left
}

// NewNullSpace finds the null space of a. The sizes, if given, are those of the terms that were summed for each entry.
// It reports false if the eigenvalue 0 is defective; Right is set even then.
func NewNullSpace(a, sizes [][]float64) (NullSpace, bool) {
	n := len(a)
	scaled, rows, columns := equilibrate(a, sizes)
	right, pivots := nullBasis(scaled)
	if len(right) == 0 {
		return NullSpace{Right: make([][]float64, n), Projector: Zeros(n, n)}, true
	}
	for m, vector := range right {
		for j := range vector {
			vector[j] *= columns[pivots[m]] / columns[j]
		}
	}
	k := NullSpace{Pivots: pivots, Right: Transpose(right)}
	left, _ := nullBasis(Transpose(scaled))
	if len(left) != len(right) {
		return k, false
	}
	for _, vector := range left {
		for i := range vector {
			vector[i] /= rows[i]
		}
	}
	var err error
	if k.Left, err = Solve(Product(left, k.Right), left); err != nil {
		return k, false
	}
	k.Projector = Product(k.Right, k.Left)
	return k, LargestEntry(k.Projector) < 1e8
}

// equilibrate divides the rows of a and then its columns by their largest entries or sizes, so that its rank does not
// depend on units.
func equilibrate(a, sizes [][]float64) (scaled [][]float64, rows, columns []float64) {
	n := len(a)
	scaled, rows, columns = Zeros(n, n), make([]float64, n), make([]float64, n)
	for i, row := range a {
		size := row
		if sizes != nil {
			size = sizes[i]
		}
		rows[i] = cmp.Or(max(Largest(row), Largest(size)), 1)
		for j, v := range row {
			columns[j] = max(columns[j], math.Abs(v)/rows[i], math.Abs(size[j])/rows[i])
		}
	}
	for j := range columns {
		// A column this small may be rounding that the sizes do not show.
		columns[j] = max(columns[j], 1e-4)
		for i, row := range a {
			scaled[i][j] = row[j] / rows[i] / columns[j]
		}
	}
	return scaled, rows, columns
}

// nullBasis returns a basis of the null space of a, and the coordinates at which it is the identity. It eliminates
// with full pivoting, preferring later columns, so that those coordinates come early.
func nullBasis(a [][]float64) (basis [][]float64, free []int) {
	n := len(a)
	if max(Dominance(a), Dominance(ScaledMatrix(-1, a))) > SingularPivot {
		return nil, nil
	}
	rows := Rows(slices.Concat(a...), n)
	var used []int
	for rank := range n {
		best, row, column := SingularPivot, -1, 0
		for j := n - 1; j >= 0; j-- {
			for i := rank; i < n; i++ {
				if size := math.Abs(rows[i][j]); size > best {
					best, row, column = 4*size, i, j
				}
			}
		}
		if row < 0 {
			break
		}
		rows[rank], rows[row] = rows[row], rows[rank]
		for i, other := range rows {
			if i != rank {
				AddScaled(other, -other[column]/rows[rank][column], rows[rank])
				other[column] = 0
			}
		}
		used = append(used, column)
	}
	free = Where(n, func(j int) bool { return !slices.Contains(used, j) })
	for _, j := range free {
		vector := make([]float64, n)
		vector[j] = 1
		for rank, column := range used {
			vector[column] = -rows[rank][j] / rows[rank][column]
		}
		basis = append(basis, vector)
	}
	return basis, free
}
