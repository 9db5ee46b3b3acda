package rates

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory"
	"monro/engine/theory/field"
)

// checkInputs declines where an update depends on k in a way that a series in powers of 1/k would miss.
func checkInputs(sys *field.System) error {
	m, g := sys.Model, sys.Model.Graph
	for _, state := range sys.States {
		name, update, logarithmic := m.States[state].Name, m.Scheduled(sys.Update(state)...), false
		for _, e := range g.OrderReading(expr.KindsOf(expr.K), update...) {
			if g.Reads(e) != expr.KindsOf(expr.K) {
				g.Operands(g.Node(e), func(factor expr.Expr) { logarithmic = logarithmic || isLogarithmic(m, factor) })
			}
		}
		if logarithmic {
			return theory.Undecided(api.PowerLaw, "the update of %s changes with the logarithm of k, and not as a power of k", name)
		}
		if !sys.Projected && hasMovingJump(m, update) && hasMovingJump(m, unprimed(m, state, update)) {
			return theory.Undecided(api.Expandable, "the update of %s has a jump whose place changes with k", name)
		}
	}
	return nil
}

// isLogarithmic reports whether e is a function of k alone that a logarithm keeps from being a power.
func isLogarithmic(m *model.Model, e expr.Expr) bool {
	g := m.Graph
	logarithm := func(e expr.Expr) bool { return g.Node(e).Op == expr.Log || g.Node(e).Op == expr.Log1p }
	if g.Reads(e) != expr.KindsOf(expr.K) || !slices.ContainsFunc(g.Order(e), logarithm) {
		return false
	}
	f := schedule(m, e)
	return math.Abs(f(1e40)/f(1e20)/(f(1e60)/f(1e40))-1) > 1e-6
}

func hasMovingJump(m *model.Model, roots []expr.Expr) bool {
	g := m.Graph
	return slices.ContainsFunc(g.OrderReading(expr.KindsOf(expr.K), m.Scheduled(roots...)...), func(e expr.Expr) bool {
		return isJump(g.Node(e)) && g.Reads(e) != expr.KindsOf(expr.K)
	})
}

// unprimed replaces the next value of every state but one by its present value.
func unprimed(m *model.Model, except int, roots []expr.Expr) []expr.Expr {
	with := map[expr.Expr]expr.Expr{}
	for state, s := range m.States {
		for i, next := range m.Scheduled(s.Next...) {
			if state != except && m.Graph.Reads(next).Has(expr.State) {
				with[next] = s.Leaves[i]
			}
		}
	}
	return m.Graph.Substitute(roots, with)
}
