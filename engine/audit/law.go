package audit

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
)

// ownStep tests the exact stationary law of Y = u·(X − x*)/√α, at the model's own step size and from its own start.
func (a *auditor) ownStep(law *Stationary, state int, work float64) {
	g, s := a.model.Graph, a.newSimulation()
	y := g.Div(a.project(state, law.Direction), expr.Const(math.Sqrt(law.Alpha)))
	_, rate, _ := a.stepRange(law, nil)
	time := max(1/(rate*law.Alpha), 2)
	budget := s.affordable(work)

	// Samples are about a relaxation time apart, and meet each phase of a cycle equally often.
	period := int64(max(law.Lattice.Period, 1))
	for _, c := range a.theory.Chains {
		period *= int64(max(c.Period, 1)) / gcd(period, int64(max(c.Period, 1)))
	}
	gap := int64(min(time, lateStep/1e4))
	for gcd(gap, period) > 1 {
		gap++
	}
	looks := int64(min(budget/fewestPaths/float64(gap)*0.8, 2048)) / period * period
	burnIn := max(looks/4, 24) * gap
	end := burnIn + looks*gap
	var values []*sample
	for i := range looks {
		values = append(values, s.meanAt(y, end-i*gap))
	}
	relaxing := s.watchRelaxation(burnIn/2, burnIn, a.behind(state))
	paths, err := 0, errUnaffordable
	if looks >= 32 {
		paths, err = s.run(pathsFor(budget / float64(end)))
	}
	if err == nil {
		err = relaxing.check()
	}

	template := comparison{subject: law.State}
	if err != nil {
		template.doubt = err.Error()
	} else {
		template.simulation = fmt.Sprintf("%d paths, each at %d steps from k = %d to %d", paths, looks, burnIn+gap, end)
		template.doubt = a.unseen(float64(paths) * float64(end-burnIn))
		if drifting(values, int(period)) {
			template.doubt = "the paths have not yet settled"
		}
	}
	sigma := math.Sqrt(law.Variance)
	for i, predicted := range floatsOf(law.Moments[:min(len(law.Moments), 2)]) {
		c := template
		c.kind, c.part, c.predicted = api.ClaimMoment, []string{"E Y", "E Y²"}[i], predicted
		c.scale = max(math.Abs(predicted), 0.2*math.Pow(sigma, float64(i+1)))
		c.slack = 1e-3*c.scale + 3*law.W1.Error*math.Pow(3*sigma, float64(i))
		if err == nil {
			c.estimate = timeAverage(values, func(y float64) float64 { return y * []float64{1, y}[i] }).interval
		}
		if dense.Finite(predicted) {
			a.comparisons = append(a.comparisons, c)
		}
	}
	c := template
	c.kind, c.predicted, c.scale, c.slack = api.ClaimW1, law.W1.Value, law.W1.Value, 3*law.W1.Error
	if c.predicted < 1e-3*sigma {
		c.scale = 0.1 * sigma
	}
	if err == nil && sigma > 0 {
		c.estimate = wasserstein(values, sigma)
	}
	a.comparisons = append(a.comparisons, c)
}

func gcd(p, q int64) int64 {
	for q > 0 {
		p, q = q, p%q
	}
	return p
}

// timeAverage is each path's mean of a function of its values.
func timeAverage(values []*sample, f func(float64) float64) sample {
	mean := make(sample, len(*values[0]))
	for _, look := range values {
		for path, y := range *look {
			mean[path] += f(y) / float64(len(values))
		}
	}
	return mean
}

// drifting reports whether the mean square differs between the two ends of the window, each of whole periods.
func drifting(values []*sample, period int) bool {
	n := len(values) / 4 / period * period
	if n == 0 {
		return false
	}
	square := func(y float64) float64 { return y * y }
	change := combine(1, timeAverage(values[:n], square), -1, timeAverage(values[len(values)-n:], square))
	return math.Abs(change.mean()) > 3.5*change.stderr()
}

// wasserstein bounds W1 between the law of the values and N(0, σ²), though a path's values depend on each other.
//
// By Kantorovich's duality, W1 is the largest E f(Y) − E f(G) over f with slopes within ±1, and the best f has the slope
// sign(Φ − F). An f fitted to the same values overstates W1 on average, and one fitted to the other half of the paths
// understates it. The two give the ends of the interval. f is linear on the cells of a grid, which loses at most a
// quarter of a cell's width.
func wasserstein(values []*sample, sigma float64) func(by standard) interval {
	const cells, reach = 1 << 13, 8.0
	width := 2 * reach * sigma / cells
	// locate gives a value's cell and its place in it. The cells at the ends reach as far as any value.
	locate := func(y float64) (int, float64) {
		at := y/width + cells/2
		cell := int(min(max(at, 0), cells-1))
		return cell, at - float64(cell)
	}
	// survival[h][i] is the mean over cell i of 1 − F, for half h of the paths.
	var survival [2][cells]float64
	var counts [2][cells]float64
	for _, look := range values {
		for path, y := range *look {
			if !dense.Finite(y) {
				return func(standard) interval { return unknown }
			}
			cell, place := locate(y)
			counts[path%2][cell]++
			survival[path%2][cell] += place
		}
	}
	each := float64(len(values) * len(*values[0]) / 2)
	for h := range survival {
		beyond := 0.0
		for i := cells - 1; i >= 0; i-- {
			survival[h][i] = (survival[h][i] + beyond) / each
			beyond += counts[h][i]
		}
	}
	// distance gives each path's mean of f(Y) − E f(G), for the f that fits a mixture of the halves.
	distance := func(first float64) sample {
		var slopes, heights [cells + 1]float64
		gaussian := 0.0
		for i := range cells {
			tail := distuv.UnitNormal.Survival((float64(i-cells/2) + 0.5) * width / sigma)
			slopes[i] = math.Copysign(width, first*survival[0][i]+(1-first)*survival[1][i]-tail)
			heights[i+1], gaussian = heights[i]+slopes[i], gaussian+slopes[i]*tail
		}
		return timeAverage(values, func(y float64) float64 {
			cell, place := locate(y)
			return heights[cell] + place*slopes[cell] - gaussian
		})
	}
	fitted, crossed, other := distance(0.5), distance(0), distance(1)
	for path := 1; path < len(crossed); path += 2 {
		crossed[path] = other[path]
	}
	return func(by standard) interval {
		upper, lower := fitted.interval(by), crossed.interval(by)
		return interval{value: upper.value, low: max(min(lower.low, upper.low), 0), high: upper.high + width/4}
	}
}
