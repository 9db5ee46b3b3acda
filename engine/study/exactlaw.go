package study

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/model"
	"monro/engine/theory"
	"monro/engine/theory/exactlaw"
	"monro/engine/theory/stationary"
)

// exactLaw gives a limit the law of its projection and the Gaussians to draw beside that, or says why it cannot.
// Brief leaves out the curves and the search for the worst direction.
func exactLaw(m *model.Model, limit *stationary.Limit, brief bool) (*api.Stationary, []api.Assumption) {
	law := &api.Stationary{GaussianLimit: limit.GaussianLimit}
	if !brief {
		law.Gaussian = exactlaw.Gaussian(limit.Variance)
		if v := limit.OneStepVariance; v != nil && math.Abs(*v-limit.Variance) > 0.2*limit.Variance {
			law.OneStepGaussian = exactlaw.Gaussian(*v)
		}
	}
	target := exactlaw.Target{
		Coords: limit.Coords, Root: limit.Root, Alpha: limit.Alpha, Direction: limit.Direction,
		Jacobian: limit.Jacobian, Covariance: limit.Covariance, Search: !brief,
	}
	if limit.SharpCorrection != nil && limit.Steepest != nil {
		target.Hints = [][]float64{limit.Steepest.Direction}
	}
	result, err := exactlaw.Of(m, target)
	if err != nil {
		return law, []api.Assumption{theory.Assume(api.ExactLaw, api.Unknown, "%v", err).About(limit.State)}
	}
	if law.StationaryLaw = result; brief {
		result.Curves = nil
	}
	var notes []api.Assumption
	if l := result.Lattice; l != nil && l.Period > 1 {
		notes = append(notes, theory.Assume(api.Aperiodic, api.Fails,
			"%s walks on a lattice with period %d: the exact law is the invariant one, which is the mean of the laws at %[2]d steps in a row",
			limit.State, l.Period).About(limit.State))
	}
	if i := slices.IndexFunc(result.Moments[:], math.IsNaN); i >= 0 {
		notes = append(notes, theory.Assume(api.ExactLaw, api.Unknown,
			"E Y%s is not given: rare, far values or a finer grid could change it", [...]string{"", "²", "³", "⁴"}[i]).About(limit.State))
	}
	return law, notes
}
