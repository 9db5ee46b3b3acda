package expect

import (
	"slices"

	"monro/engine/expr"
	"monro/engine/model"
)

// sweep calls visit at each point of a part, with the program's outputs set, and then puts the part back at rest.
func (q *Quadrature) sweep(p *part, visit func(weight float64)) {
	q.nest(p, 0, 1, visit)
	if len(q.parts) > 1 {
		q.rest(p)
	}
}

// nest runs the loops of a part from the given depth inwards.
func (q *Quadrature) nest(p *part, depth int, weight float64, visit func(weight float64)) {
	if q.Work > q.deadline {
		return
	}
	slots := q.program.Inputs()
	if depth < len(p.discrete)+len(p.rough) {
		var v *variable
		each := q.eachValue
		if depth < len(p.discrete) {
			v = p.discrete[depth]
		} else {
			v, each = p.rough[depth-len(p.discrete)], q.eachNode
		}
		each(v, func(value, chance float64) {
			slots[v.slot] = value
			q.run(v.stage)
			q.nest(p, depth+1, weight*chance, visit)
		})
		return
	}
	if weight *= q.program.Output(p.late); weight == 0 {
		return
	}
	for _, point := range p.rule {
		for _, move := range point.moves {
			slots[move.v.slot] = move.value
		}
		q.run(p.last)
		q.Work += len(q.values)
		visit(weight * point.weight)
		for _, move := range point.moves {
			slots[move.v.slot] = move.v.rest
		}
	}
}

// moor moves each discrete draw's place of rest to a value that can occur, since the others may have no meaning.
func (q *Quadrature) moor(p *part) {
	for _, v := range p.discrete {
		if v.Law == model.Index || v.Law == model.Rademacher {
			continue
		}
		likeliest := 0.0
		q.eachValue(v, func(value, chance float64) {
			if chance > likeliest {
				v.rest, likeliest = value, chance
			}
		})
		q.rest(p)
	}
}

func (q *Quadrature) rest(p *part) {
	for _, loops := range [][]*variable{p.discrete, p.rough} {
		for _, v := range loops {
			q.program.Inputs()[v.slot] = v.rest
			q.run(v.stage)
		}
	}
	q.run(p.last)
}

// eachValue calls visit with each value that a discrete draw may take, and its probability.
// If that is late, it is given as 1.
func (q *Quadrature) eachValue(v *variable, visit func(value, chance float64)) {
	value := func(i int) float64 { return float64(i + 1) }
	switch v.Law {
	case model.Index:
		q.eachIndex(v, visit)
		return
	case model.Rademacher:
		value = func(i int) float64 { return float64(2*i - 1) }
	case model.Bernoulli:
		value = func(i int) float64 { return float64(i) }
	}
	for i, chance := range q.chances(v) {
		if chance != 0 {
			visit(value(i), chance)
		}
	}
}

// eachIndex visits 1…n for the present n, or as far as n can ever be if it is late.
func (q *Quadrature) eachIndex(v *variable, visit func(value, chance float64)) {
	n, chance := q.m.Graph.Bounds(v.Leaf).Hi, 1.0
	if v.count > 0 {
		n = min(n, q.program.Output(v.first))
		chance = 1 / n
	}
	for i := 1.0; i <= n && q.Work <= q.deadline; i++ {
		visit(i, chance)
	}
}

func (q *Quadrature) chances(v *variable) []float64 {
	if v.buffer == nil {
		v.buffer = slices.Repeat([]float64{1}, outcomes(v.Draw))
	}
	if v.count == 0 {
		return v.buffer
	}
	arg := q.program.Output(v.first + v.count - 1)
	q.Work += len(v.buffer)
	switch v.Law {
	case model.Rademacher:
		v.buffer[0], v.buffer[1] = 0.5, 0.5
	case model.Bernoulli:
		if !q.Signed {
			arg = min(max(arg, 0), 1)
		}
		v.buffer[0], v.buffer[1] = 1-arg, arg
	case model.Categorical:
		if !(arg >= 1 && arg <= float64(len(v.Table))) {
			return nil
		}
		return v.Table[int(arg)-1]
	case model.Weighted:
		q.program.Outputs(v.first, v.buffer)
		total := 0.0
		for _, w := range v.buffer {
			total += w
		}
		if !(total > 0) {
			return nil
		}
		for i := range v.buffer {
			v.buffer[i] /= total
		}
	}
	return v.buffer
}

// outcomes is the number of values of a coin or a categorical draw.
func outcomes(d model.Draw) int {
	switch d.Law {
	case model.Categorical:
		return len(d.Table[0])
	case model.Weighted:
		return len(d.Weights)
	}
	return 2
}

// probability is that of the value which a discrete draw took.
func probability(g *expr.Graph, d model.Draw) expr.Expr {
	switch d.Law {
	case model.Bernoulli:
		return g.Select(d.Leaf, d.Arg, g.Sub(expr.One, d.Arg))
	case model.Index:
		return g.Div(g.Binary(expr.LessEq, d.Leaf, d.Arg), d.Arg)
	case model.Categorical:
		rows := make([]expr.Expr, len(d.Table))
		for i, row := range d.Table {
			rows[i] = g.Pick(g.NewList(expr.Consts(row)), d.Leaf)
		}
		return g.Pick(g.NewList(rows), d.Arg)
	}
	return g.Div(g.Pick(g.NewList(d.Weights), d.Leaf), g.Sum(d.Weights...))
}
