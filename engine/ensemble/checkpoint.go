package ensemble

import (
	"cmp"
	"slices"

	"monro/engine/stats"
	"monro/engine/wire"
)

// TracedPaths is how many paths are kept whole, and TracedCoordinates how many coordinates of their states.
const (
	TracedPaths       = 8
	TracedCoordinates = 8
)

// Levels are those of the quantiles.
var Levels = []float64{0.05, 0.25, 0.5, 0.75, 0.95}

// Checkpoint summarises paths at one step.
type Checkpoint struct {
	K               int64
	Paths, Diverged int64
	// Traces holds the observables and then the first coordinates of each traced path that has been seen.
	Traces     [TracedPaths][]float64
	Estimates  []Estimate // one for each observable
	GroupSizes []float64

	tallies []stats.Tally // dropped once all paths are in
}

// Estimate describes one observable over the paths.
type Estimate struct {
	Mean, Stderr          float64
	Quantiles, GroupMeans []float64
	Tail                  stats.Tail
}

// checkpoints is a list in order of k.
type checkpoints []*Checkpoint

// at finds the checkpoint at k, or adds an empty one.
func (list *checkpoints) at(k int64, observables int) *Checkpoint {
	i, found := slices.BinarySearchFunc(*list, k, func(c *Checkpoint, k int64) int { return cmp.Compare(c.K, k) })
	if !found {
		*list = slices.Insert(*list, i, &Checkpoint{K: k, tallies: make([]stats.Tally, observables)})
	}
	return (*list)[i]
}

// dropGoalsBefore forgets earlier goals that are off the grid, so that memory does not grow with the number of calls.
func (list *checkpoints) dropGoalsBefore(k int64) {
	*list = slices.DeleteFunc(*list, func(c *Checkpoint) bool { return c.K < k && !isCheckpoint(c.K) })
}

func (c *Checkpoint) write(w *wire.Writer) {
	w.Int(c.Paths)
	w.Int(c.Diverged)
	for _, trace := range c.Traces {
		w.Floats(trace)
	}
	for i := range c.tallies {
		c.tallies[i].Moments.Write(w)
		c.tallies[i].Histogram.Write(w)
	}
}

func (c *Checkpoint) read(r *wire.Reader) {
	c.Paths += r.Int()
	c.Diverged += r.Int()
	for i := range c.Traces {
		if trace := r.Floats(); len(trace) > 0 {
			c.Traces[i] = trace
		}
	}
	for i := range c.tallies {
		c.tallies[i].Moments.Read(r)
		c.tallies[i].Histogram.Read(r)
	}
	c.Estimates = nil
}

func (c *Checkpoint) estimate(watch Watch) {
	if c.Estimates != nil {
		return
	}
	c.Estimates = make([]Estimate, len(c.tallies))
	for i := range c.tallies {
		t, e := &c.tallies[i], &c.Estimates[i]
		e.Mean, e.Stderr = t.Moments.Estimate()
		e.Quantiles, e.GroupMeans = t.Histogram.Quantiles(Levels), t.Moments.GroupMeans()
		e.Tail = t.Tail(watch.Powers[i])
		c.GroupSizes = t.Moments.GroupSizes()
	}
}
