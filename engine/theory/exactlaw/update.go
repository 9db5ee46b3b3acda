package exactlaw

import (
	"errors"
	"maps"
	"slices"

	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/stack"
	"monro/engine/theory/expect"
)

var errTime = errors.New("the update reads k, and exact laws are computed only for updates that do not")

const mostCoordinates = 400

// update is the whole update of some coordinates of a model, with all the coordinates that they read.
type update struct {
	*model.Model
	*budget
	coords     []int
	leaves     []expr.Expr
	increments []expr.Expr // x′ − x, with the step sizes bound
	fineness   float64     // of the rules for continuous draws
	refinable  bool        // some outcomes rest on such a rule, which could be finer
	subtracted bool        // some increment is a plain difference, and so has the rounding error of x
}

func newUpdate(m *model.Model, coords []int) (*update, error) {
	r := &update{Model: m, budget: &budget{}}
	r.coords = m.Graph.Closure(expr.State, coords, func(found []int) []expr.Expr {
		if len(found) > mostCoordinates {
			return nil
		}
		updates := m.Updates(found)
		return append(r.laws(updates...), updates...)
	})
	if len(r.coords) > mostCoordinates {
		return nil, errCostly
	}
	for _, c := range r.coords {
		leaf := m.Graph.Leaf(expr.State, c)
		r.leaves, r.increments = append(r.leaves, leaf), append(r.increments, r.increment(m.Next(c), leaf))
	}
	r.increments = m.Scheduled(r.increments...)
	if m.Graph.Reads(append(m.Scheduled(r.laws(r.increments...)...), r.increments...)...).Has(expr.K) {
		return nil, errTime
	}
	return r, nil
}

// increment returns next − x. A small step would lose its digits in that difference, so an update that is a
// polynomial in the step sizes is expanded in them, and x is taken from the first term alone, where it often cancels.
func (r *update) increment(next, x expr.Expr) expr.Expr {
	stack.Guard()
	const highest = 8
	g, steps := r.Graph, r.Leaves(expr.Step)
	degree := g.Degree([]expr.Expr{next}, steps)[0]
	if n := g.Node(next); degree > highest && (n.Op == expr.Min || n.Op == expr.Max) {
		return g.Binary(n.Op, r.increment(n.A, x), r.increment(n.B, x))
	} else if degree > highest {
		r.subtracted = true
		return g.Sub(next, x)
	}
	sizes, zero := r.Scheduled(steps...), expr.Pairs(steps, make([]expr.Expr, len(steps)))
	term := []expr.Expr{next}
	first := g.Substitute(term, zero)[0]
	r.subtracted = r.subtracted || first != x && !first.IsConst()
	sum := g.Sub(first, x)
	for order := 1; order <= degree; order++ {
		term = []expr.Expr{g.Div(g.Directional(term, steps, sizes)[0], expr.Const(float64(order)))}
		sum = g.Add(sum, g.Substitute(term, zero)[0])
	}
	return sum
}

// laws returns all that the laws of the roots' draws and chains depend on, the chains' next states included.
func (r *update) laws(roots ...expr.Expr) []expr.Expr {
	chains, laws := expect.Sources(r.Model, roots)
	for _, c := range chains {
		laws = append(laws, r.Chains[c].Next)
	}
	return laws
}

// affineDraws returns the draws, of the given kinds, in which the roots are jointly affine and on which no law depends.
func (r *update) affineDraws(roots []expr.Expr, kinds ...model.Law) []expr.Expr {
	g := r.Graph
	read := g.Leaves(expr.Draw, r.laws(roots...)...)
	var affine []expr.Expr
	for _, d := range slices.Backward(g.Leaves(expr.Draw, roots...)) {
		draw := r.Draws[d]
		if slices.Contains(kinds, draw.Law) && !slices.Contains(read, d) && slices.Max(g.Degree(roots, append(affine, draw.Leaf))) <= 1 {
			affine = append(affine, draw.Leaf)
		}
	}
	return affine
}

// independentParts splits the roots into sums that share no chain or draw. Constants go with the first.
func (r *update) independentParts(roots []expr.Expr) [][]expr.Expr {
	g := r.Graph
	coefficients := make([]map[expr.Expr]float64, len(roots))
	group := expect.Partition[expr.Expr]{}
	for i, root := range roots {
		coefficients[i] = terms(g, root)
		for term := range coefficients[i] {
			if _, seen := group[term]; !seen && term != expr.One {
				for _, d := range g.Leaves(expr.Draw, append(r.laws(term), term)...) {
					group.Join(term, r.Draws[d].Leaf)
				}
			}
		}
	}
	parts := [][]expr.Expr{make([]expr.Expr, len(roots))}
	place := map[expr.Expr]int{}
	for i, sum := range coefficients {
		for _, term := range slices.Sorted(maps.Keys(sum)) {
			key := group.Find(term)
			if _, seen := place[key]; !seen && term != expr.One {
				if place[key] = len(place); len(place) > len(parts) {
					parts = append(parts, make([]expr.Expr, len(roots)))
				}
			}
			part := parts[place[key]]
			part[i] = g.Add(part[i], g.Mul(expr.Const(sum[term]), term))
		}
	}
	return parts
}

// terms writes e as a combination, with constant coefficients, of expressions that are no sums. One holds the constant.
func terms(g *expr.Graph, e expr.Expr) map[expr.Expr]float64 {
	sum := map[expr.Expr]float64{}
	add := func(term expr.Expr, c float64) {
		if term.IsConst() {
			term, c = expr.One, c*term.Value()
		}
		sum[term] += c
	}
	add(e, 1)
	for _, node := range slices.Backward(g.Order(e)) {
		c, present := sum[node]
		switch n := g.Node(node); {
		case !present:
			continue
		case n.Op == expr.Add:
			add(n.A, c)
			add(n.B, c)
		case n.Op == expr.Sub:
			add(n.A, c)
			add(n.B, -c)
		case n.Op == expr.Neg:
			add(n.A, -c)
		case (n.Op == expr.Mul || n.Op == expr.Times) && n.A.IsConst():
			add(n.B, c*n.A.Value())
		case n.Op == expr.Div && n.B.IsConst():
			add(n.A, c/n.B.Value())
		default:
			continue
		}
		delete(sum, node)
	}
	return sum
}
