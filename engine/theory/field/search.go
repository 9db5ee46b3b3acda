package field

import (
	"errors"
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
)

const (
	rounding      = 4e-16 // of a sum, relative to the size of its terms
	maxRounds     = 300   // of one search
	guarded       = 60    // the rounds in which a search must follow the flow
	manyVariables = 12
	boldRounds    = 40
	searchWork    = 600_000_000 // the operations that one search may take
	probeWork     = 15_000_000  // those after which no further start is tried for another root
	separation    = 1e-3        // the ratio of the speeds of two time scales, while a root is sought
)

var (
	errEscaped = errors.New("the mean flow leaves for infinity")
	errNoRoot  = errors.New("the search did not converge")
	errHome    = errors.New("the mean flow has come back")
)

// Solve finds a root of the drifts of the free variables, starting from x, which also gives the others.
func (s *System) Solve(x []float64, free []int) ([]float64, error) {
	f := s.newFlow(free)
	err := f.search(x)
	return f.x, err
}

// search finds a root from a start, along the flow if that leads to one. If it fails, f is where the first try ended.
func (f *flow) search(start []float64) error {
	var first *flow
	for _, how := range f.manners() {
		err := f.from(start, how)
		if err == nil && !f.snap(1e-4) {
			f.snap(1e-11)
		}
		if !errors.Is(err, errEscaped) && !errors.Is(err, errNoRoot) {
			return err
		}
		if first == nil {
			first = new(*f)
		}
	}
	*f = *first
	return theory.Failed(api.HasRoot, "no root of the mean field was found")
}

// manners lists the ways to search, in the order in which to try them. A greedy choice makes the drift jump, and the
// flow slide along the ties.
func (f *flow) manners() []manner {
	switch sh := f.s.shape(); {
	case sh.affine:
		return []manner{damped}
	case sh.steered && sh.pathwise > 0:
		return []manner{bold, following}
	}
	return []manner{following, damped, bold}
}

// from searches from a start.
func (f *flow) from(start []float64, how manner) error {
	err := f.begin(start)
	if err != nil {
		return err
	}
	tau, deadline, reach := f.firstStep(how), f.s.work+searchWork, 1e13*max(1, dense.Largest(f.x))
	for round, idle := 0, 0; ; round++ {
		residual := f.residual(f.x, f.h, f.size)
		switch {
		case f.nearHome(start):
			return errHome
		case residual <= rounding, residual < 1e-9 && idle >= 3, round%4 == 3 && f.snap(1e-13):
			return nil
		case dense.Largest(f.x) > reach && !f.s.Affine():
			return errEscaped
		case round == maxRounds || idle > 40 || how == bold && round == boldRounds:
			if f.snap(1e-4) {
				return nil
			}
			return errNoRoot
		case f.s.work > deadline:
			return theory.Undecided(api.HasRoot, "the search for a root of the mean field was stopped after %d million operations", searchWork/1_000_000)
		case how == following && (round == guarded || f.s.Affine()):
			how = damped
		}
		before, was := f.speed(f.h), f.x
		if tau, err = f.step(tau, how); err != nil {
			return err
		}
		if idle++; residual >= 1e-9 && !slices.Equal(was, f.x) || f.speed(f.h) < before/2 {
			idle = 0
		}
	}
}

// begin moves to a start. A search for another root keeps the Jacobian that it has.
func (f *flow) begin(start []float64) error {
	x := f.project(slices.Clone(start))
	h, size, err := f.s.sizedDrift(x)
	if err != nil {
		return err
	}
	if !dense.AllFinite(h) {
		return theory.Failed(api.HasRoot, "the mean field is not finite at the start")
	}
	f.goTo(x, h, size)
	if f.home == nil || f.j == nil {
		return f.linearise()
	}
	return nil
}

// nearHome reports whether a search from a start has come most of the way to the known root.
func (f *flow) nearHome(start []float64) bool {
	return f.home != nil && dense.Distance(f.x, f.home) < 1e-2*min(max(1, dense.Largest(f.home)), dense.Distance(start, f.home))
}

// snap moves the variables that are within a distance of a short decimal onto it, if that is a root to rounding error.
// A flat root, or one with no noise about it, is otherwise approached for ever.
func (f *flow) snap(distance float64) bool {
	x := slices.Clone(f.x)
	for _, v := range f.free {
		if short := math.Round(x[v]*1000) / 1000; math.Abs(short-x[v]) < distance*max(1, math.Abs(short)) {
			x[v] = short + 0
		}
	}
	if slices.Equal(x, f.x) {
		return false
	}
	h, size, err := f.s.sizedDrift(x)
	if err != nil || !(f.residual(x, h, size) <= 2*rounding) {
		return false
	}
	f.goTo(x, h, size)
	return true
}
