package local

import (
	"math"
	"slices"

	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory/tolerance"
)

// Symmetric returns expressions whose derivatives at the root are the means of the two sides of each kink, however it is
// spelled. That of an `if` is otherwise the one of the branch that happens to be taken.
func (r *Regularity) Symmetric(values []expr.Expr) []expr.Expr {
	g := r.field.Model.Graph
	return g.Rewrite(values, expr.KindsOf(expr.State), func(e expr.Expr, n expr.Node) expr.Expr {
		if was := g.Node(e); n.Op == expr.Select && n.A != was.A && g.Bounds(was.A).Within(expr.Wholes(0, 1)) {
			return g.Blend(n)
		} else if n.Op == expr.Select || n.Op == expr.Pick {
			n.A = was.A
		} else if edge, ok := r.field.EdgeOf(e); ok && (n.Op == expr.Less || n.Op == expr.LessEq) && len(edge.Draws) == 0 && r.Touches(edge) {
			apart := g.Binary(expr.Less, expr.Const(r.reach()), g.Unary(expr.Abs, edge.At))
			branch, _ := g.Branch(n, g.Mul(apart, g.Unary(expr.Sign, edge.At)))
			return branch
		}
		return g.Build(n)
	})
}

// jacobianAt is Field.jacobian at a root, with the mean of the two sides of each kink through it.
func (f *Field) jacobianAt(root *Root) (j, sizes [][]float64, err error) {
	if root.OnEdge() && f.Pathwise > 0 {
		f = f.analysis.newField(f.With(root.Symmetric(f.Increment)))
	}
	return f.jacobian(root.X, root.sides)
}

// maxKinks bounds the edges through a root whose sides are all combined.
const maxKinks = 10

// Pieces returns the Jacobian of the mean field on every combination of sides of the kinks in some rows, which must
// have a Smoothness of 1 or more. Some combinations may not occur. It reports false if the pieces cannot be listed.
//
// A square root of a sum of squares, Σ aᵢ², has its gradient among those of Σ ±aᵢ, so it counts as one kink for each term.
func (root *Root) Pieces(rows []int) ([][][]float64, bool) {
	f, g := root.field, root.field.Model.Graph
	k, plain := &kinks{Root: root, sideOf: map[expr.Expr]expr.Expr{}}, dense.Pick(root.Formula, rows)
	if slices.Contains(dense.Pick(root.HasFormula, rows), false) {
		return nil, false
	}
	var changes []expr.Expr
	symmetric := root.Symmetric(plain)
	for i, branched := range g.Rewrite(plain, expr.KindsOf(expr.State), k.branch) {
		changes = append(changes, g.Gradient(g.Sub(branched, symmetric[i]), f.Leaves)...)
	}
	n := len(root.X)
	if len(k.sides) > maxKinks || n*n*n<<len(k.sides) > probeWork || k.unsplit {
		return nil, false
	}
	program, pieces := g.Compile(slices.Concat(f.Leaves, k.sides), changes), make([][][]float64, 1<<len(k.sides))
	for pattern := range pieces {
		at := Cleared(root.X)
		for i := range k.sides {
			at = append(at, float64(1-2*(pattern>>i&1)))
		}
		pieces[pattern] = slices.Clone(root.Jacobian)
		for i, change := range dense.Rows(program.Eval(at, nil), n) {
			if pieces[pattern][rows[i]] = dense.Combine([][]float64{root.Jacobian[rows[i]], change}, []float64{1, 1}); !dense.AllFinite(change) {
				return nil, false
			}
		}
	}
	return pieces, true
}

// kinks gives each edge through a root an input that says on which side of it the state is.
type kinks struct {
	*Root
	sides   []expr.Expr
	sideOf  map[expr.Expr]expr.Expr // by the direction of an edge's normal
	unsplit bool                    // a kink was met that has no finite set of sides
}

func (k *kinks) branch(e expr.Expr, n expr.Node) expr.Expr {
	g := k.field.Model.Graph
	edge, ok := k.field.EdgeOf(e)
	switch {
	case n.Op == expr.Select && n.A != g.Node(e).A:
		return g.Blend(n)
	case !ok || !k.active(edge) || k.Orders(e)[0].Smoothness > 1:
		return g.Build(n)
	case n.Op != expr.Sqrt:
		if branch, ok := g.Branch(n, k.side(edge.At)); ok {
			return branch
		}
	}
	sum := expr.Zero
	for _, m := range g.LinearForm(edge.At, tolerance.Typed) {
		if len(m.Factors) == 0 || n.Op != expr.Sqrt {
			k.unsplit = true
			break
		}
		square := g.Node(m.Factors[0].Atom)
		k.unsplit = k.unsplit || square.Op != expr.Mul || square.A != square.B
		sum = g.Add(sum, g.Mul(g.Mul(expr.Const(math.Sqrt(m.Coefficient)), k.side(square.A)), square.A))
	}
	return sum
}

// side is the sign of an edge. Smooth edges with one normal at the root share an input.
func (k *kinks) side(at expr.Expr) expr.Expr {
	g, key, sign := k.field.Model.Graph, at, 1.0
	normal := g.Compile(k.field.Leaves, g.Gradient(at, k.field.Leaves)).Eval(k.X, nil)
	if support := dense.Support(normal); len(support) > 0 && k.Orders(at)[0].Smoothness > 1 {
		lead := normal[support[0]]
		for v := range normal {
			normal[v] = tolerance.Round(normal[v] / lead)
		}
		key, sign = g.Dot(expr.Consts(normal), k.field.Leaves), math.Copysign(1, lead)
	}
	if _, ok := k.sideOf[key]; !ok {
		k.sideOf[key] = g.Fresh(1)[0]
		k.sides = append(k.sides, k.sideOf[key])
	}
	return g.Mul(expr.Const(sign), k.sideOf[key])
}
