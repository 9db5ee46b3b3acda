package rates

import "monro/engine/api"

// Report is all that theory says of a model's falling steps. Throughout, k̄ is k + Falling.Offset.
type Report struct {
	Rates       map[string]*api.Rate // by state; a state with no prediction is absent
	Falling     *api.Falling         // nil if no state has a falling step
	Assumptions []api.Assumption     // those that states share may repeat
}
