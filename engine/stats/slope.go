package stats

import (
	"math"
	"slices"
	"sync"

	"monro/engine/api"

	"gonum.org/v1/gonum/stat/distuv"
)

// Curve is the mean of a sample at rising k, with the means of the independent groups that make up the sample.
type Curve struct {
	K          []float64
	Offset     float64 // slopes are against K + Offset
	Mean       []float64
	GroupMeans [][]float64 // for each k
	GroupSizes []float64
	// Withheld marks the k whose means have no standard error that can be trusted. It may be nil.
	Withheld []bool
}

// Fit fits the points with k from lo to hi.
//
// Points on a curve are correlated, so residuals say nothing of the slope's error. The slope is Σ wᵢ log mᵢ, and by the
// delta method group g moves it by d_g = Σ wᵢ (m_gi/mᵢ − 1). The groups are independent, so its variance is
// Σ n_g d_g² / (n(G − 1)), and the interval is Student's with G − 1 degrees of freedom. The ends of the window weigh
// most, so there is no interval if either is withheld.
func (c Curve) Fit(lo, hi float64) api.Slope {
	first, _ := slices.BinarySearch(c.K, max(lo, math.Nextafter(-c.Offset, math.Inf(1))))
	end, _ := slices.BinarySearch(c.K, math.Nextafter(hi, math.Inf(1)))
	nan := math.NaN()
	s := api.Slope{Value: nan, Low: nan, High: nan, From: lo, To: hi, Line: [2]float64{nan, nan}}
	if s.Note = obstacle(c.Mean[first:max(first, end)]); s.Note != "" {
		return s
	}
	s.From, s.To = c.K[first], c.K[end-1]
	weights, logs := c.weights(first, end)
	s.Value = 0
	var level float64
	for i, w := range weights {
		y := math.Log(math.Abs(c.Mean[first+i])) - math.Log(math.Abs(c.Mean[first]))
		s.Value += w * y
		level += y / float64(len(weights))
	}
	for i, x := range []float64{logs[0], logs[len(logs)-1]} {
		s.Line[i] = c.Mean[first] * math.Exp(level+s.Value*x)
	}
	half := c.halfWidth(first, weights)
	if math.IsNaN(half) {
		s.Note = "too few paths for an interval"
	} else if c.Withheld != nil && (c.Withheld[first] || c.Withheld[end-1]) {
		half, s.Note = nan, "no interval, since the mean has no standard error"
	}
	s.Low, s.High = s.Value-half, s.Value+half
	return s
}

// obstacle says why no line can be fitted through the logarithms of the means, or nothing.
func obstacle(means []float64) string {
	if len(means) < 2 {
		return "the window holds fewer than two checkpoints"
	}
	for _, m := range means {
		switch {
		case m-m != 0:
			return "the mean is not finite in the window"
		case m == 0 || (m > 0) != (means[0] > 0):
			return "the mean is zero or changes sign in the window"
		}
	}
	return ""
}

// weights returns the least-squares weights of the points first…end−1, and their centred log(k + offset).
func (c Curve) weights(first, end int) (weights, logs []float64) {
	logs = make([]float64, end-first)
	var mean, spread float64
	for i := range logs {
		logs[i] = math.Log1p((c.K[first+i] - c.K[first]) / (c.K[first] + c.Offset))
		mean += logs[i] / float64(len(logs))
	}
	for i := range logs {
		logs[i] -= mean
		spread += logs[i] * logs[i]
	}
	weights = slices.Clone(logs)
	for i := range weights {
		weights[i] /= spread
	}
	return weights, logs
}

func (c Curve) halfWidth(first int, weights []float64) float64 {
	groups := len(c.GroupSizes)
	if groups < 2 || groups > Groups {
		return math.NaN()
	}
	moves := make([]float64, groups)
	for i, w := range weights {
		means := c.GroupMeans[first+i]
		if len(means) < groups {
			return math.NaN()
		}
		for g := range moves {
			moves[g] += w * (means[g]/c.Mean[first+i] - 1)
		}
	}
	var variance, n float64
	for g, size := range c.GroupSizes {
		variance += size * moves[g] * moves[g]
		n += size
	}
	return student975()[groups-1] * math.Sqrt(variance/(n*float64(groups-1)))
}

// student975 holds the 97.5% points of Student's law, by degrees of freedom.
var student975 = sync.OnceValue(func() (points [Groups]float64) {
	for dof := 1; dof < Groups; dof++ {
		points[dof] = distuv.StudentsT{Sigma: 1, Nu: float64(dof)}.Quantile(0.975)
	}
	return points
})

// Local fits the half decade about each point.
func (c Curve) Local() api.LocalSlopes {
	const quarterDecade = 1.8 // just over 10^¼, so that rounded checkpoints stay inside
	var local api.LocalSlopes
	for _, k := range c.K {
		s := c.Fit(math.Floor(k/quarterDecade), math.Ceil(k*quarterDecade))
		local.Value, local.Low, local.High = append(local.Value, s.Value), append(local.Low, s.Low), append(local.High, s.High)
	}
	return local
}
