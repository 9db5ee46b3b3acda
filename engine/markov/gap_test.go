package markov

import (
	"math"
	"testing"

	"monro/engine/dense"
)

// twoWells is a birth and death chain on 0…27 that is drawn to either end.
func twoWells(eps float64) [][]float64 {
	const n = 27
	p := dense.Zeros(n+1, n+1)
	for i, row := range p {
		up, down := eps/2, eps/2
		if 3*i > n-1 {
			up += 1 - eps
		}
		if 3*(i-1) < n-1 {
			down += 1 - eps
		}
		row[min(i+1, n)] += up * float64(n-i) / n
		row[max(i-1, 0)] += down * float64(i) / n
		row[i] += 1 - dense.Sum(row)
	}
	return p
}

// cycle turns one way only, and stays put with a probability.
func cycle(n int, stay, move float64) [][]float64 {
	p := dense.Zeros(n, n)
	for i, row := range p {
		row[i], row[(i+1)%n] = stay, move
	}
	return p
}

// shift holds the last flips of a coin. All its other eigenvalues are 0, in Jordan blocks.
func shift(flips int, heads float64) [][]float64 {
	p := dense.Zeros(1<<flips, 1<<flips)
	for i, row := range p {
		row[2*i%len(p)], row[2*i%len(p)+1] = 1-heads, heads
	}
	return p
}

func TestGapHasOnlyRightDigits(t *testing.T) {
	absorbed := walk(120, 0.1)
	absorbed[0][0], absorbed[0][1] = 1, 0
	for name, c := range map[string]struct {
		p              [][]float64
		want, relative float64
	}{
		"two wells":        {twoWells(1e-2), 1.832808843291459e-15, 1e-7}, // by mpmath, at 110 digits
		"deeper wells":     {twoWells(1e-3), 2.013179555240089e-24, 1e-7},
		"far deeper wells": {twoWells(1e-8), 2.034212028234675e-69, 1e-7},
		"nearly periodic":  {[][]float64{{1e-20, 1}, {1, 0}}, 1e-20, 1e-7},
		"nearly a cycle":   {cycle(3, 1e-25, 1), 1.5e-25, 1e-7},
		"a slow cycle":     {cycle(4, 1, 1e-200), 1e-200, 1e-11},
		"a slow leak":      {[][]float64{{0.5, 0.5, 0}, {0.5, 0.5, 1e-30}, {0, 0, 1}}, 0.5e-30, 1e-7},
		"a drift":          {walk(200, 0.9), 1 - 0.6*math.Cos(math.Pi/200), 1e-12},
		"absorbed drift":   {absorbed, 0.40020390296026067, 1e-12},
		"a shift":          {shift(6, 0.3), 1, 0.05},
		"four states":      {fourState, 1, 1e-5},
		"one state":        {[][]float64{{1}}, 1, 0},
	} {
		chain := New(c.p)
		if gap, err := chain.CheckedGap(); !(math.Abs(gap-c.want) <= err && err <= c.relative*c.want) {
			t.Errorf("%s: got %v ± %v, want %v", name, gap, err, c.want)
		}
		if m := chain.Mixing(); c.want > 1/maxSteps && !(m.C >= 0 && m.Rate > 0 && -math.Expm1(-m.Rate) <= c.want*(1+1e-9) && m.Rho >= 1-c.want-1e-16) {
			t.Errorf("%s: C = %v, ρ = %v at the rate %v", name, m.C, m.Rho, m.Rate)
		}
	}
}

func TestGapOutOfReachIsBounded(t *testing.T) {
	if gap, bound := New(cycle(3, 1e-200, 1)).CheckedGap(); !math.IsNaN(gap) || !(bound >= 1.5e-200 && bound < 1e-100) {
		t.Errorf("got %v, at most %v", gap, bound)
	}
}
