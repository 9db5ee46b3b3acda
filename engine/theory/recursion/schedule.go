package recursion

import (
	"math"
	"slices"

	"monro/engine/expr"
	"monro/engine/model"
	"monro/engine/theory/tolerance"
)

// Scale is a step size. As k grows, Size approaches Constant · k^−Exponent.
type Scale struct {
	Name     string
	Size     expr.Expr // a function of k
	Constant float64
	Exponent float64 // 0 for a constant step
	Power    float64 // of the declared step that a constant one is made of; 0 if the step is a number in the update
	Offset   float64
	Exact    bool // Size is Constant · (k + Offset)^−Exponent at every k
}

// Order is the size of the step.
func (s Scale) Order() Order { return Order{s.Exponent, s.Power} }

// NoStep is the scale of an update that has no step size.
var NoStep = Scale{Name: "no step size", Size: expr.One, Constant: 1, Exact: true}

// Schedule returns the value of a step at each k.
func (s *System) Schedule(scale Scale) func(k float64) float64 {
	program := s.Model.Graph.Compile(s.Model.Leaves(expr.K), []expr.Expr{scale.Size}).Native()
	return func(k float64) float64 { return program.Eval([]float64{k}, nil)[0] }
}

// Offset is the k₀ that all falling steps of a model share, or 0 if they share none.
func Offset(m *model.Model) float64 {
	shared := 0.0
	for _, step := range m.Steps {
		if step.Schedule.IsConst() {
			continue
		}
		offset, exact := offsetOf(m.Graph, step.Schedule)
		if !exact || shared != 0 && !tolerance.Same(offset/shared, 1) {
			return 0
		}
		shared = offset
	}
	return shared
}

// offsetOf finds k₀ if a function of k is c·(k + k₀)^p. It is so if it is made of one such line by products and powers.
func offsetOf(g *expr.Graph, size expr.Expr) (offset float64, exact bool) {
	power, logarithm := map[expr.Expr]bool{}, map[expr.Expr]bool{} // of that line, with constants
	order, k := g.Order(size), g.Leaf(expr.K, 0)
	degrees, slopes := g.Degree(order, []expr.Expr{k}), g.Derivative(order, k)
	atZero := g.Substitute(order, map[expr.Expr]expr.Expr{k: expr.Zero})
	for i := range slices.Backward(order) {
		if degrees[i] == 1 && slopes[i].IsConst() && offset == 0 {
			offset = atZero[i].Value() / slopes[i].Value()
		}
	}
	for i, e := range order {
		n := g.Node(e)
		both := func(is map[expr.Expr]bool) bool { return (is[n.A] || n.A.IsConst()) && (is[n.B] || n.B.IsConst()) }
		switch {
		case degrees[i] == 1:
			power[e] = tolerance.Same(atZero[i].Value()/slopes[i].Value()/offset, 1)
		case n.Op == expr.Mul || n.Op == expr.Div || n.Op == expr.Sqrt || n.Op == expr.Pow && n.B.IsConst():
			power[e] = both(power)
			logarithm[e] = n.Op == expr.Mul && n.A.IsConst() && logarithm[n.B] || n.Op == expr.Div && n.B.IsConst() && logarithm[n.A]
		case n.Op == expr.Add || n.Op == expr.Sub || n.Op == expr.Neg:
			logarithm[e] = both(logarithm)
		case n.Op == expr.Log:
			logarithm[e] = power[n.A]
		case n.Op == expr.Exp:
			power[e] = logarithm[n.A]
		}
	}
	if !power[size] || !(offset > 0) {
		return 0, size.IsConst()
	}
	if whole := math.Round(offset); tolerance.Same(whole/offset, 1) {
		offset = whole
	}
	return offset, true
}

// periodOf finds a whole number n for which a function of k is the same at k + n, as one of mod(k, n) is. Else it is 0.
func periodOf(g *expr.Graph, size expr.Expr) float64 {
	k := g.Leaf(expr.K, 0)
	// normal collects linear terms, and takes whole numbers out of each floor and ceiling.
	normal := func(e expr.Expr) expr.Expr {
		return g.Rewrite([]expr.Expr{e}, expr.KindsOf(expr.K), func(_ expr.Expr, n expr.Node) expr.Expr {
			whole := expr.Zero
			if n.Op == expr.Floor || n.Op == expr.Ceil {
				whole = expr.Const(math.Floor(tolerance.Round(g.LinearForm(n.A, tolerance.Typed).Constant())))
				n.A = collected(g, g.Sub(n.A, whole))
			}
			return collected(g, g.Add(whole, g.Build(n)))
		})[0]
	}
	for _, e := range g.Order(size) {
		if n := g.Node(e); n.Op == expr.Floor || n.Op == expr.Ceil {
			period := math.Round(1 / g.Derivative([]expr.Expr{n.A}, k)[0].Value())
			if period >= 1 && normal(size) == normal(g.Substitute([]expr.Expr{size}, map[expr.Expr]expr.Expr{k: g.Add(k, expr.Const(period))})[0]) {
				return period
			}
		}
	}
	return 0
}

// collected writes a sum with each of its terms once.
func collected(g *expr.Graph, e expr.Expr) expr.Expr {
	return g.FromPolynomial(g.LinearForm(e, tolerance.Typed))
}
