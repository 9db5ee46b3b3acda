package api

import "encoding/json"

// Axis names a parameter to sweep.
type Axis struct {
	Name string `json:"name"`
	// A list, or text: "a,b,c", "lo:hi:n" or "lo:hi:n:log".
	Values json.RawMessage `json:"values" ts:"number[] | string"`
}

// SweepRequest asks for a run, a law or the theory at each point of a grid of parameters.
type SweepRequest struct {
	RunRequest
	Over      []Axis    `json:"over"`
	Exact     bool      `json:"exact,omitempty"`     // theory in place of simulation
	At        []float64 `json:"at,omitempty"`        // with exact: the steps at which exact moments are wanted
	Quick     bool      `json:"quick,omitempty"`     // with exact: limits and rates only
	Exponents bool      `json:"exponents,omitempty"` // with exact: a cell's theory is cut down to its Exponents
	// What a sampled sweep measures. The default is the run, and the law too where there is one.
	Measure   string    `json:"measure,omitempty" ts:"'run' | 'law'"`
	Fit       []float64 `json:"fit,omitempty" ts:"[number, number]"`
	State     string    `json:"state,omitempty"`
	Direction []float64 `json:"direction,omitempty"`
}

// SweepResult holds the finished cells of a sweep, which are computed from a coarse grid to a fine one.
type SweepResult[Theory any] struct {
	Axes    []AxisValues    `json:"axes"`
	Exact   bool            `json:"exact"`
	Partial bool            `json:"partial"`
	Total   int             `json:"total"` // the cells of the whole sweep
	Cells   []*Cell[Theory] `json:"cells"` // last axis fastest
	Seconds float64         `json:"seconds"`
	Origin
}

// AxisValues is a swept parameter.
type AxisValues struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// Cell is the result at one point of the grid.
type Cell[Theory any] struct {
	Index  []int          `json:"index"`           // its place on each axis
	Set    Named[float64] `json:"set"`             // the swept parameters' values
	Error  string         `json:"error,omitempty"` // why it has no result; one bad cell does not stop a sweep
	Run    *CellRun       `json:"run,omitempty"`
	Law    *LawResult     `json:"law,omitempty"`
	Theory Theory         `json:"theory,omitempty"` // with exact: the theory, less its curves for drawing
}

// CellRun is the end of a cell's run.
type CellRun struct {
	K           int64                 `json:"k"`
	Paths       int64                 `json:"paths"`
	Diverged    int64                 `json:"diverged"`
	Observables Named[CellObservable] `json:"observables"`
}

// CellObservable is an observable at the end of a cell's run.
type CellObservable struct {
	Mean   Maybe  `json:"mean"`
	Stderr Maybe  `json:"stderr"`
	Note   string `json:"note,omitempty"` // why the standard error is withheld, if it is
	Slope  Slope  `json:"slope"`
}
