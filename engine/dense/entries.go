package dense

import (
	"math"
	"slices"
)

// Scaled is c·x.
func Scaled(c float64, x []float64) []float64 {
	y := make([]float64, len(x))
	AddScaled(y, c, x)
	return y
}

// ScaledMatrix is c·a.
func ScaledMatrix(c float64, a [][]float64) [][]float64 {
	b := make([][]float64, len(a))
	for i, row := range a {
		b[i] = Scaled(c, row)
	}
	return b
}

// ScaledRows is diag(c)·a.
func ScaledRows(c []float64, a [][]float64) [][]float64 {
	b := make([][]float64, len(a))
	for i, row := range a {
		b[i] = Scaled(c[i], row)
	}
	return b
}

// Shifted is a + cI.
func Shifted(a [][]float64, c float64) [][]float64 {
	b := ScaledMatrix(1, a)
	for i := range b {
		b[i][i] += c
	}
	return b
}

// Block picks rows and columns.
func Block(a [][]float64, rows, columns []int) [][]float64 {
	b := Pick(a, rows)
	for i, row := range b {
		b[i] = Pick(row, columns)
	}
	return b
}

// Scatter is the vector of length n that holds x at the given places.
func Scatter(n int, at []int, x []float64) []float64 {
	y := make([]float64, n)
	for i, j := range at {
		y[j] = x[i]
	}
	return y
}

// Diagonal lists the diagonal.
func Diagonal(a [][]float64) []float64 {
	d := make([]float64, len(a))
	for i := range a {
		d[i] = a[i][i]
	}
	return d
}

// IsZero reports whether every entry is 0.
func IsZero(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return v != 0 })
}

// Norm is the Euclidean length.
func Norm(x []float64) float64 { return math.Sqrt(Dot(x, x)) }

// Downstream marks the places that the given ones reach, where j acts on i if a[i][j] is not zero.
func Downstream(a [][]float64, from []int) []bool {
	reached := make([]bool, len(a))
	queue := slices.Clone(from)
	for _, j := range from {
		reached[j] = true
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for i, row := range a {
			if !reached[i] && row[queue[0]] != 0 {
				reached[i], queue = true, append(queue, i)
			}
		}
	}
	return reached
}

// Plus is a + b.
func Plus(a, b [][]float64) [][]float64 {
	sum := make([][]float64, len(a))
	for i := range a {
		sum[i] = Along(a[i], 1, b[i])
	}
	return sum
}

// Where lists the numbers below n that pass a test.
func Where(n int, test func(int) bool) []int {
	var found []int
	for i := range n {
		if test(i) {
			found = append(found, i)
		}
	}
	return found
}

// Support lists where x is not zero.
func Support(x []float64) []int { return Where(len(x), func(i int) bool { return x[i] != 0 }) }

// Cleared is x with 0 for each entry whose size is below a floor.
func Cleared(x []float64, floor float64) []float64 {
	kept := Where(len(x), func(i int) bool { return !(math.Abs(x[i]) < floor) })
	return Scatter(len(x), kept, Pick(x, kept))
}

// Dominance is the least by which a diagonal entry exceeds the sizes of the others in its row.
// If it is positive, the flow dx/dt = −ax shrinks the largest coordinate at that rate.
func Dominance(a [][]float64) float64 {
	least := math.Inf(1)
	for i, row := range a {
		margin := row[i] + math.Abs(row[i])
		for _, v := range row {
			margin -= math.Abs(v)
		}
		least = min(least, margin)
	}
	return least
}
