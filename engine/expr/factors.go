package expr

import "slices"

// maxBranched bounds the nodes of an expression that Factors takes apart.
const maxBranched = 1000

// Factors returns simpler expressions, one of which changes sign wherever e, as the leaves move, changes sign or quits 0,
// unless an inner kink or jump is there. Two spellings of one edge mostly give the same. It branches to the given depth.
func (g *Graph) Factors(e Expr, leaves []Expr, depth int) []Expr {
	for n := g.Node(e); n.Op == Neg || n.Op == Sqrt; n = g.Node(e) {
		e = n.A
	}
	order := g.OrderReading(g.Reads(leaves...), e)
	degrees := g.Degree(order, leaves)
	if len(order) == 0 || degrees[len(order)-1] == 0 {
		return nil
	}
	n := g.Node(e)
	if n.Op == Sub && (g.Node(n.B).Op == Sqrt || n.A < n.B && g.Node(n.A).Op != Sqrt) {
		n.A, n.B = n.B, n.A
		e = g.Build(n)
	}
	switch {
	case depth == 0 || len(order) > maxBranched:
		return []Expr{e}
	case n.Op == Mul || n.Op == Times || n.Op == Div:
		return append(g.Factors(n.A, leaves, depth-1), g.Factors(n.B, leaves, depth-1)...)
	case n.Op == Sub && g.Node(n.A).Op == Sqrt:
		return g.Factors(g.Sub(g.Node(n.A).A, g.Mul(n.B, n.B)), leaves, depth-1)
	}
	for i, inner := range slices.Backward(order) {
		if above, ok := g.Branch(g.Node(inner), One); ok && degrees[i] > 0 {
			below, _ := g.Branch(g.Node(inner), minusOne)
			on := func(branch Expr) []Expr {
				return g.Factors(g.Substitute([]Expr{e}, map[Expr]Expr{inner: branch})[0], leaves, depth-1)
			}
			return append(on(above), on(below)...)
		}
	}
	return []Expr{e}
}
