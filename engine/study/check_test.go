package study

import (
	"slices"
	"testing"

	"monro/engine/api"
)

func TestEveryPresetRunsUnderItsOwnHeading(t *testing.T) {
	for _, p := range Presets() {
		checked, err := Check(api.Source{Text: p.Text})
		if err != nil || p.Title == "" || p.Title != checked.Title || p.About != checked.About {
			t.Errorf("%s: got %q, %q and %v", p.Name, p.Title, p.About, err)
		}
		if r := runOf(t, sampling(p.Text, 16), 100); r.Partial || r.Diverged > 0 {
			t.Errorf("%s: %d paths diverged", p.Name, r.Diverged)
		}
	}
}

func TestCheckDescribesParameters(t *testing.T) {
	const text = "step a = 0.1 in [0.01, 1] log\nparam v = [1, 2]\nparam M = [1, 2; 3, 4]\nstate x = v\nx' = x"
	checked := must(Check(sampling(text, 1, "a", "1/4", "v", []float64{5, 6, 7}, "M", [][]float64{{8}, {9}}).Source))
	sameJSON(t, "values", each(checked.Params, func(p api.Param) any { return p.Value }), api.Encoded(`[0.25,[5,6,7],[[8],[9]]]`))
	sameJSON(t, "slider", checked.Params[0], api.Encoded(`{"name":"a","value":0.25,"range":[0.01,1],"log":true,"span":{"start":9,"end":12,"line":1,"column":10}}`))
	sameJSON(t, "states", checked.States, api.Encoded(`[{"name":"x","shape":[3]}]`))
}

func TestEachLargeTableIsItsOwn(t *testing.T) {
	rows := slices.Repeat([][]float64{make([]float64, 50)}, 10000)
	for _, x := range []float64{1, 1, 2} {
		rows[0][49] = x
		r := runOf(t, sampling("param D = [1, 2; 3, 4]\nstate x = D[10000, 50]\nx' = x\nobserve o = x", 1, "D", rows), 0)
		sameJSON(t, "the last entry", r.Observables.Get("o").Mean, []float64{x})
	}
}
