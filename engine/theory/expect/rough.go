package expect

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory"
)

const (
	wanted     = 1e-9  // the change between two grids at which refining stops
	settled    = 1e-14 // the change at which the coarser grid will do
	acceptable = 1e-5  // the largest change that still counts as convergence
	diverging  = 0.05  // the change in an absolute moment that no kink explains
	refineWork = 20_000_000
	maxLevel   = 9
	scanPoints = 24
	maxCuts    = 400
)

// grid is the resolution of the quadrature. A finer one also reaches further into the tails, so that an integral
// that diverges there does not seem to converge.
type grid struct {
	level    int
	step     float64
	tanhSinh []atom // on (0, 1), each as its distance from the nearer end; the middle first
}

func exp(x float64) float64 { return expr.Apply(expr.Exp, x, 0) }

func sinh(x float64, exp func(float64) float64) float64 {
	if square := float64(x * x); square < 1e-4 {
		return x + float64(x*square/6*(1+float64(square/20*(1+square/42))))
	}
	e := exp(x)
	return (e - 1/e) / 2
}

// newGrid lays out the double-exponential rule of Takahasi and Mori (1974).
func newGrid(level int) *grid {
	g := &grid{level: level, step: 0.75}
	for range level {
		g.step /= 1.5
	}
	h := g.step / 6
	for i := 0; float64(i)*h <= float64(12+level)/4; i++ {
		t := float64(float64(i) * h)
		near := 1 / (1 + exp(math.Pi*sinh(t, exp)))
		g.tanhSinh = append(g.tanhSinh, atom{near, h * math.Pi / 2 * (exp(t) + exp(-t)) * near * (1 - near)})
	}
	return g
}

// Refine makes the quadrature finer until the moments of the values settle at the given inputs, and returns their last
// relative change, which is 0 for an exact rule. It fails if they do not settle.
func (q *Quadrature) Refine(at []float64) (float64, error) {
	if !q.rough() {
		return 0, nil
	}
	level := 0
	if q.grid != nil {
		level = max(0, q.grid.level-1)
	}
	var previous, previousSize []float64
	for ; ; level++ {
		q.grid = newGrid(level)
		before := q.Work
		moments, size, err := q.moments(at)
		if err != nil {
			return 0, err
		}
		if previous != nil {
			change := relativeChange(moments, previous, size)
			// Signs can cancel in a moment that diverges, but not in its size, which a kink leaves less accurate.
			if growth := relativeChange(size, previousSize, size); growth > diverging {
				change = max(change, growth)
			}
			if change <= settled && level > 1 { // symmetry can hide the error of the coarsest grid
				q.grid = newGrid(level - 1)
			}
			if !(change > wanted) || level >= maxLevel || q.Work-before > refineWork {
				return change, nil
			}
		}
		previous, previousSize = moments, size
	}
}

func relativeChange(now, before, size []float64) float64 {
	change := 0.0
	for i, v := range now {
		if size[i] != 0 {
			change = max(change, math.Abs(v-before[i])/size[i])
		}
	}
	return change
}

// Verify refines the quadrature at the given inputs, and fails if it does not converge there.
func (q *Quadrature) Verify(at []float64) (float64, error) {
	change, err := q.Refine(at)
	if err == nil && !(change <= acceptable) {
		err = q.divergence()
	}
	return change, err
}

// Screen is Verify for the start of a search, which needs few digits.
func (q *Quadrature) Screen(at []float64) error {
	change, err := q.Refine(at)
	if err == nil && change > 0.01 {
		err = q.divergence()
	}
	return err
}

func (q *Quadrature) divergence() error {
	return theory.Undecided(api.FiniteMoments, "the %s over %s could not be computed",
		[...]string{1: "mean", 2: "variance", 3: "third moment"}[q.order], names(q.m, q.draws))
}

// moments sums the highest power of each value over all states of the chains, and also its absolute value.
func (q *Quadrature) moments(at []float64) (moments, size []float64, err error) {
	moments, size = make([]float64, len(q.values)), make([]float64, len(q.values))
	values := make([]float64, len(q.values))
	q.begin(at)
	for z := range q.Size {
		q.enter(z, values)
		for _, p := range q.parts {
			q.sweep(p, func(weight float64) {
				q.program.Outputs(0, values)
				for i, v := range values {
					term := weight
					for range q.order {
						term = float64(term * v)
					}
					moments[i] += term
					size[i] += math.Abs(term)
				}
			})
		}
	}
	return moments, size, q.overrun()
}

// eachNode calls visit with each node of a rough draw's rule, and its weight.
// Laws with long tails are integrated in u, where the draw is sinh u.
func (q *Quadrature) eachNode(v *variable, visit func(value, weight float64)) {
	widen := float64(16+q.grid.level) / 16
	exp, log1p := exp, func(x float64) float64 { return expr.Apply(expr.Log1p, x, 0) }
	if q.Native {
		exp, log1p = math.Exp, math.Log1p
	}
	sinh := func(u float64) float64 { return sinh(u, exp) }
	value, cuts := func(u float64) float64 { return u }, []float64{0, 1}
	switch v.Law {
	case model.Normal:
		cuts = []float64{-8.5 * widen, 8.5 * widen}
	case model.Laplace:
		value, cuts = sinh, []float64{-4.6 * widen, 0, 4.6 * widen}
	case model.Student:
		value, cuts = sinh, []float64{-48 * widen * widen, -4, 0, 4, 48 * widen * widen}
	}
	cuts = q.cut(v, cuts, value)
	nodes := v.buffer[:0] // values and weights in turn
	total := 0.0
	add := func(u, weight float64) {
		x := value(u)
		if weight = float64(weight * density(v.Draw, x, exp, log1p)); weight > 0 {
			nodes, total = append(nodes, x, weight), total+weight
		}
	}
	if v.Law == model.Normal && len(cuts) == 2 { // the trapezoid rule converges as fast, with fewer nodes
		for n, i := int(cuts[1]/q.grid.step), 0; i <= 2*n; i++ {
			add(float64(i-n)*q.grid.step, 1)
		}
	} else {
		for i, to := range cuts[1:] {
			q.grid.between(cuts[i], to, add)
		}
	}
	v.buffer, q.Work = nodes, q.Work+q.callCost()*len(nodes)
	for i := 0; i < len(nodes); i += 2 {
		visit(nodes[i], nodes[i+1]/total)
	}
}

func (g *grid) between(from, to float64, add func(u, weight float64)) {
	for i, a := range g.tanhSinh {
		offset := float64((to - from) * a.value)
		if u := from + offset; u > from {
			add(u, (to-from)*a.weight)
		}
		if u := to - offset; u < to && i > 0 {
			add(u, (to-from)*a.weight)
		}
	}
}

// density is that of the variable of integration, up to a factor, where the draw is x.
func density(d model.Draw, x float64, exp, log1p func(float64) float64) float64 {
	square := float64(x * x)
	switch d.Law {
	case model.Normal:
		return exp(-square / 2)
	case model.Laplace:
		return exp(-math.Abs(x)) * math.Sqrt(1+square)
	case model.Student:
		dof := d.Arg.Value()
		return exp(-(dof+1)/2*log1p(square/dof)) * math.Sqrt(1+square)
	}
	return 1
}

// cut adds to the cuts every point at which one of the draw's labels changes. It scans, then bisects.
// Earlier cuts join the scan, so that a narrow window such as abs(e - x) < h is not missed.
func (q *Quadrature) cut(v *variable, cuts []float64, value func(float64) float64) []float64 {
	if v.count == 0 {
		return cuts
	}
	var scan []float64
	for i, to := range cuts[1:] {
		for j := 1; j < scanPoints; j++ {
			scan = append(scan, cuts[i]+(to-cuts[i])*float64(j)/scanPoints)
		}
	}
	for output := v.first; output < v.first+v.count; output++ {
		label := func(u float64) uint64 {
			q.program.Inputs()[v.slot] = value(u)
			q.run(v.stage)
			return uint64(expr.Const(q.program.Output(output)))
		}
		points := slices.Concat(scan, cuts)
		slices.Sort(points)
		from, was := points[0], label(points[0])
		for _, to := range points[1:] {
			for end := label(to); was != end && len(cuts) < maxCuts; was = label(from) {
				from = Bisect(from, to, func(u float64) bool { return label(u) == was })
				cuts = append(cuts, from)
			}
			from = to
		}
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}

// Bisect returns a point just past where same turns false, given that it is true at lo and false at hi.
func Bisect(lo, hi float64, same func(float64) bool) float64 {
	for mid := (lo + hi) / 2; lo < mid && mid < hi && hi-lo > 1e-17; mid = (lo + hi) / 2 {
		if same(mid) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return hi
}
