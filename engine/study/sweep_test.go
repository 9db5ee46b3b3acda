package study

import (
	"slices"
	"strings"
	"testing"

	"monro/engine/api"
)

func over(pairs ...string) (axes []api.Axis) {
	for i := 0; i < len(pairs); i += 2 {
		axes = append(axes, api.Axis{Name: pairs[i], Values: api.Encode(pairs[i+1])})
	}
	return axes
}

func TestAxisValues(t *testing.T) {
	for text, want := range map[string][]float64{
		"1e-4:0.1:4:log": {1e-4, 1e-3, 1e-2, 0.1},
		"0.55:0.95:5":    {0.55, 0.65, 0.75, 0.85, 0.95},
		"-0.3:0.1:5":     {-0.3, -0.2, -0.1, 0, 0.1},
		"1:0:3":          {1, 0.5, 0},
		"1/3:1:1":        {1.0 / 3},
		"2:2:3":          {2, 2, 2},
		"0, 1/2, 2^3":    {0, 0.5, 8},
	} {
		if got, err := axisValues(over("a", text)[0]); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestCellsComeCoarseFirst(t *testing.T) {
	order := grid{{Values: make([]float64, 5)}, {Values: make([]float64, 5)}}.coarseFirst()
	if want := []int{0, 4, 20, 24, 2, 10, 12, 14, 22}; !slices.Equal(order[:9], want) || len(order) != 25 {
		t.Errorf("got %v", order)
	}
}

func TestACellEqualsItsRun(t *testing.T) {
	text := presetText("bias-tracker")
	request := api.SweepRequest{RunRequest: api.RunRequest{Sampling: sampling(text, 100, "gamma", 2, "a", 0.9), Steps: new(300.0)}, Over: over("a", "0.6,0.8", "rho", "0:1:3")}
	r := resultOf[SweepResult](newCrew(t, request, 1).finish())
	sameJSON(t, "in 3 shares", resultOf[SweepResult](newCrew(t, request, 3).finish()), r)
	if r.Partial || len(r.Cells) != 6 {
		t.Fatalf("got %s", api.Encode(r))
	}
	o := runOf(t, sampling(text, 100, "gamma", 2, "a", 0.8, "rho", 0.5), 300).Observables.Get("plain")
	sameJSON(t, "cell", r.Cells[4].Run.Observables.Get("plain"), api.CellObservable{Mean: last(o.Mean), Stderr: last(o.Stderr), Slope: o.Slope})
}

func TestABadCellDoesNotStopASweep(t *testing.T) {
	const text = "param i = 1\nlet v = [5, 6]\nstate x = 1\nx' = i\nobserve o = v[x] + zeros(i + 1)[1]"
	r := resultOf[SweepResult](newCrew(t, api.SweepRequest{RunRequest: api.RunRequest{Sampling: sampling(text, 40), Steps: new(3.0)}, Over: over("i", "-1,3,2")}, 2).finish())
	if r.Partial || r.Cells[0].Error == "" || !strings.Contains(r.Cells[1].Error, "3") || r.Cells[2].Run.Observables.Get("o").Mean != 6 {
		t.Errorf("got %s", api.Encode(r))
	}
}

// BenchmarkCells is mostly the cost of preparing a cell.
func BenchmarkCells(b *testing.B) {
	request := api.SweepRequest{RunRequest: api.RunRequest{Sampling: sampling(presetText("bias-tracker"), 64), Steps: new(100.0)}, Over: over("a", "0.55:0.95:5", "rho", "0.03:0.98:5")}
	for b.Loop() {
		newCrew(b, request, 1).finish()
	}
}

// BenchmarkPredictedDiagram derives the 400 cells of a phase diagram.
func BenchmarkPredictedDiagram(b *testing.B) {
	request := api.SweepRequest{
		RunRequest: api.RunRequest{Sampling: sampling(presetText("bias-tracker"), 1)}, Over: over("a", "0.51:0.97:20", "rho", "0:1:20"),
		Exact: true, Exponents: true, Quick: true,
	}
	for b.Loop() {
		newCrew(b, request, 1).finish()
	}
}

func TestAnExactCellEqualsItsTheory(t *testing.T) {
	text := presetText("bias-tracker")
	request := api.SweepRequest{RunRequest: api.RunRequest{Sampling: sampling(text, 1)}, Over: over("rho", "0:1:3"), Exact: true, At: []float64{1e6}}
	r := resultOf[SweepResult](newCrew(t, request, 2).finish())
	sameJSON(t, "cell", r.Cells[1].Theory, must(Theory(api.TheoryRequest{Source: sampling(text, 1, "rho", 0.5).Source, At: request.At, Brief: true})))
	if r.Partial {
		t.Error("the sweep is not whole")
	}
}
