package exactlaw

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory/expect"
)

var errHeavy = errors.New("a draw has Student's law, for which it has no method")

const mostOutcomes = 300_000

// outcomes lists what one step can do to some expressions. The chains that they read are taken as one, discrete
// draws are enumerated, and continuous ones are replaced by the nodes of a quadrature.
type outcomes struct {
	Chain
	chains     []model.Chain
	labels     [][]int // of each joint state; nil for one that is never reached
	quadrature bool
	smooth     int       // the number of continuous draws
	correction []float64 // of the quadrature's mean
	work       float64
	draws      []*draw
	program    *expr.Program // the expressions, then the chains' next states if there is no Then
	inputs     []float64     // coordinates, chains, draws
	values     []float64
	count      int // of the expressions
}

// newOutcomes prepares the roots. Quadratures have more nodes in proportion to fineness.
func (r *update) newOutcomes(roots []expr.Expr, x []float64, fineness float64) (*outcomes, error) {
	o := &outcomes{count: len(roots)}
	if err := o.setChains(r, roots, x); err != nil {
		return nil, err
	}
	leaves, needed := slices.Clone(r.leaves), r.drawsOf(roots)
	var next []expr.Expr
	for _, chain := range o.chains {
		leaves, next = append(leaves, chain.Leaf), append(next, chain.Next)
		if chain.P == nil || slices.ContainsFunc(needed, func(d model.Draw) bool { return d.Leaf == chain.Next }) {
			o.Then = nil
		}
	}
	if o.Then == nil {
		roots = slices.Concat(roots, next)
		needed = r.drawsOf(roots)
	}
	first := len(leaves)
	for _, d := range needed {
		if d.Law == model.Student {
			return nil, errHeavy
		}
		leaves = append(leaves, d.Leaf)
	}
	o.draws = r.prepareDraws(needed, roots, leaves, first, fineness)
	total := float64(len(o.labels))
	for _, d := range o.draws {
		total *= float64(d.most)
		if expect.Continuous(d.Draw) {
			o.smooth, o.quadrature = o.smooth+1, o.quadrature || !d.flat
		}
	}
	if total > mostOutcomes {
		return nil, errCostly
	}
	o.program, o.inputs, o.values = r.Graph.Compile(leaves, roots).Native(), make([]float64, len(leaves)), make([]float64, len(roots))
	if o.smooth == 0 {
		return o, nil
	}
	return o, o.calibrate(r, roots[:o.count], x, fineness)
}

// setChains joins the chains that the roots read. The stationary law of one that the state controls is that at x.
func (o *outcomes) setChains(r *update, roots []expr.Expr, x []float64) error {
	chains, _ := expect.Sources(r.Model, roots)
	var leaves []expr.Expr
	for _, c := range chains {
		o.chains, leaves = append(o.chains, r.Chains[c]), append(leaves, r.Chains[c].Leaf)
	}
	inputs, at := r.point(x)
	q, err := expect.New(r.Model, inputs, leaves, 1)
	if err != nil {
		return err
	}
	joint, err := q.Chain(at)
	if err != nil {
		return err
	}
	o.Then, o.labels = joint.Matrix(), make([][]int, q.Size)
	for z, reached := range q.Reachable(joint) {
		if reached || r.Graph.Reads(r.laws(leaves...)...).Has(expr.State) {
			o.labels[z] = q.Labels(z)
		}
	}
	o.Stationary, err = joint.Stationary()
	return err
}

// drawsOf returns the draws that the roots read, directly or through other draws, each after those that it reads.
// Continuous draws come as late as they can, since only the jumps that one makes given the earlier ones are found.
func (r *update) drawsOf(roots []expr.Expr) []model.Draw {
	draws, laws := expect.DrawsBehind(r.Model, roots)
	read := r.Graph.Leaves(expr.Draw, laws...)
	var early, late []model.Draw
	for _, d := range draws {
		if draw := r.Draws[d]; expect.Continuous(draw) && !slices.Contains(read, d) {
			late = append(late, draw)
		} else {
			early = append(early, draw)
		}
	}
	return append(early, late...)
}

// visit calls f with each outcome of a step from the coordinates x. Its values last until f returns.
func (o *outcomes) visit(x []float64, f func(from, to int, probability float64, values []float64)) {
	labels := o.inputs[copy(o.inputs, x):]
	for from, state := range o.labels {
		if state == nil {
			f(from, floats.MaxIdx(o.Stationary), 1, make([]float64, o.count))
			continue
		}
		for c, label := range state {
			labels[c] = float64(label)
		}
		o.descend(o.draws, from, 1, f)
	}
}

func (o *outcomes) descend(draws []*draw, from int, probability float64, f func(int, int, float64, []float64)) {
	if len(draws) > 0 {
		for _, a := range draws[0].atoms(o.inputs, &o.work) {
			if p := probability * a.Weight; !(p <= 0) && !(p < 1e-20 && expect.Continuous(draws[0].Draw) && a.Weight < 1e-9) {
				o.inputs[draws[0].input] = a.Value
				o.descend(draws[1:], from, p, f)
			}
		}
		return
	}
	o.program.Eval(o.inputs, o.values)
	o.work += evaluationCost(o.program)
	for i, c := range o.correction {
		o.values[i] += c
	}
	to := from
	if o.Then == nil {
		to = 0
		for c, chain := range o.chains {
			to = to*chain.Size + int(o.values[o.count+c]) - 1
		}
	}
	f(from, to, probability, o.values[:o.count])
}

func evaluationCost(p *expr.Program) float64 { return 40 + 20*float64(p.Len()) }
