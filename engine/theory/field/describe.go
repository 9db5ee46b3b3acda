package field

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory"
	"monro/engine/theory/expect"
)

// describe linearises at a root, and tells the ways apart in which the Jacobian can be singular.
func (s *System) describe(f *flow, x, start []float64) (*Root, error) {
	root := &Root{X: x, Isolated: true, unbalanced: s.checkInterior(f, x)}
	if root.unbalanced != nil {
		return root, nil //nolint:nilerr // A limit on the boundary is still a limit.
	}
	j, sizes, err := s.sizedJacobian(x, true)
	if err != nil {
		return nil, err
	}
	root.Jacobian = j
	if root.Kinked, err = s.kinked(x); err != nil {
		return nil, err
	}
	if !dense.Finite(dense.LargestEntry(j)) {
		root.Kinked = true
		return root, nil
	}
	null, ok := neutralOf(j, sizes)
	if len(null.pivots) == 0 {
		return root, s.checkFaint(f, root)
	}
	if root.Flat, _, err = s.restores(x, dense.Transpose(null.right)); root.Flat || err != nil {
		return root, err
	}
	if err := s.conserves(null, ok, x); err != nil {
		return nil, err
	}
	root.Isolated, root.Neutral = false, null.projector
	return root, s.slide(f, root, start)
}

// checkInterior fails if x is on the boundary of a projection.
func (s *System) checkInterior(f *flow, x []float64) error {
	for v := 0; s.fence != nil && v < len(x); v++ {
		for _, nudge := range []float64{-1e-9, 1e-9} {
			y := slices.Clone(x)
			y[v] += float64(nudge * max(1, math.Abs(y[v])))
			if math.Abs(f.project(y)[v]-y[v]) > 1e-13*max(1, math.Abs(y[v])) {
				return theory.Failed(api.Interior, "the clamp on %s is active: the limit, %.6g, is on its boundary", s.name(s.Coords[v]), x[v])
			}
		}
	}
	return nil
}

// slide moves a root along its line of roots, to the one that the start leads to.
func (s *System) slide(f *flow, root *Root, start []float64) (err error) {
	shift := dense.Apply(root.Neutral, dense.Along(root.X, -1, start))
	if !(dense.Largest(shift) > 1e-14*dense.Largest(root.X)) {
		return nil
	}
	if err := f.search(dense.Along(root.X, -1, shift)); err != nil {
		return err
	}
	root.X = f.x
	for v, value := range f.x { // long steps let rounding creep along the roots
		if math.Abs(value) < 1e-11*dense.Largest(f.x) {
			root.X[v] = 0
		}
	}
	root.Jacobian, err = s.Jacobian(f.x)
	return err
}

// checkFaint catches a Jacobian that is not singular only because the root is not exact: one that the drift belies
// a very short way off.
func (s *System) checkFaint(f *flow, root *Root) (err error) {
	if s.Affine() || root.Kinked || len(f.free) == 0 {
		return nil
	}
	f.j = root.Jacobian
	doubt := scattered(len(root.X), 3)
	for v := range doubt {
		doubt[v] *= 1e4 * rounding * f.terms(v, root.X, f.size)
	}
	d, ok := f.implicit(math.Inf(1), doubt)
	if !ok || dense.Largest(d) == 0 {
		return nil
	}
	if stretch := 1e-7 * dense.Largest(root.X) / dense.Largest(d); stretch > 1 {
		d, doubt = dense.Along(d, stretch-1, d), dense.Along(doubt, stretch-1, doubt)
	}
	ahead, err := s.Drift(dense.Along(root.X, 1, d))
	if err != nil {
		return err
	}
	if f.speed(dense.Along(dense.Along(ahead, -1, f.h), 1, doubt)) <= f.speed(doubt)/2 {
		return nil
	}
	if root.Flat, _, err = s.restores(root.X, [][]float64{d}); err == nil && !root.Flat {
		return theory.Failed(api.HasRoot, "the drift fades away near %s, but has no isolated root there", spell(root.X))
	}
	return err
}

// restores reports whether the drift points the same way about x on both sides of each direction, and whether inwards.
func (s *System) restores(x []float64, directions [][]float64) (alike, inwards bool, err error) {
	inwards = true
	for _, u := range directions {
		var pulls []bool
		for _, side := range []float64{-1, 1} {
			h, size, err := s.sizedDrift(dense.Along(x, side*0.03*max(1, dense.Largest(x))/dense.Largest(u), u))
			if err != nil || s.Affine() || !(math.Abs(dense.Dot(h, u)) > 1e-13*dense.Largest(u)*dense.Largest(size)) {
				return false, false, err
			}
			pulls = append(pulls, side*dense.Dot(h, u) < 0)
		}
		if inwards = inwards && pulls[0]; pulls[0] != pulls[1] {
			return false, false, nil
		}
	}
	return true, inwards, nil
}

// conserves fails unless no step can move the state along a line of roots, so that its start decides its limit.
func (s *System) conserves(null neutral, regular bool, x []float64) error {
	wanders := theory.Failed(api.HasRoot, "the root is not isolated: the Jacobian of the mean field has rank %d of %d, and the state can wander among the roots",
		len(x)-len(null.pivots), len(x))
	if !regular || len(s.Memory) > 0 || s.loud != "" {
		return wanders
	}
	var changes []expr.Expr
	for _, left := range null.left {
		weights := tidy(dense.Along(make([]float64, len(x)), 1/dense.Largest(left), left))
		if len(where(len(x), func(v int) bool { return weights[v] != expr.Zero && !s.start(s.Coords[v]).IsConst() })) > 0 {
			return wanders
		}
		changes = append(changes, s.changeOf(weights)...)
	}
	q, err := s.quadrature(s.leaves, slices.Concat(changes, s.Increment), 2)
	if err != nil {
		return err
	}
	y := dense.Along(x, max(1, dense.Largest(x)), scattered(len(x), 4))
	chain, err := q.Chain(y)
	if err != nil {
		return err
	}
	reached, change, size := q.Reachable(chain), 0.0, 0.0
	err = q.Visit(y, func(n *expect.Node) {
		if reached[n.Z] {
			change, size = max(change, dense.Largest(n.Values[:len(changes)])), max(size, dense.Largest(n.Values))
		}
	})
	if err == nil && !(change <= 1e-9*size) {
		return wanders
	}
	return err
}

// changeOf returns what a step adds to a weighted sum of the variables, with the terms of each size apart.
func (s *System) changeOf(weights []expr.Expr) []expr.Expr {
	g, sums := s.Model.Graph, make([]expr.Expr, len(s.Scales))
	var sizes []Term
	for v, w := range weights {
		sums[s.ScaleOf[v]] = g.Add(sums[s.ScaleOf[v]], g.Mul(w, s.Increment[v]))
		for _, t := range s.Rest[v] {
			size := Term{Exponent: t.Exponent, Power: t.Power}
			if !slices.Contains(sizes, size) {
				sizes, sums = append(sizes, size), append(sums, expr.Zero)
			}
			at := len(s.Scales) + slices.Index(sizes, size)
			sums[at] = g.Add(sums[at], g.Mul(w, t.Value))
		}
	}
	return sums
}

// kinked reports whether an edge that no draw smooths passes through x with positive probability.
func (s *System) kinked(x []float64) (bool, error) {
	g := s.Model.Graph
	var hits []expr.Expr
	for _, edge := range s.shape().edges {
		at := edge.At
		if edge.Grid {
			at = g.Sub(at, g.Unary(expr.Floor, g.Add(at, expr.Const(0.5))))
		}
		if !s.blurred(edge) {
			hits = append(hits, g.Binary(expr.LessEq, g.Unary(expr.Abs, at), expr.Const(1e-10*max(1, dense.Largest(x)))))
		}
	}
	if len(hits) == 0 {
		return false, nil
	}
	chances, err := s.mean(hits, x)
	return dense.Largest(chances) > 0, err
}
