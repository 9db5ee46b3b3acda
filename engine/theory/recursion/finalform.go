package recursion

import (
	"math"
	"slices"

	"monro/engine/expr"
	"monro/engine/theory/expect"
	"monro/engine/theory/series"
)

// FinalForm is about the k from which a state and all that it reads are updated as they are in the end. An expansion for
// large k does not show a warm-up, a switch at some k, a term that fades exponentially, or an average's late start.
func (r *Recursion) FinalForm(state int) (from float64) {
	m, g := r.Model, r.Model.Graph
	var updates []expr.Expr
	for _, read := range r.Closure(state) {
		if updates = append(updates, r.Update(read)...); m.States[read].Average != nil {
			from = max(from, 1.5*m.States[read].Average.From) // its variance is k/(k − From) times that of a whole average
		}
	}
	_, laws := expect.Sources(m, updates)
	parts := slices.DeleteFunc(g.OrderReading(expr.KindsOf(expr.K), m.Scheduled(slices.Concat(updates, laws)...)...),
		func(e expr.Expr) bool { return g.Reads(e) != expr.KindsOf(expr.K) })
	for i, expansion := range r.steps.late.Expand(parts...) {
		limit, rest, ok := expansion.Split()
		isConstantStep := limit != expr.Zero && r.steps.stepName(parts[i]) != ""
		if ok && limit.IsConst() && (isConstantStep || rest.Lead().Order > series.Negligible/2) {
			from = max(from, r.settles(parts[i], limit.Value()))
		}
	}
	return from
}

// settles is the k from which a function of k was seen to stay within 1% of its limit, or of its largest size if that is 0.
func (r *Recursion) settles(e expr.Expr, limit float64) (from float64) {
	const near, last = 0.01, 1e30
	program := r.Model.Graph.Compile(r.Model.Leaves(expr.K), []expr.Expr{e}).Native()
	size := math.Abs(limit)
	for k := 0.0; k < last; {
		gap := math.Abs(program.Eval([]float64{k}, nil)[0] - limit)
		if limit == 0 && gap > size {
			size = gap
		}
		if k += max(1, math.Floor(k/16)); gap > near*size {
			from = k
		}
	}
	return from
}
