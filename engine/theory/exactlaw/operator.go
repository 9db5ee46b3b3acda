package exactlaw

import (
	"math"

	"monro/engine/dense"

	"gonum.org/v1/gonum/floats"
)

// halfStencil is the number of nodes on each side of a target that share its mass.
const halfStencil = 6

// moveCost is the work of computing a move and sharing it among nodes.
const moveCost = 200

// grid is a row of evenly spaced nodes.
type grid struct {
	start, step float64
	n           int
	lattice     bool // every move is a whole number of steps
}

func (g grid) at(i int) float64 { return g.start + float64(i)*g.step }

func (g grid) width() float64 { return float64(g.n) * g.step }

// lagrangeScale holds the denominators of the Lagrange polynomials on a stencil.
var lagrangeScale = func() (scale [2 * halfStencil]float64) {
	for i := range scale {
		scale[i] = 1
		for k := range scale {
			if k != i {
				scale[i] /= float64(i - k)
			}
		}
	}
	return scale
}()

// stencil shares a mass that moves by shift steps among the nodes around its target, by Lagrange's weights, which
// keep its first eleven moments. It returns the first node's offset. A tiny shift keeps its relative precision.
func stencil(shift, mass float64, weights *[2 * halfStencil]float64) int {
	first := math.Floor(shift) - halfStencil + 1
	for i := range weights {
		weights[i] = mass * lagrangeScale[i]
		mass *= shift - (first + float64(i))
	}
	product := 1.0
	for i := len(weights) - 1; i >= 0; i-- {
		weights[i] *= product
		product *= shift - (first + float64(i))
	}
	return int(first)
}

// flow carries the mass at one node and chain state to a run of nodes in another state.
type flow struct {
	node, from, to int32
	first          int32 // the first node reached
	weights        []float64
}

// loss is the shares of a mass that leave the grid, and their sum weighted by the fourth power of where they land.
type loss struct{ below, above, fourth float64 }

// operator is one step of a scalar recursion, acting on signed masses that are stored by chain state, then by node.
// Mass that leaves the grid is lost.
type operator struct {
	Chain
	grid
	flows       []flow
	entries     int    // the weights of all flows
	lost        []loss // of each mass
	period      int    // on a lattice: the greatest common divisor of the differences between moves
	left, right int    // the farthest that a flow reaches, in nodes
}

// stepCost is the work of one call of apply.
func (o *operator) stepCost() float64 {
	return float64(o.entries+6*len(o.flows)) + float64(o.n)*o.mixCost()
}

// apply advances the masses by one step, using spare as scratch.
func (o *operator) apply(mass, spare []float64) {
	clear(spare)
	for i := range o.flows {
		f := &o.flows[i]
		m := mass[int(f.from)*o.n+int(f.node)]
		if m < 1e-40 && m > -1e-40 {
			continue
		}
		weights := f.weights
		target := spare[int(f.to)*o.n+int(f.first):][:len(weights)]
		for k, w := range weights {
			target[k] += m * w
		}
	}
	clear(mass)
	for from := range o.Stationary {
		source := spare[from*o.n:][:o.n]
		o.land(from, func(to int, p float64) {
			target := mass[to*o.n:][:len(source)]
			for i, m := range source {
				target[i] += p * m
			}
		})
	}
}

// directCost is the work of solve, or infinite if its matrix is too large.
func (o *operator) directCost() float64 {
	states := float64(len(o.Stationary))
	left, right := float64(o.left+1)*states, float64(o.right+1)*states
	if float64(o.n)*states*min(left+right, float64(o.n)*states) > 2*mostEntries {
		return math.Inf(1)
	}
	return float64(o.n) * states * (right*left + 10*(left+right))
}

// solve returns the masses that a step leaves unchanged if what is lost comes back at the origin, where they sum to 1.
//
// At each node the likeliest state comes last, and its balance is replaced by the sum over all states. The chain's own moves cancel in it
// exactly: their rounding would otherwise swamp a drift as small as the step size.
func (o *operator) solve(origin int) []float64 {
	states := len(o.Stationary)
	rows := make([]dense.BandRow[float64], o.n*states)
	for i := range rows {
		first, end := max(i/states-o.right, 0)*states, min(i/states+o.left+1, o.n)*states
		rows[i] = dense.BandRow[float64]{First: first, Entries: make([]float64, end-first)}
	}
	last := floats.MaxIdx(o.Stationary)
	index := func(node, state int) int { return node*states + (state+states-1-last)%states }
	add := func(node, state, column int, v float64) {
		row := &rows[index(node, state)]
		row.Entries[column-row.First] += v
	}
	// move takes a share of the mass at (node, from) to (target, to). A target of −1 is outside the grid.
	move := func(node, from, target, to int, share float64) {
		column := index(node, from)
		if target != node {
			add(node, last, column, -share)
		}
		if target != node && target >= 0 {
			add(target, last, column, share)
		}
		if from != last && (target != node || to != from) {
			add(node, from, column, -share)
		}
		if to != last && target >= 0 && (target != node || to != from) {
			add(target, to, column, share)
		}
	}
	for _, f := range o.flows {
		o.land(int(f.to), func(to int, p float64) {
			for k, w := range f.weights {
				move(int(f.node), int(f.from), int(f.first)+k, to, p*w)
			}
		})
	}
	for i, lost := range o.lost {
		move(i%o.n, i/o.n, -1, 0, lost.below+lost.above)
	}
	pin := &rows[index(origin, last)]
	clear(pin.Entries)
	for z := range states {
		add(origin, last, index(origin, z), 1)
	}
	pin.Right = 1
	byNode, mass := make([]float64, len(rows)), make([]float64, len(rows))
	// Rows stay in order if they can: exchanges would carry the rounding of the bulk out into the tails.
	dense.SolveBand(rows, (o.right+1)*states, math.Abs, 1e-7, byNode)
	for i := range mass {
		mass[i] = byNode[index(i%o.n, i/o.n)]
	}
	return mass
}
