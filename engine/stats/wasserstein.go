package stats

import (
	"math"

	"monro/engine/api"

	"gonum.org/v1/gonum/stat/distuv"
)

// floorConstant is √(2/π) ∫ √(Φ(1 − Φ)): n perfect samples of N(0, 1) lie this far from it in W1, times 1/√n
// (del Barrio, Giné and Matrán, "Central limit theorems for the Wasserstein distance", 1999).
const floorConstant = 1.28838

// SamplesFor is how many samples bring the floor down to the given distance.
func SamplesFor(floor, sigma float64) float64 {
	root := floorConstant * sigma / floor
	return root * root
}

// GaussianW1 is ∫ |Fₙ − Φ_σ|, integrated exactly between the sorted values, ties included. The values must be finite,
// independent and at least one.
//
// The estimate is biased upwards, by at most E|Fₙ − F| where |Fₙ − Φ_σ| is too small to be sure of its sign. Its
// standard error is that of the mean of g(Y), where g' = sign(Φ_σ − Fₙ).
func GaussianW1(sorted []float64, sigma float64) api.SampledW1 {
	n := float64(len(sorted))
	left := normalAt(sorted[0] / sigma)
	area := left.integral
	var bias, g, mean, spread float64
	for i, y := range sorted[1:] {
		level := float64(i+1) / n
		right := normalAt(y / sigma)
		if right.x > left.x {
			// Fₙ is above Φ as far as the cross, and below it from there.
			cross := left
			if right.cdf <= level {
				cross = right
			} else if left.cdf < level {
				cross = normalAt(distuv.UnitNormal.Quantile(level))
			}
			area += level*(2*cross.x-left.x-right.x) + (left.integral + right.integral - 2*cross.integral)
			g += left.x + right.x - 2*cross.x
			if noise := math.Sqrt(level * (1 - level) / n); math.Abs(level-(left.cdf+right.cdf)/2) < 3*noise {
				bias += math.Sqrt(2/math.Pi) * noise * (right.x - left.x)
			}
		}
		delta := g - mean
		mean += delta / float64(i+2)
		spread += delta * (g - mean)
		left = right
	}
	area += normalAt(-left.x).integral
	margin := 1.96 * math.Sqrt(spread/(n*(n-1)))
	return api.SampledW1{
		Value: sigma * area, Low: sigma * max(area-bias-margin, 0), High: sigma * (area + margin),
		Floor: sigma * floorConstant / math.Sqrt(n),
	}
}

// normalPoint holds Φ at x, and its integral from −∞ to x.
type normalPoint struct{ x, cdf, integral float64 }

func normalAt(x float64) normalPoint {
	cdf := math.Erfc(-x/math.Sqrt2) / 2
	return normalPoint{x, cdf, x*cdf + math.Exp(-x*x/2)/(math.Sqrt2*math.SqrtPi)}
}
