package expect

import (
	"hash/maphash"
	"slices"

	"monro/engine/expr"
	"monro/engine/model"
)

// linkExchangeable finds runs of discrete draws with one law that the roots treat alike, as they do the members of a
// batch whose mean is then clipped. Only the sorted values of a run need be enumerated, with multinomial weights.
func (q *Quadrature) linkExchangeable(draws []*variable, roots []expr.Expr) {
	for len(draws) > 0 {
		first, n := draws[0], 1
		for n < len(draws) && sameLaw(first.Draw, draws[n].Draw) {
			n++
		}
		if run := draws[:n]; n > 2 && !q.m.Graph.Reads(Arguments(first.Draw)...).Has(expr.Draw) && symmetric(q.m.Graph, roots, leavesOf(run)) {
			for i, v := range run[1:] {
				v.previous, v.rank = run[i], i+1
			}
		}
		draws = draws[n:]
	}
}

func sameLaw(a, b model.Draw) bool {
	return a.Law == b.Law && a.Arg == b.Arg && slices.Equal(a.Weights, b.Weights) && slices.EqualFunc(a.Table, b.Table, slices.Equal)
}

// symmetric reports whether each root is unchanged, but for the order of sums, by a swap and by a rotation of the
// leaves. Those two generate every permutation. Expressions are compared by a 64-bit hash of their structure.
func symmetric(g *expr.Graph, roots, leaves []expr.Expr) bool {
	seed, order := maphash.MakeSeed(), g.OrderReading(expr.KindsOf(expr.Draw), roots...)
	hashes := func(images []expr.Expr) []uint64 {
		known := map[expr.Expr]uint64{}
		for i, leaf := range leaves {
			known[leaf] = maphash.Comparable(seed, images[i])
		}
		of := func(e expr.Expr) uint64 {
			if hash, ok := known[e]; ok {
				return hash
			}
			return maphash.Comparable(seed, e)
		}
		for _, e := range order {
			switch n := g.Node(e); {
			case n.Op == expr.Add:
				known[e] = of(n.A) + of(n.B)
			case n.Op == expr.Sub:
				known[e] = of(n.A) - of(n.B)
			case n.Op == expr.Mul || n.Op == expr.Min || n.Op == expr.Max:
				known[e] = maphash.Comparable(seed, [3]uint64{uint64(n.Op), min(of(n.A), of(n.B)), max(of(n.A), of(n.B))})
			case n.Op == expr.Pick && g.Reads(listOf(g, n)...).Has(expr.Draw):
				known[e] = maphash.Comparable(seed, [2]expr.Expr{e, images[0]}) // taken to tell the leaves apart
			case !n.Op.IsLeaf():
				known[e] = maphash.Comparable(seed, [5]uint64{uint64(n.Op), uint64(n.Index), of(n.A), of(n.B), of(n.C)})
			}
		}
		out := make([]uint64, len(roots))
		for i, e := range roots {
			out[i] = of(e)
		}
		return out
	}
	plain := hashes(leaves)
	return slices.Equal(plain, hashes(slices.Concat(leaves[1:2], leaves[:1], leaves[2:]))) && slices.Equal(plain, hashes(slices.Concat(leaves[1:], leaves[:1])))
}

func listOf(g *expr.Graph, pick expr.Node) []expr.Expr {
	if items, constant := g.List(pick.Index); !constant {
		return items
	}
	return nil
}
