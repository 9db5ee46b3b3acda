package study

import (
	"errors"
	"strings"
	"testing"

	"monro/engine/api"
	"monro/engine/ensemble"
	"monro/engine/fault"
	"monro/engine/kernel"
	"monro/engine/kernel/interp"
	"monro/engine/kernel/tape"
)

// flakyHost panics the first time that it loads a kernel.
type flakyHost struct {
	kernel.Host
	loads *int
}

func (h flakyHost) Load(program *tape.Program, size int) (tape.Instance, error) {
	if *h.loads++; *h.loads == 1 {
		panic("a planted fault")
	}
	return h.Host.Load(program, size)
}

const containedModel = "param a = 1\nstate x = 1\nx' = x / 2\nobserve m = a * x\nrun paths = 1, steps = 2"

func TestAPanicFailsOneCall(t *testing.T) {
	server := NewServer(flakyHost{interp.Host{}, new(0)})
	plan, err := PlanRun(api.RunRequest{Sampling: api.Sampling{Source: api.Source{Text: containedModel}}})
	if err != nil {
		t.Fatal(err)
	}
	open := api.Encode(api.OpenRequest[*Plan]{Job: 1, Plan: plan, Shares: 1})
	_, err = server.Call("open", open, nil)
	if !errors.Is(err, fault.ErrInternal) || !strings.Contains(err.Error(), "study/panic_test.go:") || !strings.Contains(err.Error(), "a planted fault") {
		t.Errorf("got %v", err)
	}
	if _, err := server.Call("open", open, nil); err != nil {
		t.Errorf("the next call gave %v", err)
	}
}

func TestAPanicFailsOneCell(t *testing.T) {
	plan, err := PlanSweep(api.SweepRequest{
		RunRequest: api.RunRequest{Sampling: api.Sampling{Source: api.Source{Text: containedModel}}},
		Over:       []api.Axis{{Name: "a", Values: api.Encode("4,8")}},
	})
	if err != nil {
		t.Fatal(err)
	}
	job, err := plan.Open()
	if err == nil {
		err = job.Start(flakyHost{interp.Host{}, new(0)}, ensemble.Whole)
	}
	for progress := (api.Progress{}); err == nil && !progress.Done; {
		progress, err = job.Advance(0)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer job.Close()
	if err := job.Merge(job.Take(true)); err != nil {
		t.Fatal(err)
	}
	result, _ := job.Result(api.ResultOptions{})
	cells := result.(*SweepResult).Cells
	if len(cells) != 2 || !strings.Contains(cells[0].Error, "internal error") || cells[1].Run.Observables.Get("m").Mean != 2 {
		t.Errorf("got %s", api.Encode(cells))
	}
}

func TestAPanicSpoilsOnePartOfTheTheory(t *testing.T) {
	r := &api.TheoryResult{}
	derivePart(r, func() []api.Assumption { panic("a planted fault") })
	derivePart(r, func() []api.Assumption { return []api.Assumption{api.HasRoot.Found(api.Holds, "found")} })
	if a := r.Assumptions; len(a) != 2 || a[0].ID != api.Internal || !strings.Contains(a[0].Detail, "a planted fault") || a[1].Detail != "found" {
		t.Errorf("got %+v", a)
	}
}
