package exactlaw

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"monro/engine/expr"
	"monro/engine/law"
	"monro/engine/model"
	"monro/engine/theory/expect"
)

// density is a continuous law in standard form. Its cuts span all but 1e-16 of it, in pieces on which it is nearly a polynomial.
type density struct {
	law interface {
		Prob(x float64) float64
		CDF(x float64) float64
	}
	cuts []float64
}

var densities = map[model.Law]density{
	model.Normal:  {distuv.UnitNormal, []float64{-8.4, -5, -2.4, 0, 2.4, 5, 8.4}},
	model.Uniform: {distuv.UnitUniform, []float64{0, 0.25, 0.5, 0.75, 1}},
	model.Laplace: {distuv.Laplace{Scale: 1}, []float64{-37, -22, -12, -6, -2, 0, 2, 6, 12, 22, 37}},
}

// draw turns one draw into atoms, given the state, the chains and the earlier draws.
type draw struct {
	model.Draw
	input     int // its place among the inputs
	most      int // about how many atoms it has
	arguments *expr.Program
	values    []float64
	list      []law.Atom // reused; for a continuous draw with no breaks, fixed
	breaks    []crossing
	flat      bool       // the expressions are constant in it between breaks
	rule      []law.Atom // Gauss–Legendre on (0, 1)
}

// crossing marks where an expression has a jump or a kink in a draw: at the zeros of a function, or at its whole values.
type crossing struct {
	program      *expr.Program
	affine, grid bool
}

// prepareDraws compiles the draws, whose leaves start at leaves[first].
func (r *update) prepareDraws(needed []model.Draw, roots, leaves []expr.Expr, first int, fineness float64) []*draw {
	g := r.Graph
	all, smooth := slices.Clone(roots), 0
	for _, d := range needed {
		all = append(all, r.Scheduled(expect.Arguments(d)...)...)
		if expect.Continuous(d) {
			smooth++
		}
	}
	if r.smallStep {
		smooth = 3
	}
	nodes := int(fineness * 64 / math.Exp2(float64(min(smooth, 3)))) // 32 for one draw, and 8 each for three
	edges := edgesOf(g, all)
	var draws []*draw
	for i, spec := range needed {
		d := &draw{Draw: spec, input: first + i}
		draws = append(draws, d)
		if !expect.Continuous(d.Draw) {
			d.prepareDiscrete(g, g.Compile(leaves, r.Scheduled(expect.Arguments(spec)...)).Native())
			continue
		}
		for _, edge := range edges {
			at := []expr.Expr{edge.At}
			if degree := g.Degree(at, leaves[d.input:d.input+1])[0]; degree > 0 && g.Degree(at, leaves[d.input+1:])[0] == 0 {
				d.breaks = append(d.breaks, crossing{g.Compile(leaves, at).Native(), degree == 1, edge.Grid})
			}
		}
		d.flat = len(d.breaks) > 0 && zero(g.Derivative(all, d.Leaf))
		d.prepareContinuous(nodes)
	}
	return draws
}

func zero(list []expr.Expr) bool {
	return !slices.ContainsFunc(list, func(e expr.Expr) bool { return e != expr.Zero })
}

// edgesOf returns, inner ones first, where the roots are not smooth in the draws. A product vanishes with each factor.
func edgesOf(g *expr.Graph, roots []expr.Expr) []expect.Edge {
	var edges []expect.Edge
	for open := expect.Edges(g, roots, expr.Draw); len(open) > 0; open = open[1:] {
		if n := g.Node(open[0].At); n.Op == expr.Mul && !open[0].Grid && len(open) < 100 {
			open = slices.Insert(open, 1, expect.Edge{At: n.A}, expect.Edge{At: n.B})
		} else if !slices.Contains(edges, open[0]) {
			edges = append(edges, open[0])
		}
	}
	return edges
}

func (d *draw) prepareDiscrete(g *expr.Graph, arguments *expr.Program) {
	d.arguments, d.values = arguments, make([]float64, len(d.Weights)+1)
	d.most = max(2, len(d.Weights))
	for _, row := range d.Table {
		d.most = max(d.most, floats.Count(func(p float64) bool { return p > 0 }, row))
	}
	if d.Law == model.Index {
		d.most = int(min(g.Bounds(d.Leaf).Hi, mostOutcomes+1))
	}
}

func (d *draw) prepareContinuous(nodes int) {
	d.values = make([]float64, 1)
	d.rule = legendre(6 + nodes/4)
	switch {
	case d.Law == model.Normal && len(d.breaks) == 0:
		d.list = law.Hermite(nodes)
	case d.Law == model.Uniform && len(d.breaks) == 0:
		d.list = legendre(nodes)
	default:
		d.integrate(densities[d.Law].cuts)
	}
	d.most = len(d.list)
}

// atoms returns the draw's values and their probabilities, which last until the next call.
func (d *draw) atoms(inputs []float64, work *float64) []law.Atom {
	if expect.Continuous(d.Draw) {
		if len(d.breaks) > 0 {
			d.integrate(d.cuts(inputs, work))
			*work += 60 * float64(len(d.list))
		}
		return d.list
	}
	weights := d.arguments.Eval(inputs, d.values)
	switch d.list = d.list[:0]; d.Law {
	case model.Rademacher:
		d.list = append(d.list, law.Atom{Value: -1, Weight: 0.5}, law.Atom{Value: 1, Weight: 0.5})
		return d.list
	case model.Bernoulli:
		p := min(max(weights[0], 0), 1)
		d.list = append(d.list, law.Atom{Value: 0, Weight: 1 - p}, law.Atom{Value: 1, Weight: p})
		return d.list
	case model.Index:
		weights = slices.Repeat([]float64{1}, int(min(max(weights[0], 1), float64(d.most))))
	case model.Categorical:
		weights = d.Table[min(max(int(weights[0]), 1), len(d.Table))-1]
	default:
		weights = weights[:len(d.Weights)]
	}
	total := floats.Sum(weights)
	for i, w := range weights {
		d.list = append(d.list, law.Atom{Value: float64(i + 1), Weight: w / total})
	}
	return d.list
}

// integrate sets the atoms to a Gauss rule on each piece between cuts, with the piece's exact probability.
func (d *draw) integrate(cuts []float64) {
	density := densities[d.Law].law
	d.list = d.list[:0]
	for i, high := range cuts[1:] {
		low := cuts[i]
		mass := density.CDF(high) - density.CDF(low)
		if d.flat {
			d.list = append(d.list, law.Atom{Value: (low + high) / 2, Weight: mass})
			continue
		}
		first, total := len(d.list), 0.0
		for _, node := range d.rule {
			x := low + (high-low)*node.Value
			d.list = append(d.list, law.Atom{Value: x, Weight: node.Weight * density.Prob(x)})
			total += d.list[len(d.list)-1].Weight
		}
		for k := first; k < len(d.list); k++ {
			d.list[k].Weight *= mass / total
		}
	}
}

// cuts returns, in order, the law's own cuts and the points at which the expressions break.
func (d *draw) cuts(inputs []float64, work *float64) []float64 {
	cuts := slices.Clone(densities[d.Law].cuts)
	low, high := cuts[0], cuts[len(cuts)-1]
	if d.flat && !slices.ContainsFunc(d.breaks, func(c crossing) bool { return !c.affine }) {
		cuts = append(cuts[:1], high)
	}
	for _, c := range d.breaks {
		at := func(x float64) float64 {
			inputs[d.input] = x
			*work += evaluationCost(c.program)
			return c.program.Eval(inputs, d.values)[0]
		}
		if c.affine {
			cuts = append(cuts, c.solve(at, low, high)...)
		} else {
			cuts = append(cuts, c.scan(at, cuts)...)
		}
		slices.Sort(cuts)
	}
	return slices.Compact(cuts)
}

// mostCuts bounds the cuts of one crossing. What is missed beyond it shows as a misfit.
const mostCuts = 300

// solve returns the points between low and high at which an affine function crosses.
func (c crossing) solve(at func(float64) float64, low, high float64) (cuts []float64) {
	origin := at(0)
	slope := at(1) - origin
	first, last := 0.0, 0.0
	if c.grid {
		first = math.Ceil(origin + min(slope*low, slope*high))
		last = first + min(math.Abs(slope)*(high-low), mostCuts)
	}
	for i := 0.0; i <= last-first; i++ {
		if x := (first + i - origin) / slope; low < x && x < high {
			cuts = append(cuts, x)
		}
	}
	return cuts
}

// scan returns the crossings that show at some points in each piece between the given ones.
func (c crossing) scan(at func(float64) float64, pieces []float64) (cuts []float64) {
	const points = 8
	side := func(x float64) expr.Expr { // a constant, so that NaN equals NaN
		if c.grid {
			return expr.Const(math.Floor(at(x)))
		}
		return expr.Const(math.Copysign(1, at(x)))
	}
	from, was := pieces[0], side(pieces[0])
	for i, end := range pieces[1:] {
		for k := 1.0; k <= points; k++ {
			to := pieces[i] + (end-pieces[i])*k/points
			for last := side(to); was != last && len(cuts) < mostCuts; was = side(from) {
				from = expect.Bisect(from, to, func(x float64) bool { return side(x) == was })
				cuts = append(cuts, from)
			}
			from = to
		}
	}
	return cuts
}
