package field

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory"
	"monro/engine/theory/expect"
)

// Feedback is E[∂V(x, Z′) · gains∘ξ]: the drift, to first order in the step, that comes from the state's dependence on
// the chain. Each variable moves by its gain times the step (Huo, Chen and Xie, 2023, for the linear case).
func (n *Noise) Feedback(gains []float64) ([]float64, error) {
	size, s := len(n.x), n.s
	feedback := make([]float64, size)
	if n.Chain.Len() == 1 || s.Additive() {
		return feedback, nil
	}
	slopes, err := n.correctorSlopes()
	if err != nil {
		return nil, err
	}
	for z, arriving := range n.Arriving {
		dense.AddScaled(feedback, 1, dense.Apply(dense.Rows(slopes[z], size), floats.MulTo(make([]float64, size), gains, arriving)))
	}
	return feedback, nil
}

// correctorSlopes is the Jacobian of V in each state of the chain, row by row.
func (n *Noise) correctorSlopes() ([][]float64, error) {
	s, size := n.s, len(n.x)
	q, _ := s.drift()
	if s.shape().pathwise > 0 {
		slopes, _ := s.slopes()
		means, _, err := slopes.Means(n.x)
		if err != nil {
			return nil, err
		}
		table := make([][]float64, q.Size)
		for z := range table {
			table[z] = means[q.Within(slopes, z)]
		}
		return n.Chain.Poisson(table), nil
	}
	slopes, err := differences(func(x []float64) ([]float64, error) {
		chain, err := q.Chain(x)
		if err != nil {
			return nil, err
		}
		means, _, err := q.Means(x)
		if err != nil {
			return nil, err
		}
		return slices.Concat(chain.Poisson(means)...), nil
	}, n.x, true)
	return dense.Rows(slices.Concat(slopes...), size*size), err
}

// Push is the mean at the root of the terms of second order in the updates, divided by the square of a constant step.
// It fails if a term between the first and the second order, or the memory, would shift the mean in another way.
func (s *System) Push(step Scale) ([]float64, error) {
	const name = api.BiasKnown
	root, err := s.Root()
	if err != nil {
		return nil, err
	}
	g, second := s.Model.Graph, make([]expr.Expr, len(s.Coords))
	for v, terms := range s.Rest {
		for _, t := range terms {
			switch {
			case t.Exponent > 0 || t.Power > 2*step.Power+tie:
			case t.Power < 2*step.Power-tie || len(s.Memory) > 0:
				return nil, theory.Undecided(name, "the update of %s has a term of order %.4g in the step", s.name(s.Coords[v]), t.Power/step.Power)
			default:
				second[v] = g.Div(t.Value, expr.Const(step.Constant*step.Constant))
			}
		}
	}
	if err := s.memoryIsPassive(root.X, step); err != nil {
		return nil, err
	}
	return s.mean(second, root.X)
}

// memoryIsPassive fails unless the memory leaves the bias as it is without it.
func (s *System) memoryIsPassive(x []float64, step Scale) error {
	if len(s.Memory) == 0 {
		return nil
	}
	active := theory.Undecided(api.Stepless, "%s has no step size, and is correlated with the state in a way that shifts its mean", s.name(s.Memory[0]))
	var pushes []expr.Expr
	for _, t := range s.pushes {
		if t.Exponent == 0 && t.Power < step.Power-tie {
			return active
		} else if t.Exponent == 0 && t.Power < step.Power+tie {
			pushes = append(pushes, t.Value)
		}
	}
	chains, _ := expect.Sources(s.Model, s.Increment)
	if s.couples || len(chains) > 0 && !s.Additive() && slices.ContainsFunc(s.resting, func(e expr.Expr) bool { return !e.IsConst() }) {
		return active
	}
	if len(pushes) == 0 {
		return nil
	}
	means, err := s.mean(pushes, x)
	if err == nil && dense.Largest(means) > 1e-9*step.Constant {
		return active
	}
	return err
}
