//go:build js && wasm

package main

import (
	"math"
	"testing"
	"time"

	"monro/engine/ensemble"
	"monro/engine/kernel"
	"monro/engine/model/modeltest"
	"monro/engine/wire"
)

// card passes the software adapter off as a real one, which gets larger batches and wider workgroups.
type card struct{ webGPU }

func (card) IsSoftware() (bool, error) { return false, nil }

func summarise(t *testing.T, e ensemble.Ensemble, host kernel.Host, goal int64) []*ensemble.Checkpoint {
	t.Helper()
	watch := ensemble.Watch{Observables: 1, Coordinates: 1, Powers: []int{1}}
	recorder, summary := e.Record(ensemble.Whole, watch), e.Summarise(watch)
	walker, err := e.Walk(host, ensemble.Whole, recorder)
	if err != nil {
		t.Fatal(err)
	}
	defer walker.Close()
	if _, err := walker.Advance(goal, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	var w wire.Writer
	recorder.Take(&w, true)
	summary.Read(wire.NewReader(w))
	return summary.Checkpoints()
}

func TestSummariesDoNotDependOnTheBatches(t *testing.T) {
	program, err := kernel.Compile(modeltest.Parse(t, "noise e ~ normal(0, 1) | state x ~ uniform(1, 2) | x += e / 9 | observe o = x"))
	if err != nil {
		t.Fatal(err)
	}
	const paths, steps = 41001, 2 // more than one round of blocks for each group
	want := summarise(t, ensemble.New(program, paths, 7), cpu, steps)
	for name, gpu := range map[string]kernel.GPU{"streamed": {Host: cpu, Device: webGPU{}}, "one batch": {Host: cpu, Device: card{}}} {
		gpu.Emulating = func(reason string) { t.Errorf("%s: %s", name, reason) }
		got := summarise(t, ensemble.Ensemble{Program: program, Paths: paths, Seed: 7, Streamed: name == "streamed"}, gpu, steps)
		numbers := func(c *ensemble.Checkpoint) []float64 {
			e := c.Estimates[0]
			return append(append(append([]float64{e.Mean, e.Stderr, c.Traces[7][1]}, e.GroupMeans...), c.GroupSizes...), e.Quantiles...)
		}
		for k, c := range want {
			for i, x := range numbers(c) {
				if y := numbers(got[k])[i]; !(math.Abs(y-x) <= 1e-5*x) {
					t.Errorf("%s, k = %d, number %d: got %v, want %v", name, k, i, y, x)
				}
			}
		}
	}
}
