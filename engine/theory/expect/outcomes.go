package expect

import (
	"math"
	"slices"

	"monro/engine/expr"
	"monro/engine/law"
	"monro/engine/model"
)

// NewOutcomes prepares the law of the values for a caller that needs more than their moments. Its nodes are values
// that can occur, with positive weights, and they give the chains' next state wherever that is not independent of them.
// Their first four moments are as accurate as those of New. Fineness, about 1, scales the nodes of each continuous draw.
func NewOutcomes(m *model.Model, inputs, values []expr.Expr, fineness float64) (*Quadrature, error) {
	q, err := start(m, inputs, values, 4)
	if err != nil {
		return nil, err
	}
	q.fineness, q.Discrete = fineness, true
	draws, laws := DrawsBehind(m, append(slices.Clone(values), q.nextState()))
	for _, d := range draws {
		if draw := m.Draws[d]; Continuous(draw) {
			slopes := m.Graph.Derivative(slices.Concat(values, laws), draw.Leaf)
			q.Discrete = q.Discrete && !slices.ContainsFunc(slopes, func(e expr.Expr) bool { return e != expr.Zero })
		}
	}
	return q, q.plan()
}

// Refinable reports whether a fineness above the present one, and up to the given one, would add nodes.
func (q *Quadrature) Refinable(fineness float64) bool {
	return len(q.parts[0].polynomial) > 0 || !q.Discrete && meshFactor(fineness) > meshFactor(q.fineness)
}

// meshFactor multiplies the nodes of a mesh, which are never fewer than its error bounds ask for.
func meshFactor(fineness float64) float64 { return max(1, fineness*4/3) }

// hasGaussRule reports whether a draw that enters polynomially can take part in productRule.
func hasGaussRule(d model.Draw) bool { return d.Law == model.Normal || d.Law == model.Uniform }

// productRule is the product of Gauss rules for some draws, which is exact up to the given degree. It is nil if too large.
func (q *Quadrature) productRule(variables []*variable, degree int) []cubaturePoint {
	nodes := max(degree/2+1, int(q.fineness*64/math.Exp2(float64(min(len(variables), 3))))) // 32 for one draw, and 8 each for three
	if math.Pow(float64(nodes), float64(len(variables))) > maxCubature {
		return nil
	}
	points := []cubaturePoint{{weight: 1}}
	for _, v := range variables {
		atoms, scale := law.Legendre(nodes), 0.5
		if v.Law == model.Normal {
			atoms, scale = law.Hermite(nodes), 1
		}
		var finer []cubaturePoint
		for _, p := range points {
			for _, a := range atoms {
				finer = append(finer, cubaturePoint{append(slices.Clip(p.moves), move{v, v.rest + scale*a.Value}), p.weight * a.Weight})
			}
		}
		points = finer
	}
	return points
}
