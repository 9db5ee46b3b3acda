package expr

import (
	"hash/maphash"
	"slices"
)

// Symmetric reports whether each root is unchanged, but for the order of sums, by a swap and by a rotation of the
// leaves. Those two generate every permutation. Expressions are compared by a 64-bit hash of their structure.
func (g *Graph) Symmetric(roots, leaves []Expr) bool {
	kinds := g.Reads(leaves...)
	seed, order := maphash.MakeSeed(), g.OrderReading(kinds, roots...)
	hashes := func(images []Expr) []uint64 {
		known := map[Expr]uint64{}
		for i, leaf := range leaves {
			known[leaf] = maphash.Comparable(seed, images[i])
		}
		of := func(e Expr) uint64 {
			if hash, ok := known[e]; ok {
				return hash
			}
			return maphash.Comparable(seed, e)
		}
		for _, e := range order {
			switch n := g.Node(e); {
			case n.Op == Add:
				known[e] = of(n.A) + of(n.B)
			case n.Op == Sub:
				known[e] = of(n.A) - of(n.B)
			case n.Op == Mul || n.Op == Min || n.Op == Max:
				known[e] = maphash.Comparable(seed, [3]uint64{uint64(n.Op), min(of(n.A), of(n.B)), max(of(n.A), of(n.B))})
			case n.Op == Pick && g.lists[n.Index].reads&kinds != 0:
				known[e] = maphash.Comparable(seed, [2]Expr{e, images[0]}) // taken to tell the leaves apart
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
