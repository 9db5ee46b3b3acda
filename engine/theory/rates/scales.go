package rates

import (
	"cmp"
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory"
	"monro/engine/theory/field"
)

// schedule evaluates a function of k.
func schedule(m *model.Model, e expr.Expr) func(k float64) float64 {
	program := m.Graph.Compile(m.Leaves(expr.K), []expr.Expr{e}).Native()
	return func(k float64) float64 { return program.Eval([]float64{k}, nil)[0] }
}

// offsetOf finds k₀ if a step size s is c (k + k₀)^−e at every k. For then −s/s′ is the line (k + k₀)/e.
func offsetOf(m *model.Model, size expr.Expr) (offset float64, exact bool) {
	const far = 1 << 20
	g := m.Graph
	line := schedule(m, g.Neg(g.Div(size, g.Derivative([]expr.Expr{size}, g.Leaf(expr.K, 0))[0])))
	slope := (line(far) - line(0)) / far
	offset = line(0) / slope
	s := schedule(m, size)
	for _, k := range []float64{1, 2, 7, 100, 12345, 1e9, 1e18} {
		if !(math.Abs(s(k)/s(0)*math.Pow(1+k/offset, 1/slope)-1) < 1e-9) {
			return 0, false
		}
	}
	if whole := math.Round(offset); math.Abs(offset-whole) < 1e-9*offset {
		offset = whole
	}
	return offset, true
}

// Offset is the k₀ that all falling steps of a model share, or 0 if they share none.
func Offset(m *model.Model) float64 {
	shared := 0.0
	for _, step := range m.Steps {
		if step.Schedule.IsConst() {
			continue
		}
		offset, exact := offsetOf(m, step.Schedule)
		if !exact || shared != 0 && !same(offset/shared, 1) {
			return 0
		}
		shared = offset
	}
	return shared
}

// checkScale declines unless a step size is in the end a power of k with an infinite sum.
func checkScale(m *model.Model, scale field.Scale) error {
	size := schedule(m, scale.Size)
	for _, k := range []float64{1e60, 3e90, 7e120} {
		if !(scale.Constant > 0 && math.Abs(size(k)*math.Pow(k, scale.Exponent)/scale.Constant-1) < 1e-6) {
			return theory.Failed(api.PowerLaw, "the step %s does not fall as a power of k", scale.Name)
		}
	}
	switch {
	case below(1, scale.Exponent):
		return theory.Failed(api.PowerLaw,
			"the step %s falls as k^-%.4g: its sum is finite, so the state stops short of the root; the largest exponent that converges is 1",
			scale.Name, scale.Exponent)
	case scale.Exponent < 0:
		return theory.Failed(api.PowerLaw, "the step %s grows with k", scale.Name)
	}
	return nil
}

// addScale records that a step drives a state.
func addScale(f *api.Falling, m *model.Model, scale field.Scale, state string) {
	at := slices.IndexFunc(f.Scales, func(s *api.TimeScale) bool { return s.Name == scale.Name })
	if at >= 0 {
		if !slices.Contains(f.Scales[at].States, state) {
			f.Scales[at].States = append(f.Scales[at].States, state)
		}
		return
	}
	s := &api.TimeScale{Name: scale.Name, Exponent: round(scale.Exponent), Constant: scale.Constant, Exact: true,
		States: []string{state}, Values: make([]float64, len(f.K))}
	if !scale.Size.IsConst() {
		s.Offset, s.Exact = offsetOf(m, scale.Size)
	}
	size := schedule(m, scale.Size)
	for i, k := range f.K {
		s.Values[i] = size(k)
	}
	f.Scales = append(f.Scales, s)
	slices.SortStableFunc(f.Scales, func(a, b *api.TimeScale) int { return cmp.Compare(a.Exponent, b.Exponent) })
}
