package dense

// BandRow is one row of a linear system: its entries from column First on, and its right side.
type BandRow[T float64 | complex128] struct {
	First   int
	Entries []T
	Right   T
}

// SolveBand solves a system in which no row starts more than lower columns before its diagonal, by Gaussian
// elimination. It overwrites the rows. Rows are exchanged if the pivot is less than threshold times the largest candidate.
// A singular system yields a large multiple of its null vector. The last bits depend on the platform.
func SolveBand[T float64 | complex128](rows []BandRow[T], lower int, size func(T) float64, threshold float64, x []T) {
	for k := range rows {
		active := rows[k:min(k+lower+1, len(rows))]
		best, largest := 0, -1.0
		for i := range active {
			if row := &active[i]; row.First == k && len(row.Entries) > 0 && size(row.Entries[0]) > largest {
				best, largest = i, size(row.Entries[0])
			}
		}
		if own := active[0]; own.First != k || len(own.Entries) == 0 || size(own.Entries[0]) < threshold*largest {
			active[0], active[best] = active[best], active[0]
		}
		if largest <= 0 {
			active[0].Entries = append([]T{1e-60}, active[0].Entries[min(1, len(active[0].Entries)):]...)
		}
		for i := 1; i < len(active); i++ {
			if active[i].First == k {
				active[i].eliminate(&active[0])
			}
		}
	}
	for k := len(rows) - 1; k >= 0; k-- {
		sum := rows[k].Right
		for j, a := range rows[k].Entries[1:] {
			sum -= a * x[k+1+j]
		}
		x[k] = sum / rows[k].Entries[0]
	}
}

// eliminate removes the row's first entry with a pivot row that starts in the same column.
func (e *BandRow[T]) eliminate(pivot *BandRow[T]) {
	e.First++
	if len(e.Entries) == 0 {
		return
	}
	lead := e.Entries[0]
	e.Entries = e.Entries[1:]
	if lead == 0 {
		return
	}
	factor, source := lead/pivot.Entries[0], pivot.Entries[1:]
	for len(e.Entries) < len(source) {
		e.Entries = append(e.Entries, 0)
	}
	target, j := e.Entries[:len(source)], 0
	for ; j+4 <= len(source); j += 4 { // unrolled, since a loop's turn is dear in WebAssembly
		t, s := (*[4]T)(target[j:]), (*[4]T)(source[j:])
		t[0], t[1], t[2], t[3] = t[0]-factor*s[0], t[1]-factor*s[1], t[2]-factor*s[2], t[3]-factor*s[3]
	}
	for ; j < len(source); j++ {
		target[j] -= factor * source[j]
	}
	e.Right -= factor * pivot.Right
}
