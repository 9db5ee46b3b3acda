package study

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"monro/engine/stats"
	"monro/engine/wire"
)

// stagger is how many consecutive steps share the samples of a stationary law. An iterate on a lattice, or a periodic
// chain, has a law at each step that cycles about the invariant one. 60 is a multiple of most short periods.
const stagger = 60

// timing says at which step each path of a stationary law gives its sample.
type timing struct {
	burnIn int64
	// spread is how many steps share the samples where a stagger does not cover the law's cycle, and 0 where it does.
	spread int64
	doubt  string // why the samples may not have the stationary law, if they may not
}

func (t timing) write(w *wire.Writer) {
	w.Int(t.burnIn)
	w.Int(t.spread)
	w.Bytes([]byte(t.doubt))
}

func readTiming(r *wire.Reader) timing { return timing{r.Int(), r.Int(), string(r.Bytes())} }

// sampledBefore is how many of the paths give their samples before step k, if those are spread. Paths take their
// turns in order, at a rate that rises and falls smoothly, as u²(1 − u)² does from 0 to 1. So the period need not be
// known: of a cycle that fits six times in the spread, under 0.3% is left.
func (t timing) sampledBefore(k, paths int64) int64 {
	u := min(max(float64(k-t.burnIn)/float64(t.spread), 0), 1)
	near := min(u, 1-u) // Rounding cannot make the share fall, if it is measured from the nearer end.
	share := float64(near*near*near) * (10 + float64(near*(float64(6*near)-15)))
	count := int64(math.Round(share * float64(paths)))
	if u > 0.5 {
		return paths - count
	}
	return count
}

// nextSampled is the first step after k at which some path gives its sample, if those are spread.
func (t timing) nextSampled(k, paths int64) int64 {
	done := t.sampledBefore(k+1, paths)
	return t.burnIn + int64(sort.Search(int(t.spread), func(i int) bool { return t.sampledBefore(t.burnIn+int64(i)+1, paths) > done }))
}

// compared gives two steps on the same phase of the stagger, at which the laws should be the same: one late in the
// burn-in, and the one after the last sample. It is nil if the samples are spread, since no two such steps are known.
func (t timing) compared() []int64 {
	if t.spread > 0 {
		return nil
	}
	return []int64{t.burnIn - t.burnIn/(3*stagger)*stagger, t.burnIn + stagger}
}

// change gathers how Y and |Y| change on each path between the compared steps. All paths take part, so it sees a
// drift that is too slight for the pilot.
type change [2]stats.Moments

// add takes the paths in blocks of a fixed size, so that the sums do not depend on the shares.
func (c *change) add(earlier, later []float64, block int) {
	differences := make([]float64, len(later))
	for i, y := range later {
		differences[i], earlier[i] = y-earlier[i], math.Abs(y)-math.Abs(earlier[i])
	}
	for i, values := range [][]float64{differences, earlier} {
		for part := range slices.Chunk(values, block) {
			c[i].Add(0, part)
		}
	}
}

func (c *change) take(w *wire.Writer) {
	for i := range c {
		c[i].Write(w)
	}
	*c = change{}
}

func (c *change) read(r *wire.Reader) {
	for i := range c {
		c[i].Read(r)
	}
}

// significant reports whether either mean has changed by more than chance allows once in 100,000 times, among that
// many paths, and by more than rounding on the scale sigma.
func (c *change) significant(paths int64, sigma float64) bool {
	if paths < 2 {
		return false
	}
	limit := -distuv.StudentsT{Sigma: 1, Nu: float64(paths - 1)}.Quantile(2.5e-6)
	for i := range c {
		if mean, stderr := c[i].Estimate(); math.Abs(mean) > limit*stderr+1e-9*sigma {
			return true
		}
	}
	return false
}
