package study

import (
	"errors"
	"math/bits"
	"time"

	"monro/engine/api"
	"monro/engine/ensemble"
	"monro/engine/fault"
	"monro/engine/kernel"
	"monro/engine/wire"
)

// sweepTask is one share of a sweep. Exact cells are dealt out whole. Sampled cells differ too much in cost for that, so
// each share runs its part of the paths of every one.
type sweepTask struct {
	plan   *sweepPlan
	host   kernel.Host
	share  ensemble.Share
	weight int64

	cells   []int // in the order of work
	done    int
	current *cellWork
	news    []message
}

// cellWork is a sampled cell under way.
type cellWork struct {
	experiments []experiment
	goal        goal
	done        int
	task        task // of the experiment after those that are done, once it has started
	partials    wire.Writer
}

func (s *sweep) start(host kernel.Host, share ensemble.Share) (task, error) {
	first, end := share.Range(wholeWeight)
	t := &sweepTask{plan: s.sweepPlan, host: host, share: share, weight: end - first}
	for i, cell := range s.Grid.coarseFirst() {
		// Reversing the bits spreads neighbours over the range, and so over the shares.
		if place := int64(bits.Reverse32(uint32(i))); !s.Exact || first <= place && place < end {
			t.cells = append(t.cells, cell)
		}
	}
	return t, nil
}

func (t *sweepTask) advance(_ goal, deadline time.Time) (api.Progress, error) {
	work := t.sample
	if t.plan.Exact {
		work = t.derive
	}
	for t.done < len(t.cells) {
		fraction, err := fault.Contain(func() (float64, error) { return work(t.cells[t.done], deadline) })
		if errors.Is(err, fault.ErrInternal) {
			fraction, err = t.fail(err)
		}
		if err != nil {
			return api.Progress{}, err
		}
		if t.done < len(t.cells) && time.Until(deadline) <= 0 {
			return api.Progress{Fraction: (float64(t.done) + fraction) / float64(len(t.cells))}, nil
		}
	}
	return api.Progress{Done: true, Fraction: 1}, nil
}

// report ends the work on the current cell.
func (t *sweepTask) report(weight int64, data []byte) {
	t.close()
	t.news = append(t.news, message{t.cells[t.done], weight, data})
	t.done++
}

// fail ends the current cell with an error of its model. An error of the host stops the whole sweep instead.
func (t *sweepTask) fail(err error) (float64, error) {
	t.report(0, []byte(err.Error()))
	return 0, nil
}

func (t *sweepTask) derive(cell int, _ time.Time) (float64, error) {
	p := t.plan
	request := api.TheoryRequest{Source: p.source(cell), At: p.At, State: p.State, Direction: p.Direction, Quick: p.Quick, Brief: true}
	var answer any
	var err error
	if p.Exponents {
		answer, err = exponents(request)
	} else {
		answer, err = Theory(request)
	}
	if err != nil {
		return t.fail(err)
	}
	t.report(wholeWeight, api.Encode(answer))
	return 0, nil
}

// sample does the next piece of a cell, and says how much of the current cell is then done.
func (t *sweepTask) sample(cell int, deadline time.Time) (float64, error) {
	w := t.current
	if w == nil {
		c, err := t.plan.sampled(cell)
		if err != nil {
			return t.fail(err)
		}
		t.current = &cellWork{experiments: c.experiments(), goal: goal{k: c.steps}}
		return 0, nil
	}
	if w.done == len(w.experiments) {
		t.report(t.weight, w.partials)
		return 0, nil
	}
	if w.task == nil {
		started, err := w.experiments[w.done].start(t.host, t.share)
		if err != nil {
			return 0, err
		}
		w.task = started
	}
	progress, err := w.task.advance(w.goal, deadline)
	if _, isFault := errors.AsType[*kernel.FaultError](err); isFault {
		return t.fail(err)
	}
	fraction := (float64(w.done) + progress.Fraction) / float64(len(w.experiments))
	if progress.Done {
		w.task.take(&w.partials, true)
		w.task.close()
		w.task, w.done = nil, w.done+1
	}
	return fraction, err
}

func (t *sweepTask) take(w *wire.Writer, _ bool) {
	w.Len(len(t.news))
	for _, m := range t.news {
		w.Uint(uint64(m.cell))
		w.Int(m.weight)
		w.Bytes(m.data)
	}
	t.news = nil
}

func (t *sweepTask) close() {
	if t.current != nil && t.current.task != nil {
		t.current.task.close()
	}
	t.current = nil
}
