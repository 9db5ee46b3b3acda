package wgsl

import (
	"cmp"
	"encoding/binary"
	"math"
	"sync"
	"time"

	"monro/engine/kernel/tape"
)

// tile is TILE in frame.wgsl.
const tile = tape.MaxTile

// Layout says what a device's memory holds: first the output streams, and then the paths.
type Layout struct {
	Streams, Window int // the output streams, and the lanes of each
	Slots, Words    int // the paths, and the words of each
	// The states take the columns from First to Gap, and from Gathered to the end. A varying index finds only the latter.
	First, Gap, Gathered int
}

func (l Layout) isState(column int) bool {
	return column >= l.First && column < l.Gap || column >= l.Gathered
}

// offset is the byte at which a slot's tile starts.
func (l Layout) offset(slot int) int { return 8*l.Streams*l.Window + 4*l.Words*(slot/tile*tile) }

// Paths is an ensemble's memory on a device. After an error it does nothing more, and reads as zeros.
type Paths struct {
	Layout
	memory                Memory
	shaders               []shader
	survey, tally, sample shader
	running               []func() // each waits for a routine's dispatch
	copied                copied
	err                   error
}

// copied holds the paths of some slots, until the next dispatch.
type copied struct {
	first, end int
	bytes      []byte
}

// Open takes the memory.
func Open(device Device, l Layout) (*Paths, error) {
	memory, err := device.Open(l.offset(tape.RoundUp(l.Slots, tile)))
	if err != nil {
		return nil, err
	}
	p := &Paths{Layout: l, memory: memory}
	p.compileSummaries()
	return p, nil
}

// Close frees the memory.
func (p *Paths) Close() { p.memory.Close() }

// Err is the first thing that has gone wrong.
func (p *Paths) Err() error { return p.err }

// shader waits until it is compiled. The device compiles several at once.
type shader func() Shader

func (p *Paths) compile(source string, constants, numbers []byte, scratch int) shader {
	wait := p.memory.Compile(source, constants, numbers, scratch)
	p.shaders = append(p.shaders, sync.OnceValue(func() Shader {
		compiled, err := wait()
		p.fail(err)
		return compiled
	}))
	return p.shaders[len(p.shaders)-1]
}

// Ready waits for every shader so far, and returns Err.
func (p *Paths) Ready() error {
	for _, wait := range p.shaders {
		wait()
	}
	return p.err
}

// call is Call in frame.wgsl.
type call struct {
	lanes, steps, slot, output int
	own                        [4]uint32
}

// dispatch submits work, and returns what waits for its results.
func (p *Paths) dispatch(s shader, c call, inputs []byte, columns, rows, resultSize int) func() ([]byte, time.Duration) {
	if s(); p.err != nil {
		return p.await(nil, resultSize)
	}
	head := appendWords(nil, uint32(c.lanes), uint32(c.steps), uint32(p.offset(c.slot)/4), 0, uint32(2*p.Window), uint32(2*c.output), 0, 0)
	return p.await(s().Dispatch(appendWords(head, c.own[:]...), inputs, columns, rows, resultSize), resultSize)
}

func (p *Paths) await(pending Pending, size int) func() ([]byte, time.Duration) {
	return func() ([]byte, time.Duration) {
		if p.err == nil {
			bytes, took, err := pending()
			if p.err = err; err == nil {
				return bytes, took
			}
		}
		return make([]byte, size), 0
	}
}

// Fetch starts to copy paths from the device, and returns what waits for them. Number then reads that copy.
func (p *Paths) Fetch(slot, count int) func() {
	first, end := slot/tile*tile, tape.RoundUp(min(slot+count, p.Slots), tile)
	size := p.offset(end) - p.offset(first)
	arrived := p.await(p.memory.Read(p.offset(first), size), size)
	return func() {
		bytes, _ := arrived()
		p.copied = copied{first, end, bytes}
	}
}

// fetchBytes is how much is copied when a path is missing from the copy.
const fetchBytes = 1 << 20

// Number is a wide column of a path. A state is paired once a step in float32 has touched it.
func (p *Paths) Number(slot, column int, paired bool) float64 {
	if slot < p.copied.first || slot >= p.copied.end {
		p.Fetch(slot, fetchBytes/4/p.Words+1)()
	}
	bits := binary.LittleEndian.Uint64(p.copied.bytes[tape.Place(tile, p.Words, slot-p.copied.first, column, true):])
	if paired {
		return float64(math.Float32frombits(uint32(bits))) + float64(math.Float32frombits(uint32(bits>>32)))
	}
	return math.Float64frombits(bits)
}

// Paired rewrites a tape so that it reads states as a step in float32 leaves them: as a head and a tail.
// A path that such a step has lost has NaN in its first state.
func (l Layout) Paired(t *tape.Tape) *tape.Tape {
	return t.Rewrite(func(to *tape.Tape, in tape.Instr) tape.Value {
		v := to.Emit(in)
		if (in.Op == tape.Load || in.Op == tape.Gather) && l.isState(int(in.Imm)) {
			return v.Do(tape.Low).Do(tape.Widen).Add(v.Do(tape.High).Do(tape.Widen))
		}
		return v
	})
}

func (p *Paths) fail(err error) { p.err = cmp.Or(p.err, err) }
