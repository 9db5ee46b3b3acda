package study

import (
	"cmp"
	"slices"

	"monro/engine/api"
	"monro/engine/markov"
	"monro/engine/model"
)

// ChainReport describes a chain with a constant matrix. States count from 1.
type ChainReport struct {
	Stationary []float64 `json:"stationary,omitempty"` // absent if it is not unique
	Classes    [][]int   `json:"classes"`
	Transient  []int     `json:"transient"`
	Period     int       `json:"period"`
	Ergodic    bool      `json:"ergodic"`
	*ChainDetail
}

// ChainDetail is the part of a report that takes the cube of the chain's size to compute.
type ChainDetail struct {
	Gap    float64       `json:"gap"`
	Mixing markov.Mixing `json:"mixing"`
	// Transitions lists the likeliest moves out of each state, for drawing.
	Transitions []Transition `json:"transitions"`
}

// Transition is a move of a chain.
type Transition struct {
	From        int     `json:"from"`
	To          int     `json:"to"`
	Probability float64 `json:"probability"`
}

// quickChain is the largest chain whose detail costs next to nothing.
const quickChain = 200

// chainReports describes the model's chains, with detail for those of at most detailUpTo states.
func chainReports(m *model.Model, detailUpTo int) api.Named[ChainReport] {
	var reports api.Named[ChainReport]
	for _, chain := range m.Chains {
		c := chain.Markov
		if c == nil {
			continue
		}
		report := ChainReport{Transient: fromOne(c.Transient()), Period: c.Period(), Ergodic: c.Ergodic()}
		report.Stationary, _ = c.Stationary() // the classes show why there is none
		for _, class := range c.Classes() {
			report.Classes = append(report.Classes, fromOne(class))
		}
		if c.Len() <= detailUpTo {
			report.ChainDetail = &ChainDetail{Gap: c.Gap(), Mixing: c.Mixing(), Transitions: transitions(c)}
		}
		reports.Add(chain.Name, report)
	}
	return reports
}

func fromOne(states []int) []int {
	numbers := make([]int, len(states))
	for i, state := range states {
		numbers[i] = state + 1
	}
	return numbers
}

func transitions(c *markov.Chain) []Transition {
	const most = 4000
	var all []Transition
	for from, row := range c.Matrix() {
		next := slices.Clone(c.Next(from))
		slices.SortStableFunc(next, func(a, b int) int { return cmp.Compare(row[b], row[a]) })
		for _, to := range next[:min(len(next), max(1, most/c.Len()))] {
			all = append(all, Transition{from + 1, to + 1, row[to]})
		}
	}
	return all
}
