package study

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"monro/engine/api"
	"monro/engine/model"
)

// The limits of sampled verbs. Each is checked when a request is planned, before memory is taken.
const (
	maxPaths       = 1e9
	maxPathStates  = 1e10 // paths × the coordinates of all states
	maxSteps       = 1e15 // every k is exact in a float64
	maxLawPaths    = 2e7  // a law keeps every sample
	maxCells       = 10000
	maxSampleCells = 8e6 // numbers in a table of final samples
)

// pathsAndSeed gives the number of paths and the seed.
func pathsAndSeed(s api.Sampling, m *model.Model, mostPaths float64) (paths int64, seed uint64, err error) {
	if paths, err = count("paths", s.Paths, int64(m.Run.Paths), 1, mostPaths); err != nil {
		return 0, 0, err
	}
	if size := float64(paths) * float64(m.Dimension()); size > maxPathStates {
		return 0, 0, fmt.Errorf("%d paths of %d state variables are over the limit of %g for paths × states", paths, m.Dimension(), maxPathStates)
	}
	if len(s.Seed) == 0 {
		return paths, m.Run.Seed, nil
	}
	if seed, err = strconv.ParseUint(strings.Trim(string(s.Seed), `"`), 10, 64); err != nil {
		return 0, 0, fmt.Errorf("seed: got %s, want a whole number from 0 to 2^64 − 1", s.Seed)
	}
	return paths, seed, nil
}

// count checks a whole number, which is the fallback if it is not given.
func count(name string, given *float64, fallback int64, least, most float64) (int64, error) {
	n := float64(fallback)
	if given != nil {
		n = *given
	}
	switch {
	case n > most:
		return 0, fmt.Errorf("%s: %g is over the limit of %g", name, n, most)
	case n < least || n != math.Trunc(n):
		return 0, fmt.Errorf("%s: got %g, want a whole number, %g or more", name, n, least)
	}
	return int64(n), nil
}

// checkWindow checks a window of k for slopes, which may be left out.
func checkWindow(fit []float64) error {
	if fit != nil && (len(fit) != 2 || !(fit[0] >= 0 && fit[0] < fit[1])) {
		return fmt.Errorf("fit: got %v, want two steps, the first below the second", fit)
	}
	return nil
}
