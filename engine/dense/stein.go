package dense

// Contracts reports whether the spectral radius of a is below 1, by squaring it.
func Contracts(a [][]float64) bool {
	for range 40 {
		switch size := LargestEntry(a) * float64(len(a)); {
		case size < 0.5:
			return true
		case !(size < 1e100):
			return false
		}
		a = Product(a, a)
	}
	return false
}

// Stein returns the Σ with Σ = aΣaᵀ + c, for an a that contracts. It sums Σ aʲc(aʲ)ᵀ by doubling.
func Stein(a, c [][]float64) [][]float64 {
	for ; LargestEntry(a) > 1e-20; a = Product(a, a) {
		c = Plus(c, Product(Product(a, c), Transpose(a)))
	}
	return c
}
