package rates

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
)

// memoryTerm describes the term k^−2r that early steps leave on a time scale 1/k,
// and tells whether it is certain to be there.
func (r *response) memoryTerm(vars []int) (t api.Term, certain bool) {
	l := r.slowest()
	t = api.Term{Source: api.Start, Exponent: round(2 * l.rate), Constant: math.NaN(), Logs: 0}
	if l.kinked {
		return t, false
	}
	// As the shift comes within ε of r, the covariance grows as ε^−pole: pole is 0 if the noise does not reach the
	// variables through the slowest mode, 1 if it does, and 2m − 1 through a Jordan block of size m.
	const epsilon = 1e-6
	input := sandwich(l.reduce, r.noise)
	variance := func(gap float64) float64 { return trace(block(l.covariance(input, l.rate-gap), vars, vars)) }
	near, nearer := variance(10*epsilon), variance(epsilon)
	if !(nearer > 3*near) {
		return t, r.startLingers(vars)
	}
	pole := int(math.Round(math.Log10(nearer / near)))
	t.Logs = pole - 1
	if same(l.rate, 0.5) {
		t.Source, t.Logs = api.Noise, pole
		if pole == 1 {
			t.Constant = 2 * (nearer - near) * epsilon / 0.9
		}
	}
	return t, true
}

// startLingers takes some thousands of steps of a recursion that has no noise, and reports whether its error,
// less the known means, has settled at a multiple of k^−r. A step that lands on the root would leave none.
func (r *response) startLingers(vars []int) bool {
	const work = 2e6
	m, l := r.sys.Model, r.slowest()
	var leaves, start, next []expr.Expr
	for _, state := range r.sys.States {
		s := m.States[state]
		leaves, start, next = append(leaves, s.Leaves...), append(start, s.Start...), append(next, r.sys.Update(state)...)
	}
	if m.Graph.Reads(next...).Has(noiseKinds...) {
		return false
	}
	update := m.Graph.Compile(append(m.Leaves(expr.K), leaves...), m.Scheduled(next...)).Native()
	offset, _ := offsetOf(m, l.scale.Size)
	steps := 4 * math.Ceil(max(1000, 8*offset))
	if steps*float64(update.Len()) > work {
		return false
	}
	x := append([]float64{0}, r.someStart(start)...)
	var sizes []float64
	for x[0] < steps {
		update.Eval(x, x[1:])
		if x[0]++; x[0] != steps/4 && x[0] != steps {
			continue
		}
		u := make([]float64, len(r.all))
		for v, leaf := range r.leaves {
			u[v] = x[1+slices.Index(leaves, leaf)] - r.root[v]
		}
		sizes = append(sizes, norm(dense.Pick(r.lessKnown(u, x[0]+offset), vars))*math.Pow(x[0]+offset, l.rate))
	}
	return math.Abs(sizes[1]/sizes[0]-1) < 0.1
}

func (c *cone) someStart(start []expr.Expr) []float64 {
	g := c.sys.Model.Graph
	var draws []expr.Expr
	var values []float64
	for _, i := range g.Leaves(expr.Draw, start...) {
		draws, values = append(draws, g.Leaf(expr.Draw, i)), append(values, c.sample(g.Leaf(expr.Draw, i)))
	}
	return g.Compile(draws, start).Eval(values, nil)
}

// lessKnown subtracts the known means at one step from an error.
func (r *response) lessKnown(u []float64, k float64) []float64 {
	for _, p := range r.parts {
		if p.form == known {
			dense.AddScaled(u, -math.Pow(k, -p.power)*math.Pow(math.Log(k), float64(p.logs)), p.vectors[0])
		}
	}
	return u
}
