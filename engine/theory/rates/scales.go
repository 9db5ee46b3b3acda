package rates

import (
	"cmp"
	"slices"

	"monro/engine/api"
	"monro/engine/theory"
	"monro/engine/theory/recursion"
	"monro/engine/theory/tolerance"
)

// checkSteps declines unless each step is in the end a power of k with an infinite sum, and each smaller term a power too.
func checkSteps(sys *recursion.System) error {
	if sys.Unsuited != nil {
		return sys.Unsuited
	}
	for v, rest := range sys.Rest {
		if scale := sys.Scale(v); tolerance.Below(1, scale.Exponent) {
			return theory.Failed(api.PowerLaw,
				"the step %s falls as k^-%.4g: its sum is finite, so the state stops short of the root; the largest exponent that converges is 1",
				scale.Name, scale.Exponent)
		}
		if slices.ContainsFunc(rest.Terms, func(t recursion.Term) bool { return t.Irregular }) {
			return theory.Undecided(api.PowerLaw, "the update of %s has a term that is no power of k, such as one with a logarithm", sys.List(v))
		}
	}
	return nil
}

// addScales records the steps that drive the states of a system.
func addScales(f *api.Falling, sys *recursion.System) {
	for v := range sys.Coords {
		scale, state := sys.Scale(v), sys.List(v)
		at := slices.IndexFunc(f.Scales, func(s *api.TimeScale) bool { return s.Name == scale.Name })
		if at < 0 {
			s := &api.TimeScale{Name: scale.Name, Exponent: tolerance.Round(scale.Exponent), Constant: scale.Constant, Offset: scale.Offset, Exact: scale.Exact}
			size := sys.Schedule(scale)
			for _, k := range f.K {
				s.Values = append(s.Values, size(k))
			}
			at, f.Scales = len(f.Scales), append(f.Scales, s)
		}
		if !slices.Contains(f.Scales[at].States, state) {
			f.Scales[at].States = append(f.Scales[at].States, state)
		}
	}
	slices.SortStableFunc(f.Scales, func(a, b *api.TimeScale) int { return cmp.Compare(a.Exponent, b.Exponent) })
}
