package wgsl

import (
	"time"

	"monro/engine/kernel/tape"
)

// Routine is a tape that is ready to run on the paths.
type Routine struct {
	paths  *Paths
	shader shader
	// arguments gives a dispatch its own words and its inputs.
	arguments func(w Work) ([4]uint32, []byte)
	// The work of a lane's step, the work that a dispatch may have, and the least that this may fall to where a
	// dispatch's overhead alone takes too long. All are in the units of tape.Code.Cost.
	cost, budget, least float64
	most                int  // lanes in a dispatch
	checks              bool // whether it reports on the compensation

	// Uncompensated is set once a step in float32 has found that the shader compiler dropped its rounding errors.
	Uncompensated bool
}

// Work is some steps of consecutive paths.
type Work struct {
	Slot, Lanes, Steps int
	K                  int64
	Shared             []byte // the streams, each tape.Span steps long
	// The routine's two arguments. The second counts lanes, so it rises from one dispatch to the next.
	Seed, FirstPath uint64
}

// A dispatch should take about this long: enough to hide its overhead, and far below any watchdog's patience.
const dispatchTime = 20 * time.Millisecond

// Stride is how many steps of that many paths make one dispatch.
func (r *Routine) Stride(lanes int) int {
	return int(min(max(r.budget/r.cost/float64(max(lanes, tile)), 1), tape.Span))
}

// Run submits the work, and returns while the last of it is under way.
func (r *Routine) Run(w Work) {
	p := r.paths
	p.copied = copied{}
	for done := 0; done < w.Lanes && p.err == nil; {
		p.leave(1) // With one dispatch under way and the next in the queue, the device is never idle.
		lanes := min(tape.RoundUp(int(min(r.budget/r.cost/float64(w.Steps), 1<<30))+1, workgroupSize), r.most, w.Lanes-done)
		part := w
		part.FirstPath += uint64(done)
		own, inputs := r.arguments(part)
		c := call{lanes: lanes, steps: w.Steps, slot: w.Slot + done, own: own, output: done}
		finished := p.dispatch(r.shader, c, inputs, workgroups(lanes), 1, 8)
		p.running = append(p.running, func() {
			result, took := finished()
			r.Uncompensated = r.Uncompensated || r.checks && result[0] == 0
			r.pace(float64(lanes)*float64(w.Steps)*r.cost, took)
		})
		done += lanes
	}
}

// pace fits the budget to the time that a dispatch took, unless that was too small to tell.
func (r *Routine) pace(work float64, took time.Duration) {
	if work > r.budget/4 {
		r.budget = max(work*min(8, float64(dispatchTime)/float64(took+1)), r.least)
	}
}

// leave waits until at most n of the routines' dispatches are unfinished.
func (p *Paths) leave(n int) {
	for ; len(p.running) > n; p.running = p.running[1:] {
		p.running[0]()
	}
}

// Finish waits for the routines.
func (p *Paths) Finish() { p.leave(0) }
