package wgsl

import (
	"encoding/binary"
	"math"

	"monro/engine/stats"
)

func (p *Paths) compileSummaries() {
	threads := "const THREADS = 256u;"
	if p.Window <= 8192 { // most of those would be idle
		threads = "const THREADS = 16u;"
	}
	p.survey = p.compile(source(threads, "double", "survey"), nil, nil, 0)
	p.tally = p.compile(source(threads, "double", "tally"), nil, nil, 0)
	p.sample = p.compile(source("", "sample"), nil, nil, 0)
}

func entry(results []byte, i int) uint64 { return binary.LittleEndian.Uint64(results[8*i:]) }

func float(results []byte, i int) float64 { return math.Float64frombits(entry(results, i)) }

// Survey starts to find the extent of the first lanes of each output stream, and returns what waits for them.
func (p *Paths) Survey(lanes int) func() []stats.Extent {
	const entries, lanesEach = 6, 8192
	parts := (lanes + lanesEach - 1) / lanesEach
	arrived := p.dispatch(p.survey, call{lanes: lanes}, nil, parts, p.Streams, 8*entries*parts*p.Streams)
	return func() []stats.Extent {
		results, _ := arrived()
		extents := make([]stats.Extent, p.Streams)
		for i := range parts * p.Streams {
			at := func(j int) uint64 { return entry(results, entries*i+j) }
			extents[i/parts].Merge(stats.Extent{Least: at(0), Most: at(1), Used: at(2), Zeros: at(3), Lowest: at(4), Highest: at(5)})
		}
		return extents
	}
}

// Tally adds the first lanes of the first streams, whose extents are known, to a tally each. The lanes are in blocks,
// which go to the groups in turn from the given one.
func (p *Paths) Tally(tallies []stats.Tally, extents []stats.Extent, lanes, block, firstGroup int, quantiles bool) {
	const entries = 3
	groups := min((lanes+block-1)/block, stats.Groups)
	var plans []byte
	size := 8 * entries * groups * len(tallies)
	counts := []int{size} // where each stream's counts start
	for i := range tallies {
		var slots stats.Slots
		if quantiles {
			slots = tallies[i].Histogram.Reserve(extents[i])
		}
		plans = binary.LittleEndian.AppendUint64(plans, math.Float64bits(math.Ldexp(1, -extents[i].Exponent())))
		plans = appendWords(binary.LittleEndian.AppendUint64(plans, slots.First), uint32(slots.Shift), uint32(slots.Count), uint32(size/4), 0)
		size += 4 * slots.Count
		counts = append(counts, size)
	}
	results, _ := p.dispatch(p.tally, call{lanes: lanes, own: [4]uint32{uint32(block)}}, plans, groups, len(tallies), size)()
	for i := range tallies {
		tallies[i].Histogram.AddCounts(results[counts[i]:counts[i+1]])
		for g := range groups {
			round := block * stats.Groups
			count := lanes/round*block + min(max(lanes%round-g*block, 0), block)
			at := entries * (i*groups + g)
			sums := stats.Sums{Count: count, Origin: float(results, at), Total: float(results, at+1), Squares: float(results, at+2)}
			tallies[i].Moments.AddSums((firstGroup+g)%stats.Groups, sums, extents[i].Exponent())
		}
	}
}

// Sample starts to copy count values, evenly spaced from the first lane on, from each of some consecutive streams.
// It returns what waits for them.
func (p *Paths) Sample(stream, streams, first, every, count int) func() []float64 {
	c := call{lanes: count, own: [4]uint32{uint32(stream), uint32(first), uint32(every)}}
	arrived := p.dispatch(p.sample, c, nil, workgroups(count), streams, 8*count*streams)
	return func() []float64 {
		results, _ := arrived()
		values := make([]float64, count*streams)
		for i := range values {
			values[i] = float(results, i)
		}
		return values
	}
}
