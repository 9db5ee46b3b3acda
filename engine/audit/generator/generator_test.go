package generator_test

import (
	"slices"
	"testing"

	"monro/engine/audit/generator"
	"monro/engine/model"
)

func TestSpellingsAreModelsOfOneKind(t *testing.T) {
	states := func(m generator.Model) []string {
		parsed, err := model.Parse(m.Text, nil)
		if err != nil {
			t.Fatalf("%v\n%s", err, m.Text)
		}
		return parsed.CoordinateNames()
	}
	kinds, respelled := map[string]bool{}, 0
	const seeds = 1000
	for seed := range uint64(seeds) {
		first, second := generator.Generate(seed, 0), generator.Generate(seed, 1)
		if !slices.Equal(first.Kinds, second.Kinds) || !slices.Equal(states(first), states(second)) {
			t.Fatalf("two spellings differ in kind:\n%s\n%s", first.Text, second.Text)
		}
		if first.Text != generator.Generate(seed, 0).Text {
			t.Fatalf("seed %d gave two texts", seed)
		}
		if len(first.Text) != len(second.Text) {
			respelled++
		}
		for _, kind := range first.Kinds {
			kinds[kind] = true
		}
	}
	if len(kinds) < 60 || respelled < seeds*9/10 {
		t.Errorf("got %d kinds and %d models spelled in two ways", len(kinds), respelled)
	}
}
