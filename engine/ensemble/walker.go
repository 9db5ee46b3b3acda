package ensemble

import (
	"errors"
	"time"

	"monro/engine/kernel"
	"monro/engine/stats"
)

// machine is a kernel.Machine or a kernel.GPUMachine.
type machine interface {
	Start(slot, count int, seed uint64, firstPath int64)
	Stride(count int) int64
	Advance(slot, count int, k, n int64)
	Window() int
	Observe(slot, count int, k int64) (diverged int, err error)
	Sample(observable, first, every, count int) []float64
	State(slot, j int) float64
	Tally(into []stats.Tally, block, firstGroup int, quantiles bool)
	Err() error
	Close()
}

// View shows consecutive paths at one step. It is valid during one Visit.
type View struct {
	K        int64
	First    int64 // the number of the first path
	Count    int
	Diverged int

	machine machine
	slot    int
}

// Values holds an observable on count paths, evenly spaced from path First + i on.
func (v View) Values(observable, i, every, count int) []float64 {
	return v.machine.Sample(observable, i, every, count)
}

// State is one coordinate of the states of path First + i.
func (v View) State(i, coordinate int) float64 { return v.machine.State(v.slot+i, coordinate) }

// Visitor looks at the paths as they go by.
type Visitor interface {
	// Next is the first step after k at which it wants a view. It is given one at each goal too.
	Next(k int64) int64
	Visit(v View)
}

// Walker moves one share of an ensemble. It works in rounds, each of which takes every batch in turn to the same step.
// Resident paths have short rounds, so that they stay together. Streamed paths have one round for each goal.
type Walker struct {
	ensemble     Ensemble
	visitor      Visitor
	machine      machine
	first, count int64
	batchSize    int64

	k, seen int64 // where the last round ended, and its last visit; both −1 before the first
	round   *round
}

type round struct {
	visitor     Visitor
	since, end  int64 // visits come after since
	isGoal      bool
	done, count int64 // paths that have reached the end, out of those that must
	// The current batch's step, which is −1 before its start, and its last visit.
	k, seen int64
}

// Walk prepares a share of the paths. The walker must be closed.
func (e Ensemble) Walk(host kernel.Host, share Share, visitor Visitor) (*Walker, error) {
	gpu, onGPU := host.(kernel.GPU)
	batch := e.batchSize()
	var err error
	if onGPU {
		if batch, err = gpu.Batch(e.Program, batch); err != nil {
			return nil, err
		}
	}
	w := &Walker{ensemble: e, visitor: visitor, batchSize: int64(batch), k: -1, seen: -1}
	w.first, w.count = e.pathsOf(share)
	slots := int(max(w.count, 1))
	if e.Streamed {
		slots = min(slots, batch)
	}
	if onGPU {
		w.machine, err = gpu.Open(e.Program, slots, batch, e.Paths)
	} else {
		w.machine, err = e.Program.Open(host, slots)
	}
	return w, err
}

// stride is the most steps in one call.
func (w *Walker) stride() int64 { return w.machine.Stride(int(min(w.count, w.batchSize))) }

// Close frees the paths.
func (w *Walker) Close() { w.machine.Close() }

// Furthest is the least goal that can still be met: the step that some path has reached or is bound for.
func (w *Walker) Furthest() int64 {
	if w.round != nil {
		return w.round.end
	}
	return max(w.k, 0)
}

// Fraction is how much of the way to the goal has been covered.
func (w *Walker) Fraction(goal int64) float64 {
	k, r := float64(max(w.k, 0)), w.round
	switch {
	case r == nil && w.seen == goal:
		return 1
	case r == nil || goal == 0:
		return k / float64(max(goal, 1))
	}
	from, batch := k, float64(min(w.batchSize, r.count-r.done))
	if w.ensemble.Streamed {
		from = 0
	}
	covered := float64(r.done)*(float64(r.end)-from) + batch*max(float64(r.k)-from, 0)
	return (from + covered/float64(r.count)) / float64(goal)
}

// Revisit makes the next Advance show the goal just met to another visitor, for the ensemble's first paths.
func (w *Walker) Revisit(visitor Visitor, paths int64) {
	if count := min(w.count, paths-w.first); count > 0 {
		w.round = &round{visitor: visitor, since: w.k - 1, end: w.k, isGoal: true, count: count}
		w.beginBatch()
	}
}

// Advance works towards a goal of at least Furthest until the deadline, and reports whether it is met.
func (w *Walker) Advance(goal int64, deadline time.Time) (bool, error) {
	if w.count == 0 {
		w.k, w.seen = goal, goal
	}
	for started := false; w.round != nil || w.seen < goal; started = true {
		if started && time.Until(deadline) <= 0 {
			return false, nil
		}
		if w.round == nil {
			w.beginRound(goal)
		}
		if err := w.move(); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (w *Walker) beginRound(goal int64) {
	end := goal
	if k := max(w.k, 0); !w.ensemble.Streamed {
		end = min(goal, k+w.stride(), 4*k+3) // Early rounds are short, for an early picture.
	}
	w.round = &round{visitor: w.visitor, since: w.seen, end: end, isGoal: end == goal, count: w.count}
	w.beginBatch()
}

func (w *Walker) beginBatch() {
	w.round.k, w.round.seen = w.k, w.round.since
	if w.ensemble.Streamed {
		w.round.k = -1
	}
}

// move does one short piece of the current round.
func (w *Walker) move() error {
	r := w.round
	slot, count := int(r.done), int(min(w.batchSize, r.count-r.done))
	if w.ensemble.Streamed {
		slot = 0
	}
	visit := r.visitor.Next(r.seen)
	if r.isGoal && r.seen < r.end {
		visit = min(visit, r.end)
	}
	switch stop := min(visit, r.end); {
	case r.k < 0:
		w.machine.Start(slot, count, w.ensemble.Seed, w.first+r.done)
		r.k = 0
	case r.k < stop:
		steps := min(stop-r.k, w.stride())
		w.machine.Advance(slot, count, r.k, steps)
		r.k += steps
	case r.k == visit:
		switch err := w.show(slot, count); {
		case errors.Is(err, kernel.ErrAgain):
			r.k = -1
		case err != nil:
			return err
		default:
			r.seen = visit
		}
	case r.done+int64(count) < r.count:
		r.done += int64(count)
		w.beginBatch()
	default:
		w.k, w.seen, w.round = r.end, r.seen, nil
	}
	return w.machine.Err()
}

func (w *Walker) show(slot, count int) error {
	r, window := w.round, w.machine.Window()
	for i := 0; i < count; i += window {
		n := min(window, count-i)
		diverged, err := w.machine.Observe(slot+i, n, r.k)
		if err != nil {
			return err
		}
		r.visitor.Visit(View{r.k, w.first + r.done + int64(i), n, diverged, w.machine, slot + i})
	}
	return nil
}
