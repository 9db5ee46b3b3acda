package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"monro/engine/kernel/elementary"
	"monro/engine/kernel/tape"
	"monro/engine/kernel/wgsl"
	"monro/engine/stats"
)

// GPU is a host with a device beside it. The host computes the functions of k, and steps the witnesses.
type GPU struct {
	Host
	Device wgsl.Device
	// Emulating is told why, whenever some paths need float64.
	Emulating func(reason string)
}

// ErrAgain says that float32 has failed some paths. Started again, they take their steps in float64.
var ErrAgain = errors.New("the paths must start again")

// Why float32 fails.
const (
	lostCorrections = "the shader compiler has removed the corrections that keep small increments"
	lostRange       = "a value is undefined or too large for float32, as when a path diverges"
	lostDigits      = "float32 has too few digits for this run"
)

// Float64 in integers takes about as long a step for one path as for many. Below fewPaths it is slower than a CPU, and
// is refused after step longRun.
const fewPaths, longRun = 1 << 16, 1e6

// A device's batch has up to deviceBatch paths, if they fit in batchBytes with their outputs.
const deviceBatch, batchBytes = 1 << 20, 128 << 20

// Batch is how many paths should advance together on the device, given how many would on a CPU.
func (g GPU) Batch(p *Program, onCPU int) (int, error) {
	software, err := g.Device.IsSoftware()
	size := onCPU
	for !software && size < min(deviceBatch, onCPU<<8) && 2*size*(p.PathBytes()+8*p.streams()) <= batchBytes {
		size *= 2
	}
	return size, err
}

// GPUMachine is a Machine whose paths are on a device, in batches that each start at a multiple of the window.
// Starts and observables are in float64. Steps are in float32 for as long as that keeps the answer.
type GPUMachine struct {
	*Program
	gpu     GPU
	paths   int64 // of the whole ensemble
	device  *wgsl.Paths
	witness *Machine

	routines      [phases]*wgsl.Routine // in float64, but for incrementing
	observePaired *wgsl.Routine
	batches       []batch
	reasons       map[int64]string // why the batch with a first path needs float64
	observed      observation
	refusal       error
}

type batch struct {
	firstPath int64
	paired    bool // whether it has taken a step in float32
}

// observation is what Observe has brought back.
type observation struct {
	*batch
	count   int
	extents []stats.Extent
	heads   []float64 // the witnesses' values in each stream
}

// Open makes a machine with room for the given number of paths, out of an ensemble's. It extends the model's graph.
func (g GPU) Open(p *Program, slots, batchSize int, paths int64) (*GPUMachine, error) {
	p = p.withIncrements()
	slots = tape.RoundUp(slots, witnesses)
	window := max(min(slots, batchSize), witnesses)
	m := &GPUMachine{Program: p, gpu: g, paths: paths, batches: make([]batch, (slots+window-1)/window), reasons: map[int64]string{}}
	var err error
	if m.witness, err = p.Open(g.Host, witnesses*len(m.batches)); err != nil {
		return nil, err
	}
	c := p.columns
	layout := wgsl.Layout{Streams: p.streams(), Window: window, Slots: slots, Words: c.words, First: c.first, Gap: c.gathered, Gathered: c.gathered}
	if c.fault > 0 {
		layout.Gap = c.fault
	}
	if m.device, err = wgsl.Open(g.Device, layout); err != nil {
		m.witness.Close()
		return nil, err
	}
	m.routines[incrementing] = m.device.Translate(p.increments)
	for ph := range incrementing {
		m.routines[ph] = m.device.Interpret(p.routines[ph.body()])
	}
	m.observePaired = m.device.Interpret(elementary.Expand(layout.Paired(p.compiler.observe().tape)).Schedule())
	if err := m.Err(); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Close frees the machine.
func (m *GPUMachine) Close() {
	m.witness.Close()
	m.device.Close()
}

// Err is what has stopped the machine, if anything.
func (m *GPUMachine) Err() error { return cmp.Or(m.refusal, m.device.Err()) }

// Window is the size of a batch.
func (m *GPUMachine) Window() int { return m.device.Window }

// find gives the batch that starts at a slot, the slot of its witnesses, and the phase in which it steps.
func (m *GPUMachine) find(slot int) (*batch, int, phase) {
	i := slot / m.Window()
	if m.reasons[m.batches[i].firstPath] != "" {
		return &m.batches[i], witnesses * i, stepping
	}
	return &m.batches[i], witnesses * i, incrementing
}

func (m *GPUMachine) run(r *wgsl.Routine, ph phase, w wgsl.Work) {
	w.Lanes, w.Shared = max(w.Lanes, witnesses), m.witness.prelude(ph, w.K, w.Steps)
	r.Run(w)
}

// Start puts the paths from firstPath on, at k = 0, in a batch.
func (m *GPUMachine) Start(slot, count int, seed uint64, firstPath int64) {
	b, twins, _ := m.find(slot)
	*b = batch{firstPath: firstPath}
	m.run(m.routines[starting], starting, wgsl.Work{Slot: slot, Lanes: count, Steps: 1, Seed: seed, FirstPath: uint64(firstPath)})
	m.witness.Start(twins, witnesses, seed, firstPath)
}

// Stride is how many steps of count paths make a dispatch, in the slowest batch.
func (m *GPUMachine) Stride(count int) int64 {
	stride := tape.Span
	for i := range m.batches {
		_, _, ph := m.find(i * m.Window())
		stride = min(stride, m.routines[ph].Stride(count))
	}
	return int64(stride)
}

// Advance takes n steps from step k. The witnesses take theirs while the device works.
func (m *GPUMachine) Advance(slot, count int, k, n int64) {
	b, twins, ph := m.find(slot)
	for end := k + n; k < end && m.Err() == nil; {
		steps := min(int64(m.routines[ph].Stride(count)), end-k)
		m.run(m.routines[ph], ph, wgsl.Work{Slot: slot, Lanes: count, Steps: int(steps), K: k})
		if b.paired = ph == incrementing; b.paired {
			m.witness.Advance(twins, witnesses, k, steps)
		} else {
			m.allowFloat64(b, k+steps)
		}
		k += steps
	}
}

func (m *GPUMachine) allowFloat64(b *batch, k int64) {
	if m.paths < fewPaths && k > longRun {
		m.refusal = fmt.Errorf("the GPU cannot keep this run precise, so use the CPU: %s by step %d, "+
			"and float64 is slower there with fewer than %d paths", m.reasons[b.firstPath], k, fewPaths)
	}
}

// Observe is Machine.Observe for a batch. Its error may also be ErrAgain, or that of Err.
func (m *GPUMachine) Observe(slot, count int, k int64) (diverged int, err error) {
	b, twins, _ := m.find(slot)
	routine := m.routines[observing]
	if b.paired {
		routine = m.observePaired
	}
	m.run(routine, observing, wgsl.Work{Slot: slot, Lanes: count, Steps: 1, K: k})
	extents, heads, fetched := m.device.Survey(count), m.device.Sample(0, m.streams(), 0, 1, witnesses), m.device.Fetch(slot, witnesses)
	m.device.Finish()
	m.observed = observation{b, count, extents(), heads()}
	fetched()
	if err := m.Err(); err != nil {
		return 0, err
	}
	marked := func(stream int) int { return count - int(m.observed.extents[len(m.model.Observables)+stream].Zeros) }
	diverged, faulty := marked(streamDiverged), m.columns.fault > 0 && marked(streamFault) > 0
	if b.paired {
		if reason := m.doubt(slot, twins, k, diverged > 0 || faulty); reason != "" {
			m.reasons[b.firstPath] = reason
			m.gpu.Emulating(reason)
			m.allowFloat64(b, k)
			return 0, cmp.Or(m.refusal, ErrAgain)
		}
	}
	if faulty {
		codes := m.Sample(len(m.model.Observables)+streamFault, 0, 1, count)
		return 0, m.firstFault(slot, codes, func(slot, column int) float64 { return m.device.Number(slot, column, false) })
	}
	return diverged, nil
}

// doubt says why the batch just observed cannot stay in float32, if there is a reason.
func (m *GPUMachine) doubt(slot, twins int, k int64, lost bool) string {
	if m.routines[incrementing].Uncompensated {
		return lostCorrections
	}
	if _, err := m.witness.Observe(twins, witnesses, k); lost || err != nil {
		return lostRange
	}
	jury := newJury(m.paths, k, m.compares)
	for o, extent := range m.observed.extents[:len(m.model.Observables)] {
		want := m.witness.Values(o)
		// Rounding alone may have taken a rare path to the edge of a function's domain.
		if extent.Lowest+extent.Highest > 0 && !slices.ContainsFunc(want, func(x float64) bool { return !isFinite(x) }) {
			return lostRange
		}
		if !jury.agrees(m.Sample(o, 0, 1, witnesses), want, 0) {
			return lostDigits
		}
	}
	var got, want [witnesses]float64
	for j := range m.columns.states {
		for i := range witnesses {
			got[i], want[i] = m.State(slot+i, j), m.witness.State(twins+i, j)
		}
		if !jury.agrees(got[:], want[:], negligible) {
			return lostDigits
		}
	}
	return ""
}

// Sample is Machine.Sample. All but the witnesses' values must come from the device.
func (m *GPUMachine) Sample(observable, first, every, count int) []float64 {
	if every == 1 && first+count <= witnesses {
		return m.observed.heads[witnesses*observable+first:][:count]
	}
	return m.device.Sample(observable, 1, first, every, count)()
}

// State is Machine.State, in the batch of the last Observe.
func (m *GPUMachine) State(slot, j int) float64 {
	return m.device.Number(slot, m.columns.states[j], m.observed.paired)
}

// Tally is Machine.Tally, on the device.
func (m *GPUMachine) Tally(into []stats.Tally, block, firstGroup int, quantiles bool) {
	m.device.Tally(into, m.observed.extents, m.observed.count, block, firstGroup, quantiles)
}
