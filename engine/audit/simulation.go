package audit

import (
	"errors"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"monro/engine/expr"
	"monro/engine/kernel"
	"monro/engine/model"
)

const (
	// fewestPaths keeps a sample's skewness and standard error meaningful.
	fewestPaths = 256
	// mostValues bounds the numbers that one simulation keeps.
	mostValues = 6e6
	// batchPaths advance together, and stay in cache.
	batchPaths = 1024
)

var errUnaffordable = errors.New("the simulation that it needs takes more effort")

// simulation runs a copy of the model that observes what an experiment asks for. Ask for samples, set the paths, run,
// and then the samples are filled.
type simulation struct {
	*auditor
	copy    model.Model
	columns map[expr.Expr]int
	tallies map[int64][]tally // by step
	samples []*sample
	// snapshot holds all coordinates of the first paths at snapshotStep, which must be one with a tally.
	snapshot     [][]float64
	snapshotStep int64
}

// tally adds an observable, times a weight, to a sample.
type tally struct {
	column int
	weight float64
	into   *sample
}

func (a *auditor) newSimulation() *simulation {
	s := &simulation{auditor: a, copy: *a.model, columns: map[expr.Expr]int{}, tallies: map[int64][]tally{}}
	s.copy.Observables, s.copy.Faults.Observe = nil, model.Fault{}
	s.copy.States, s.copy.Steps = slices.Clone(s.copy.States), slices.Clone(s.copy.Steps)
	return s
}

// meanAt asks for each path's mean of an expression over some steps.
func (s *simulation) meanAt(e expr.Expr, steps ...int64) *sample {
	column, known := s.columns[e]
	if !known {
		column = len(s.columns)
		s.columns[e] = column
		s.copy.Observables = append(s.copy.Observables, model.Observable{Value: e})
	}
	into := new(sample)
	s.samples = append(s.samples, into)
	for _, k := range steps {
		s.tallies[k] = append(s.tallies[k], tally{column, 1 / float64(len(steps)), into})
	}
	return into
}

// total adds a state to the model that sums an expression at every step.
func (s *simulation) total(e expr.Expr) expr.Expr {
	g, offset := s.copy.Graph, s.copy.Dimension()
	leaf := g.Leaf(expr.State, offset)
	s.copy.States = append(s.copy.States, model.State{
		Offset: offset, Leaves: []expr.Expr{leaf}, Start: []expr.Expr{expr.Zero}, Next: []expr.Expr{g.Add(leaf, e)},
	})
	return leaf
}

// meanBetween asks for each path's mean, over all steps from one up to another, of what a total sums.
func (s *simulation) meanBetween(total expr.Expr, from, to int64) *sample {
	into := s.meanAt(total)
	s.tallies[from] = append(s.tallies[from], tally{s.columns[total], -1 / float64(to-from), into})
	s.tallies[to] = append(s.tallies[to], tally{s.columns[total], 1 / float64(to-from), into})
	return into
}

// affordable is how many steps of one path the work buys, with the totals asked for so far.
func (s *simulation) affordable(work float64) float64 {
	const (
		loop    = 5
		loading = 2e5  // the work of loading a kernel, for each unit of its cost
		cached  = 5000 // a kernel that costs more no longer fits the processor's caches, and is up to four times as slow
	)
	bare := s.copy
	bare.Observables = nil
	program, err := kernel.Compile(&bare)
	if err != nil {
		return 0
	}
	cost := float64(program.Cost() + program.SharedCost()/fewestPaths + loop)
	return max(work-loading*cost, 0) / (cost * min(1+cost/cached, 4))
}

// pathsFor rounds a number of paths down to whole tiles.
func pathsFor(wanted float64) int {
	return int(max(min(wanted, mostValues), fewestPaths)) / kernel.Align * kernel.Align
}

// run fills the samples from the given number of paths, or from as many as memory allows, and returns that number.
func (s *simulation) run(paths int) (int, error) {
	paths = min(paths, pathsFor(mostValues/float64(len(s.samples)+1)))
	program, err := kernel.Compile(&s.copy)
	if err != nil {
		return 0, err
	}
	machine, err := program.Open(s.Host, min(paths, batchPaths))
	if err != nil {
		return 0, err
	}
	defer machine.Close()
	for _, into := range s.samples {
		*into = make(sample, paths)
	}
	steps := slices.Sorted(maps.Keys(s.tallies))
	for first := 0; first < paths; first += batchPaths {
		count, at := min(batchPaths, paths-first), int64(0)
		machine.Start(0, count, s.Seed, int64(first))
		for _, k := range steps {
			machine.Advance(0, count, at, k-at)
			s.pathSteps += float64(count) * float64(k-at)
			at = k
			if _, err := machine.Observe(0, count, k); err != nil {
				return 0, err
			}
			for path := 0; k == s.snapshotStep && first == 0 && path < fewestPaths; path++ {
				x := make([]float64, s.model.Dimension())
				for j := range x {
					x[j] = machine.State(path, j)
				}
				s.snapshot = append(s.snapshot, x)
			}
			for _, t := range s.tallies[k] {
				floats.AddScaled((*t.into)[first:first+count], t.weight, machine.Values(t.column))
			}
		}
	}
	return paths, nil
}

// spaced gives up to n steps, about evenly spaced after one step and up to another. The gaps differ a little, so that
// they do not all meet one phase of a short cycle.
func spaced(from, to int64, n int) []int64 {
	var steps []int64
	for i := range int64(n) {
		if k := to - (to-from)*i/int64(n) - i%4/2 - i%3; k > from {
			steps = append(steps, k)
		}
	}
	return steps
}

// spread picks up to n items, evenly spaced.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*len(items)/n]
	}
	return picked
}
