package rates

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory/expect"
)

// paths takes the first steps of some states as they are typed, which no expansion for large k describes.
// A path is a list of the values of k, the model's coordinates, its chains and its draws.
type paths struct {
	cost  int // of a step, in operations
	noisy bool

	m           *model.Model
	leaves      []expr.Expr
	first, next transition
	rand        *rand.Rand
}

// transition draws some noise, and then sets some values at once.
type transition struct {
	draws   []int
	laws    []*expr.Program // the arguments of each, or nil if they are constant
	program *expr.Program
	targets []int
}

func newPaths(m *model.Model, states []int) *paths {
	p := &paths{m: m, rand: rand.New(rand.NewPCG(1, 2))}
	p.leaves = slices.Concat(m.Leaves(expr.K), m.Leaves(expr.State), m.Leaves(expr.Chain), m.Leaves(expr.Draw))
	var coords, targets []int
	for _, state := range states {
		coords = append(coords, m.Graph.Leaves(expr.State, m.States[state].Leaves...)...)
	}
	coords = m.Graph.Closure(expr.State, coords, func(coords []int) []expr.Expr {
		_, laws := expect.Sources(m, m.Updates(coords))
		return append(laws, m.Updates(coords)...)
	})
	var starts, updates []expr.Expr
	for _, c := range coords {
		targets, starts, updates = append(targets, 1+c), append(starts, m.Start(c)), append(updates, m.Next(c))
	}
	chains, _ := expect.Sources(m, updates)
	for _, c := range chains {
		targets, starts, updates = append(targets, 1+m.Dimension()+c), append(starts, m.Chains[c].Start), append(updates, m.Chains[c].Next)
	}
	p.first = p.newTransition(starts, targets)
	p.cost = len(p.leaves)
	p.next = p.newTransition(updates, targets)
	p.noisy = len(p.next.draws) > 0
	return p
}

func (p *paths) newTransition(values []expr.Expr, targets []int) transition {
	compile := func(values []expr.Expr) *expr.Program {
		program := p.m.Graph.Compile(p.leaves, p.m.Scheduled(values...))
		p.cost += program.Len() + len(p.leaves)/8
		return program.Native()
	}
	t := transition{program: compile(values), targets: targets}
	t.draws, _ = expect.DrawsBehind(p.m, values)
	for _, d := range t.draws {
		var arguments *expr.Program
		if values := expect.Arguments(p.m.Draws[d]); p.m.Graph.Reads(values...) != 0 {
			arguments = compile(values)
		}
		t.laws, p.cost = append(t.laws, arguments), p.cost+10
	}
	return t
}

// start returns a new path at k = 0.
func (p *paths) start() []float64 {
	x := make([]float64, len(p.leaves))
	p.take(p.first, x)
	return x
}

// advance takes a path on to a step.
func (p *paths) advance(x []float64, k float64) {
	for ; x[0] < k; x[0]++ {
		p.take(p.next, x)
	}
}

func (p *paths) take(t transition, x []float64) {
	for i, d := range t.draws {
		arguments, _ := expr.Values(expect.Arguments(p.m.Draws[d]))
		if t.laws[i] != nil {
			arguments = t.laws[i].Eval(x, nil)
		}
		x[len(x)-len(p.m.Draws)+d] = p.sample(p.m.Draws[d], arguments[:len(arguments)-1], arguments[len(arguments)-1])
	}
	for i, value := range t.program.Eval(x, nil) {
		x[t.targets[i]] = value
	}
}

func (p *paths) sample(d model.Draw, weights []float64, argument float64) float64 {
	u := p.rand.Float64()
	switch d.Law {
	case model.Normal:
		return p.rand.NormFloat64()
	case model.Uniform:
		return u
	case model.Laplace:
		return math.Copysign(p.rand.ExpFloat64(), u-0.5)
	case model.Student:
		return distuv.StudentsT{Sigma: 1, Nu: argument, Src: p.rand}.Rand()
	case model.Rademacher:
		return math.Copysign(1, u-0.5)
	case model.Bernoulli:
		return math.Ceil(argument - u)
	case model.Index:
		return 1 + math.Floor(u*argument)
	case model.Categorical:
		if !(argument >= 1 && argument <= float64(len(d.Table))) {
			return math.NaN()
		}
		weights = d.Table[int(argument)-1]
	}
	u *= dense.Sum(weights)
	return float64(1 + slices.IndexFunc(weights, func(w float64) bool { u -= w; return u < 0 }))
}

// errorOf is the distance of each variable from the root, on a path.
func (p *problem) errorOf(x []float64) []float64 {
	u := make([]float64, len(p.all))
	for v, coordinate := range p.Coords {
		if u[v] = x[1+coordinate]; p.Recursion.IsTotal(p.StateOf(v)) {
			u[v] /= x[0] + 1
		}
		u[v] -= p.X[v]
	}
	return u
}
