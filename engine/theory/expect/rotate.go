package expect

import (
	"slices"

	"monro/engine/expr"
	"monro/engine/model"
)

// maxForms is the most Gaussian directions that a rotation leaves to quadrature.
const maxForms = 3

// rotate changes the basis of the normal draws, if the values are not polynomial in many of them but only through a few
// linear forms, as in logistic regression on Gaussian features. The forms then read the first few draws only, and the
// values are polynomial in the rest. The new basis depends on the inputs. It returns the draws that it has replaced, and by what.
func (q *Quadrature) rotate() (leaves, turned []expr.Expr) {
	g := q.m.Graph
	_, laws := DrawsBehind(q.m, append(slices.Clone(q.values), q.nextState()))
	forms := q.forms(opaque(g, slices.Concat(q.values, laws), laws))
	for _, d := range g.Leaves(expr.Draw, forms...) {
		leaves = append(leaves, q.m.Draws[d].Leaf)
	}
	if len(forms) > maxForms || len(leaves) <= len(forms) {
		return nil, nil
	}
	slopes := make([][]expr.Expr, len(forms))
	for i, form := range forms {
		slopes[i] = g.Gradient(form, leaves)
	}
	var mirrors []reflection
	for i := range slopes {
		mirror, length := newReflection(g, slopes[i], i)
		for j := i + 1; j < len(slopes); j++ {
			slopes[j] = mirror.apply(g, slopes[j])
		}
		slopes[i], mirrors = append(slopes[i][:i], length), append(mirrors, mirror)
	}
	turned = leaves
	for _, mirror := range slices.Backward(mirrors) {
		turned = mirror.apply(g, turned)
	}
	with := expr.Pairs(leaves, turned)
	for i, offset := range g.Substitute(forms, expr.Pairs(leaves, make([]expr.Expr, len(leaves)))) {
		with[forms[i]] = g.Add(offset, g.Dot(slopes[i], leaves))
	}
	q.substitute(with)
	return leaves, turned
}

// addDraw adds a draw to a copy of the model. A continuous one may be given a Weight, which multiplies its density.
func (q *Quadrature) addDraw(d model.Draw, weight func(leaf expr.Expr) expr.Expr) expr.Expr {
	m := *q.m
	if d.Leaf = m.Graph.Leaf(expr.Draw, len(m.Draws)); weight != nil {
		d.Weights = []expr.Expr{weight(d.Leaf)}
	}
	m.Draws, q.m = append(slices.Clip(m.Draws), d), &m
	return d.Leaf
}

// substitute changes variables in the values and in a copy of the draws' laws.
func (q *Quadrature) substitute(with map[expr.Expr]expr.Expr) {
	g, m := q.m.Graph, *q.m
	draws, _ := DrawsBehind(q.m, append(slices.Clone(q.values), q.nextState()))
	m.Draws = slices.Clone(m.Draws)
	for _, d := range draws {
		m.Draws[d].Arg, m.Draws[d].Weights = g.Substitute([]expr.Expr{m.Draws[d].Arg}, with)[0], g.Substitute(m.Draws[d].Weights, with)
	}
	q.m, q.values, q.rotated = &m, g.Substitute(q.values, with), true
}

// forms returns the largest parts of some expressions that are affine in normal draws, and read no other draw.
func (q *Quadrature) forms(roots []expr.Expr) []expr.Expr {
	g := q.m.Graph
	affine := map[expr.Expr]bool{}
	var forms []expr.Expr
	add := func(e expr.Expr) {
		if affine[e] && len(forms) <= maxForms && !slices.Contains(forms, e) {
			forms = append(forms, e)
		}
	}
	for _, e := range g.OrderReading(expr.KindsOf(expr.Draw), roots...) {
		n := g.Node(e)
		is := additive(g, n) || n.Op == expr.Draw && q.m.Draws[n.Index].Law == model.Normal
		g.Operands(n, func(operand expr.Expr) { is = is && (affine[operand] || !g.Reads(operand).Has(expr.Draw)) })
		if affine[e] = is; !is {
			g.Operands(n, add)
		}
	}
	for _, e := range roots {
		add(e)
	}
	return forms
}

// reflection is Householder's I − factor · normal normalᵀ.
type reflection struct {
	normal []expr.Expr
	factor expr.Expr
}

// newReflection takes the entries of v from the given one on to that axis, and returns the entry that results.
func newReflection(g *expr.Graph, v []expr.Expr, axis int) (reflection, expr.Expr) {
	normal := append(make([]expr.Expr, axis), v[axis:]...)
	length := g.Unary(expr.Sqrt, g.Dot(normal, normal))
	length = g.Select(g.Binary(expr.Less, v[axis], expr.Zero), length, g.Neg(length))
	normal[axis] = g.Sub(normal[axis], length)
	square := g.Dot(normal, normal)
	return reflection{normal, g.Select(g.Binary(expr.Less, expr.Const(1e-200), square), g.Div(expr.Const(2), square), expr.Zero)}, length
}

func (r reflection) apply(g *expr.Graph, v []expr.Expr) []expr.Expr {
	shift, out := g.Mul(r.factor, g.Dot(r.normal, v)), make([]expr.Expr, len(v))
	for i := range v {
		out[i] = g.Sub(v[i], g.Mul(r.normal[i], shift))
	}
	return out
}
