package exactlaw

import (
	"math"
	"sort"

	"monro/engine/api"

	"gonum.org/v1/gonum/stat/distuv"
)

// Gaussian samples N(0, variance). It returns nil if that has no density.
func Gaussian(variance float64) *api.SampledDensity {
	const points, reach = 201, 4
	if !(variance > 0) {
		return nil
	}
	b, gaussian := &api.SampledDensity{}, distuv.Normal{Sigma: math.Sqrt(variance)}
	for i := range points {
		y := gaussian.Sigma * reach * (2*float64(i)/(points-1) - 1)
		b.Y, b.Density = append(b.Y, y), append(b.Density, gaussian.Prob(y))
	}
	return b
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
func (d distribution) curves(sigma float64) *api.LawCurves {
	const points, levels, reach = 601, 141, 3.5
	d.values = monotone(d.values)
	c := &api.LawCurves{}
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
