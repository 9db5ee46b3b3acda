// Package exactlaw computes the stationary law of a constant-step recursion without sampling, and its
// 1-Wasserstein distance from the Gaussian limit.
//
// [Linear] takes linear drift with additive noise in any dimension, through the characteristic function of a
// projection. [Scalar] takes any recursion in one dimension, through a grid. [Of] reads either off a model.
package exactlaw

import (
	"errors"
	"math"
	"sort"

	"monro/engine/api"

	"gonum.org/v1/gonum/stat/distuv"
)

// Work is counted in multiplications, so that a result does not depend on the machine.
const (
	tolerance = 1e-6  // the relative error of W1 at which refinement stops
	accepted  = 1e-4  // the error that will do
	budget    = 1.5e8 // once this much work is done
	patience  = 1.5e9 // the work at which refinement stops in any case
	ceiling   = 3e9   // the work that a first answer may take
)

var errCostly = errors.New("the chain has too many states, or the noise too many outcomes, at this step size")

// Law is the stationary law of a scalar Y.
type Law struct {
	W1 Distance `json:"w1"`
	// Moments are E Y … E Y⁴ and Sine is E sin Y. One that could not be resolved is NaN.
	Moments [4]float64 `json:"moments"`
	Sine    float64    `json:"sine"`
	Curves  *Curves    `json:"curves,omitempty"`

	work float64
}

// Distance is W1 between a law and its Gaussian limit, with an estimate of its absolute error.
type Distance = api.Estimate

// Curves sample a law and its Gaussian limit for drawing.
type Curves struct {
	// Y is evenly spaced. Density is the mean over the cell around each point, which exists even if the law is singular.
	Y       []float64 `json:"y"`
	Density []float64 `json:"density"`
	CDF     []float64 `json:"cdf"`
	// Gap is the law's distribution function less the Gaussian's. The area under its absolute value is W1.
	Gap []float64 `json:"gap"`
	// Quantiles and GaussianQuantiles are taken at the same probabilities.
	Quantiles         []float64 `json:"quantiles"`
	GaussianQuantiles []float64 `json:"gaussianQuantiles"`
}

// Bell samples the density of a centred Gaussian for drawing.
type Bell struct {
	Y       []float64 `json:"y"`
	Density []float64 `json:"density"`
}

// NewBell samples N(0, variance). It returns nil if that has no density.
func NewBell(variance float64) *Bell {
	const points, reach = 201, 4
	if !(variance > 0) {
		return nil
	}
	b, gaussian := &Bell{}, distuv.Normal{Sigma: math.Sqrt(variance)}
	for i := range points {
		y := gaussian.Sigma * reach * (2*float64(i)/(points-1) - 1)
		b.Y, b.Density = append(b.Y, y), append(b.Density, gaussian.Prob(y))
	}
	return b
}

// settled reports whether refinement may stop, given the work done so far and that of one more round.
func settled(d Distance, work float64) bool {
	return d.Error <= tolerance*d.Value || d.Error <= accepted*d.Value && work > budget || work > patience
}

// spread estimates the error of the last of three values, each from twice the resolution of the one before.
// Rough laws converge erratically, and two values alone can agree by chance.
func spread(coarse, middle, fine float64) float64 {
	return max(2*math.Abs(fine-middle), math.Abs(middle-coarse)/2)
}

// distribution is a distribution function on an even grid, linear between its points.
// If atoms is set, the mass between two points lies at their midpoint.
type distribution struct {
	start, step float64
	values      []float64
	atoms       bool
}

func (d distribution) at(y float64) float64 {
	position := (y - d.start) / d.step
	switch {
	case position <= 0:
		return 0
	case position >= float64(len(d.values)-1):
		return 1
	}
	i := int(position)
	return d.values[i] + (position-float64(i))*(d.values[i+1]-d.values[i])
}

// snap moves y to the nearest point of the grid, less offset steps, if the law is made of atoms.
func (d distribution) snap(y, offset float64) float64 {
	if !d.atoms {
		return y
	}
	return d.start + d.step*(math.Round((y-d.start)/d.step+offset)-offset)
}

// curves samples the distribution beside N(0, sigma²).
func (d distribution) curves(sigma float64) *Curves {
	const points, levels, reach = 601, 141, 3.5
	d.values = monotone(d.values)
	c := &Curves{}
	for i := range levels {
		z := reach * (2*float64(i)/(levels-1) - 1)
		c.GaussianQuantiles = append(c.GaussianQuantiles, sigma*z)
		c.Quantiles = append(c.Quantiles, d.snap(d.quantile(distuv.UnitNormal.CDF(z)), 0.5))
	}
	gaussian := distuv.Normal{Sigma: sigma}
	low, high := min(c.Quantiles[0], -reach*sigma), max(c.Quantiles[levels-1], reach*sigma)
	margin := (high - low) / 14
	cell := (high - low + 2*margin) / (points - 1)
	for i := range points {
		y := low - margin + float64(i)*cell
		c.Y = append(c.Y, y)
		c.Density = append(c.Density, (d.at(y+cell/2)-d.at(y-cell/2))/cell)
		c.CDF = append(c.CDF, d.at(d.snap(y, 0)))
		c.Gap = append(c.Gap, d.gap(d.snap(y, 0), gaussian)+gaussian.CDF(d.snap(y, 0))-gaussian.CDF(y))
	}
	return c
}

// gap interpolates the difference from the Gaussian, which may be far smaller than the error of interpolating either.
func (d distribution) gap(y float64, gaussian distuv.Normal) float64 {
	position := (y - d.start) / d.step
	if position <= 0 || position >= float64(len(d.values)-1) {
		return d.at(y) - gaussian.CDF(y)
	}
	i := int(position)
	left := d.values[i] - gaussian.CDF(d.start+float64(i)*d.step)
	right := d.values[i+1] - gaussian.CDF(d.start+float64(i+1)*d.step)
	return left + (position-float64(i))*(right-left)
}

// quantile inverts a monotone distribution function.
func (d distribution) quantile(p float64) float64 {
	i := min(max(sort.SearchFloat64s(d.values, p), 1), len(d.values)-1)
	return d.start + d.step*(float64(i)-(d.values[i]-p)/(d.values[i]-d.values[i-1]))
}

// monotone removes the ringing of a Fourier series near a jump. Sorting the values brings them no farther from
// any monotone function, and so from the true one.
func monotone(values []float64) []float64 {
	sorted := make([]float64, len(values))
	for i, v := range values {
		sorted[i] = min(max(v, 0), 1)
	}
	sort.Float64s(sorted)
	return sorted
}
