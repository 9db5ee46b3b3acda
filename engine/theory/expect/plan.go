package expect

import (
	"slices"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory"
)

// part is a set of draws that interact. The values are a sum of one function of each part.
// Its loops nest in the order of the fields: discrete, rough, polynomial.
type part struct {
	discrete, rough, polynomial []*variable

	late   int             // the output that holds the probabilities that depend on a continuous draw, multiplied
	rule   []cubaturePoint // for the polynomial draws
	last   stage           // what reads them
	linear bool            // the values are affine in the part, so its mean is at its anchor
}

// variable is a draw in a loop.
type variable struct {
	model.Draw
	slot  int   // among the program's inputs
	stage stage // what reads it, and no variable of an inner loop
	// For a discrete draw, its law's arguments, unless they are late. For a rough one, labels that change at its edges.
	first, count int
	rest         float64 // its value outside its loop
	buffer       []float64
}

// fewCoins is how many two-valued draws are enumerated. More are treated as polynomial where they can be.
const fewCoins = 6

// plan splits the draws into parts, and compiles the values.
func (q *Quadrature) plan() error {
	g := q.m.Graph
	q.outputs = slices.Clone(q.values)
	if q.Paired = q.order != 1 && q.readsNext(); q.Paired {
		q.outputs = append(q.outputs, q.nextState())
	}
	var laws []expr.Expr
	q.draws, laws = DrawsBehind(q.m, q.outputs)
	curved := g.Leaves(expr.Draw, opaque(g, slices.Concat(q.outputs, laws), slices.Concat(q.outputs[len(q.values):], laws))...)
	inputs := slices.Clone(q.inputs)
	for _, c := range q.Chains {
		inputs = append(inputs, q.m.Chains[c].Leaf)
	}
	for _, draws := range q.groups(laws) {
		p, err := q.newPart(draws, curved)
		if err != nil {
			return err
		}
		for _, v := range slices.Concat(p.discrete, p.rough, p.polynomial) {
			v.slot, inputs, q.anchor = len(inputs), append(inputs, v.Leaf), append(q.anchor, v.rest)
		}
		q.parts = append(q.parts, p)
	}
	q.program = g.Compile(inputs, q.outputs)
	q.program.NativeWhile(&q.Native)
	chains := len(q.inputs) + len(q.Chains)
	q.stages = split(q.program, span(0, len(q.inputs)), span(len(q.inputs), chains), span(chains, len(inputs)))
	return q.share()
}

// stage is a share of the program.
type stage struct {
	*expr.Program
	calls int // of elementary functions
}

func split(whole *expr.Program, groups ...[]int) []stage {
	var stages []stage
	for _, program := range whole.Stages(groups...) {
		stages = append(stages, stage{program, program.Elementary()})
	}
	return stages
}

// share gives each loop its share of the program, and refuses what is certain to cost too much.
func (q *Quadrature) share() error {
	for _, p := range q.parts {
		loops := slices.Concat(p.discrete, p.rough)
		groups := make([][]int, len(loops)+1)
		points := float64(q.Size * len(p.rule))
		for i, v := range loops {
			groups[i] = []int{v.slot}
			points *= v.leastPoints(q.m.Graph)
		}
		for _, v := range p.polynomial {
			groups[len(loops)] = append(groups[len(loops)], v.slot)
		}
		stages := split(q.stages[2].Program, groups...)
		for i, v := range loops {
			v.stage = stages[i]
		}
		p.last = stages[len(loops)]
		if points*float64(p.last.Len()+q.callCost()*p.last.calls+len(q.values)+20) > maxWork {
			return q.tooCostly()
		}
	}
	return nil
}

func (v *variable) leastPoints(g *expr.Graph) float64 {
	switch {
	case Continuous(v.Draw):
		return 25
	case v.Law == model.Index && (v.Arg.IsConst() || v.count == 0):
		return g.Bounds(v.Leaf).Hi
	case v.Law == model.Rademacher || v.Law == model.Bernoulli:
		return 2
	}
	return 1
}

func span(from, to int) []int {
	list := make([]int, to-from)
	for i := range list {
		list[i] = from + i
	}
	return list
}

// readsNext reports whether the values may depend on the chains' next state, given the present one.
func (q *Quadrature) readsNext() bool {
	draws, _ := DrawsBehind(q.m, q.values)
	behind, _ := DrawsBehind(q.m, []expr.Expr{q.nextState()})
	return slices.ContainsFunc(draws, func(d int) bool { return slices.Contains(behind, d) })
}

// opaque adds to a list the parts of the roots through which they are not polynomial in the draws.
func opaque(g *expr.Graph, roots, list []expr.Expr) []expr.Expr {
	list = slices.Clone(list)
	for _, e := range g.OrderReading(expr.KindsOf(expr.Draw), roots...) {
		switch n := g.Node(e); n.Op {
		case expr.Draw, expr.Add, expr.Sub, expr.Neg, expr.Mul, expr.Times:
		case expr.Div:
			list = append(list, n.B)
		case expr.Select, expr.Pick:
			list = append(list, n.A)
		default:
			list = append(list, e)
		}
	}
	return list
}

// newPart sorts a group's draws by the rule that each needs, and adds to the outputs what those rules must read.
func (q *Quadrature) newPart(draws, curved []int) (*part, error) {
	p := &part{}
	coin := func(d int) bool {
		draw := q.m.Draws[d]
		return draw.Law == model.Rademacher || draw.Law == model.Bernoulli && draw.Arg.IsConst()
	}
	coins := len(slices.DeleteFunc(slices.Clone(draws), func(d int) bool { return !coin(d) }))
	for _, d := range draws {
		v := &variable{Draw: q.m.Draws[d], rest: 1}
		switch {
		case v.Law == model.Student && !v.Arg.IsConst():
			return nil, theory.Undecided(api.FiniteMoments, "the degrees of freedom of %s vary", v.Name)
		case !slices.Contains(curved, d) && (Continuous(v.Draw) || coin(d) && (coins > fewCoins || len(draws) == 1)):
			v.rest = centre(v.Draw)
			p.polynomial = append(p.polynomial, v)
		case Continuous(v.Draw):
			v.rest = 0.4142 // unlikely to be a singular point
			p.rough = append(p.rough, v)
		default:
			p.discrete = append(p.discrete, v)
		}
	}
	q.addEdges(p, q.addLaws(p))
	return p, q.addCubature(p)
}

// addLaws makes outputs of the arguments of the discrete draws. Their loops are outermost, so that the edges of the
// continuous draws can be found; a probability that depends on one of those is multiplied in late.
func (q *Quadrature) addLaws(p *part) (late expr.Expr) {
	g := q.m.Graph
	late = expr.One
	for _, v := range p.discrete {
		args := Arguments(v.Draw)
		if slices.ContainsFunc(g.Leaves(expr.Draw, args...), func(d int) bool { return Continuous(q.m.Draws[d]) }) {
			late = g.Mul(late, probability(g, v.Draw))
			continue
		}
		v.first, v.count, q.outputs = len(q.outputs), len(args), append(q.outputs, args...)
	}
	p.late, q.outputs = len(q.outputs), append(q.outputs, late)
	return late
}

// addEdges gives each rough draw the edges of which it is the innermost.
func (q *Quadrature) addEdges(p *part, late expr.Expr) {
	if len(p.rough) == 0 {
		return
	}
	g := q.m.Graph
	var labels []expr.Expr
	for _, edge := range Edges(g, append(slices.Clone(q.values), late), expr.Draw) {
		if edge.Grid {
			labels = append(labels, g.Unary(expr.Floor, edge.At))
			continue
		}
		for _, e := range append(squared(g, edge.At), edge.At) {
			labels = append(labels, g.Binary(expr.Less, e, expr.Zero))
		}
	}
	for _, v := range slices.Backward(p.rough) {
		var own, outer []expr.Expr
		for i, degree := range g.Degree(labels, []expr.Expr{v.Leaf}) {
			if degree > 0 {
				own = append(own, labels[i])
			} else {
				outer = append(outer, labels[i])
			}
		}
		v.first, v.count, q.outputs = len(q.outputs), len(own), append(q.outputs, own...)
		if v.Law == model.Uniform { // an edge that leaves the support is an edge of the outer loops
			for _, end := range []expr.Expr{expr.Zero, expr.One} {
				outer = append(outer, g.Substitute(own, map[expr.Expr]expr.Expr{v.Leaf: end})...)
			}
		}
		labels = outer
	}
}

// squared returns the terms of a sum of squares, which vanishes without changing sign.
func squared(g *expr.Graph, e expr.Expr) []expr.Expr {
	var terms []expr.Expr
	for open := []expr.Expr{e}; len(open) > 0 && len(terms) < 8; open = open[1:] {
		switch n := g.Node(open[0]); {
		case n.Op == expr.Add:
			open = append(open, n.A, n.B)
		case n.Op == expr.Mul && n.A == n.B:
			terms = append(terms, n.A)
		default:
			return nil
		}
	}
	return terms
}
