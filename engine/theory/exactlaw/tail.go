package exactlaw

import (
	"errors"
	"math"

	"monro/engine/theory/tolerance"
)

var errNoReturn = errors.New("paths that stray far from the root come back too slowly or not at all, " +
	"so there may be no stationary law with a mean, and no grid holds one")

// step summarises the moves from one point, as seen from the root.
type step struct {
	drift, variance float64 // the drift is positive away from the root
	turnsBack       bool    // nearly all moves are towards the root
}

func (s *Scalar) stepFrom(y float64) (p step) {
	moves, err := s.Moves(y)
	if err != nil {
		return step{drift: math.NaN()}
	}
	shares, side := s.Stationary, math.Copysign(1, y)
	if s.Shares != nil {
		shares = s.Shares(y)
	}
	for _, m := range moves {
		p.drift += shares[m.From] * m.Probability * m.Shift * side
	}
	var outward, inward float64
	for _, m := range moves {
		weight, shift := shares[m.From]*m.Probability, m.Shift*side
		p.variance += weight * ((shift-p.drift)*(shift-p.drift) + m.Spread*m.Spread)
		if shift > 0 || m.Spread > 0 {
			outward += weight
		} else if shift < 0 {
			inward += weight
		}
	}
	p.turnsBack = outward < 1e-12*inward
	return p
}

// freezes reports whether the noise vanishes where the drift turns outward between two points. Paths stay short of that.
func (s *Scalar) freezes(near, far float64) bool {
	edge := bisect(near, far, func(y float64) bool { return s.stepFrom(y).drift < 0 })
	return s.stepFrom(edge).variance < 1e-12*s.stepFrom(near).variance
}

// bisect returns a point next to where a test that holds at one point stops holding, on the way to another.
func bisect(holds, fails float64, test func(float64) bool) float64 {
	for range 40 {
		if middle := (holds + fails) / 2; test(middle) {
			holds = middle
		} else {
			fails = middle
		}
	}
	return holds
}

// weighTails sets s.tail from the mass that leaves a grid and the time that it stays away.
//
// With drift b, variance a and Φ = ∫2b/a, a diffusion that loses mass at the rate J through L has beyond L the density
// J·∫₀ᴸe^−Φ × 2e^Φ/a, which is its speed measure. That is followed outward until no path could get farther.
func (s *Scalar) weighTails(l *level, sigma float64) error {
	s.tail = [5]float64{}
	memory := max(1, 2*s.Rate*sigma*sigma/s.stepFrom(0).variance) // the long-run variance over that of one step
	for side, end := range []float64{l.start, l.at(l.n)} {
		flux := max(l.leak[side]/s.relaxation(), 1e-40)
		y, ratio, potential := math.Copysign(min(sigma, math.Abs(end)/2), end), 1.1, 0.0
		scale := math.Abs(y) // ∫e^−Φ, up to the end of the grid
		for from := s.stepFrom(y); potential > math.Log(tolerance.Underflow) && !from.turnsBack; ratio *= 1.01 {
			next, inside := y*ratio, y/end < 1
			if inside && next/end > 1 {
				next = end
			}
			to := s.stepFrom(next)
			if math.IsNaN(from.drift+to.drift) || to.turnsBack || from.drift < 0 && to.drift >= 0 && s.freezes(y, next) {
				break
			}
			width, last := math.Log(next/y), math.Abs(next) > 1e9*sigma
			rise := width * (math.Abs(y)*from.drift/from.variance + math.Abs(next)*to.drift/to.variance) / memory
			for order := 0; order < len(s.tail) && !inside; order++ {
				// The integrand is taken as a power of y between the two points.
				first := 2 * flux * scale * math.Exp(potential) * math.Pow(math.Abs(y), float64(order+1)) / (memory * from.variance)
				growth := rise + float64(order+1)*width + math.Log(from.variance/to.variance)
				if s.tail[order] += first * width * math.Exp(max(growth, 0)) / max(1, math.Abs(growth)); last && growth > -0.01*width {
					s.tail[order] = math.Inf(1)
				}
			}
			if inside {
				scale += math.Abs(next-y) * math.Exp(max(-potential, -potential-rise)) / max(1, math.Abs(rise))
			}
			y, from, potential = next, to, potential+rise
			if !(s.tail[0] <= 100*tolerance.Leak && s.tail[1] < math.Inf(1)) || math.IsNaN(potential) {
				return errNoReturn
			} else if last {
				break
			}
		}
	}
	return nil
}
