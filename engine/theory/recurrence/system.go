// Package recurrence solves a linear difference equation u(k+1) − u(k) = G(k) u(k) far beyond where it can be stepped.
//
// It steps exactly while k is small or G changes abruptly. Elsewhere u is a polynomial in log k on each of a row of
// panels, and the difference equation itself is imposed at Chebyshev points, so no differential limit is taken.
// The package knows nothing of models.
package recurrence

import (
	"cmp"
	"math"
	"slices"

	"monro/engine/dense"
	"monro/engine/stack"
)

// Term is Weight × factor[Factor] × u[Col], as a part of row Row.
type Term struct {
	Row, Col, Factor int32
	Weight           float64
}

// System is an equation, and the outputs that are wanted of it.
type System struct {
	Start    []float64
	Terms    []Term // of u(k+1) − u(k); solving sorts them
	Outputs  []Term // their rows number the outputs, which are the quantities held to the tolerance
	Followed int    // the number of outputs, from the first, that keep their relative accuracy as they die out
	Wanted   []int  // unknowns to solve for even if no output needs them; any other such keeps its start
	Factors  int
	// Factor computes the factors at k. Some may depend on the value and the increment of one unknown, Lead, whose
	// own row does not use them. They are not needed when lead is NaN.
	Factor     func(k, lead, increment float64, factors []float64)
	Lead       int // −1 if there is none
	FactorWork int // of one call of Factor
	// Smooth reports whether the factors are smooth in k across some rising steps.
	Smooth func(steps []float64) bool
}

// block is a set of unknowns that all depend on each other.
type block struct {
	members       []int32
	inside, entry []Term // rows count the members; so do the columns of the terms inside
}

// partition returns the blocks that the outputs need, each after those that it reads, with the lead's first.
// The method is Tarjan's (1972).
func (s *System) partition() []block {
	rows := make([][]Term, len(s.Start))
	terms := s.Terms
	slices.SortStableFunc(terms, func(a, b Term) int { return cmp.Compare(a.Row, b.Row) })
	for from, to := 0, 0; from < len(terms); from = to {
		for to < len(terms) && terms[to].Row == terms[from].Row {
			to++
		}
		rows[terms[from].Row] = terms[from:to]
	}
	const finished = math.MaxInt
	var blocks []block
	var open []int32
	low := make([]int, len(rows)) // the least depth in open that an unknown reaches, and 0 until it is seen
	var visit func(i int32)
	visit = func(i int32) {
		stack.Guard()
		open = append(open, i)
		depth := len(open)
		low[i] = depth
		for _, t := range rows[i] {
			if low[t.Col] == 0 {
				visit(t.Col)
			}
			low[i] = min(low[i], low[t.Col])
		}
		if low[i] == depth {
			blocks = append(blocks, newBlock(slices.Clone(open[depth-1:]), rows))
			for _, j := range open[depth-1:] {
				low[j] = finished
			}
			open = open[:depth-1]
		}
	}
	if s.Lead >= 0 {
		visit(int32(s.Lead))
	}
	needed := slices.Clone(s.Wanted)
	for _, t := range s.Outputs {
		needed = append(needed, int(t.Col))
	}
	for _, i := range needed {
		if low[i] == 0 {
			visit(int32(i))
		}
	}
	return blocks
}

func newBlock(members []int32, rows [][]Term) block {
	b := block{members: members}
	place := make(map[int32]int32, len(members))
	for i, m := range members {
		place[m] = int32(i)
	}
	for i, m := range members {
		for _, t := range rows[m] {
			t.Row = int32(i)
			if j, ok := place[t.Col]; ok {
				t.Col = j
				b.inside = append(b.inside, t)
			} else {
				b.entry = append(b.entry, t)
			}
		}
	}
	return b
}

// place writes diagonal·I − G for the block into a matrix, with its corner at [at, at].
func (b *block) place(f *dense.LU, at int, diagonal float64, factors []float64) {
	for _, t := range b.inside {
		f.Row(at + int(t.Row))[at+int(t.Col)] -= t.Weight * factors[t.Factor]
	}
	for i := range b.members {
		f.Row(at + i)[at+i] += diagonal
	}
}

// accumulate adds the terms to their rows. A factor of 0 silences a term, even where its unknown has overflowed.
func accumulate(rows []float64, terms []Term, factors, u []float64) {
	for _, t := range terms {
		if f := factors[t.Factor]; f != 0 {
			rows[t.Row] += t.Weight * f * u[t.Col]
		}
	}
}

// accumulateSized is accumulate, which also adds the magnitudes of the terms to the sizes of their rows.
func accumulateSized(rows, sizes []float64, terms []Term, factors, u []float64) {
	for _, t := range terms {
		if f := factors[t.Factor]; f != 0 {
			v := t.Weight * f * u[t.Col]
			rows[t.Row], sizes[t.Row] = rows[t.Row]+v, sizes[t.Row]+math.Abs(v)
		}
	}
}
