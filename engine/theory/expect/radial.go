package expect

import (
	"math"
	"slices"

	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/law"
	"monro/engine/model"
)

// maxRadial bounds the draws of a radial reduction, whose weight would overflow with many more.
const maxRadial = 100

// quadratic is an expression a + b·e + c·|e|² of some normal draws e.
type quadratic struct{ whole, linear, c expr.Expr }

// radial is rotate for values that also read their normal draws through |e|², as a clipped gradient does. Of the m draws
// that no form then reads, only the length R is left to quadrature: it is a normal draw with the Weight
// |R|^(m−1)/E|R|^(m−1). Their direction becomes e/√m, which has the sphere's moments up to degree 3.
func (q *Quadrature) radial() (done bool) {
	g, trial := q.m.Graph, *q
	leaves, quadratics := q.isotropic()
	if len(leaves) < 3 {
		return false
	}
	// While the draws are rotated, each quadratic is a stand-in, plus a term that only makes a form of its linear part.
	stand, with := g.Fresh(len(quadratics)+1), map[expr.Expr]expr.Expr{}
	for i, own := range quadratics {
		with[own.whole] = g.Add(stand[i+1], g.Mul(stand[0], g.Unary(expr.Tanh, own.linear)))
	}
	trial.substitute(with)
	mixed, turned := trial.rotate()
	_, laws := DrawsBehind(trial.m, append(slices.Clone(trial.values), q.nextState()))
	curved := g.Order(opaque(g, slices.Concat(trial.values, laws), laws)...)
	rest := slices.DeleteFunc(slices.Clone(leaves), func(e expr.Expr) bool { return slices.Contains(curved, e) })
	outside := slices.ContainsFunc(mixed, func(e expr.Expr) bool { return !slices.Contains(leaves, e) })
	if outside || len(rest) < 2 || q.order*slices.Max(g.Degree(trial.values, rest)) > 3 {
		return false
	}
	length := trial.addDraw(model.Draw{Name: q.m.Draws[g.Node(leaves[0]).Index].Name, Law: model.Normal}, func(length expr.Expr) expr.Expr {
		power := g.Binary(expr.Pow, g.Unary(expr.Abs, length), expr.Const(float64(len(rest)-1)))
		return g.Div(power, expr.Const(law.NormalWholeMoment(len(rest)-1)))
	})
	// Each draw's part along the others is collected, so that enclosures of the quadratics are tight.
	kept := slices.DeleteFunc(slices.Clone(leaves), func(e expr.Expr) bool { return slices.Contains(rest, e) })
	along := expr.Pairs(rest, make([]expr.Expr, len(rest)))
	for i, leaf := range mixed {
		along[leaf] = g.Dot(g.Gradient(turned[i], kept), kept)
	}
	with = map[expr.Expr]expr.Expr{stand[0]: expr.Zero}
	for i, own := range quadratics {
		with[stand[i+1]] = g.Add(g.Substitute([]expr.Expr{own.whole}, along)[0], g.Mul(own.c, g.Mul(length, length)))
	}
	for _, leaf := range rest {
		with[leaf] = g.Mul(g.Div(length, expr.Const(math.Sqrt(float64(len(rest))))), leaf)
	}
	trial.substitute(with)
	*q = trial
	return true
}

// isotropic returns the operands of curved functions that have degree 2, if all are quadratics of the same draws.
func (q *Quadrature) isotropic() (leaves []expr.Expr, quadratics []quadratic) {
	g := q.m.Graph
	var normals, operands []expr.Expr
	for _, d := range q.m.Draws {
		if d.Law == model.Normal {
			normals = append(normals, d.Leaf)
		}
	}
	for _, e := range opaque(g, q.values, nil) {
		operands = append(operands, e, g.Node(e).A, g.Node(e).B)
	}
	slices.Sort(operands)
	operands = slices.Compact(operands)
	for i, degree := range g.Degree(operands, normals) {
		if degree != 2 {
			continue
		}
		own := dense.Pick(q.m.Leaves(expr.Draw), g.Leaves(expr.Draw, operands[i]))
		if len(own) > maxRadial || leaves != nil && !slices.Equal(own, leaves) || slices.ContainsFunc(own, func(e expr.Expr) bool { return !slices.Contains(normals, e) }) {
			return nil, nil
		}
		slopes := g.Gradient(operands[i], own)
		bend := g.Derivative(slopes[:1], own[0])[0]
		for j, leaf := range own {
			want := make([]expr.Expr, len(own))
			if want[j] = bend; !slices.Equal(g.Derivative(slopes, leaf), want) {
				return nil, nil
			}
		}
		linear := g.Dot(g.Substitute(slopes, expr.Pairs(own, make([]expr.Expr, len(own)))), own)
		leaves, quadratics = own, append(quadratics, quadratic{operands[i], linear, g.Mul(expr.Const(0.5), bend)})
	}
	return leaves, quadratics
}
