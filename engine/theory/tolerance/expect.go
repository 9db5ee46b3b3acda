package tolerance

// Quadrature is the error that one cell of a quadrature aims at, by the number of draws that are integrated together.
var Quadrature = [...]float64{1: 1e-14, 2: 1e-12, 3: 1e-9, 4: 1e-9}

const (
	// Expectation is the largest bound on a quadrature's error at which its result is used.
	Expectation = 1e-5
	// Improbable is the probability of a cell below which a value with no bound, or none at all, is judged by one point.
	Improbable = 1e-13
	// Floor is the fraction of a value's range on a cell below which its size is not followed: the error is then below rounding.
	Floor = 1e-6
	// Resolution is the width below which a cell is not split, because float64 has too few numbers in it.
	Resolution = 0x1p-47
)
