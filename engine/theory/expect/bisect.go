package expect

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
