package exactlaw

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"monro/engine/api"
	"monro/engine/model"
)

// worstOf searches the directions of a linear state, given the distance along the target's own. It may return nil.
func worstOf(m *model.Model, t *Target, own api.Estimate) *api.WorstDirection {
	r, err := newUpdate(m, t.Coords)
	if err != nil {
		return nil
	}
	drift, linear := r.drift()
	if !linear {
		return nil
	}
	r.fineness = 1
	l, err := r.linear(drift)
	if err != nil || r.refinable {
		return nil
	}
	l.work = 0
	s := &search{budget: l.budget, score: func(u []float64) float64 { return l.roughDistance(r.projection(t, u)) }}
	s.run(append([][]float64{t.Direction}, t.Hints...))
	if s.best != nil && !slices.Equal(s.best, t.Direction) {
		if w1, err := l.distance(r.projection(t, s.best)); err == nil && w1.Value > own.Value {
			return &api.WorstDirection{Direction: s.best, W1: w1}
		}
	}
	return &api.WorstDirection{Direction: t.Direction, W1: own}
}

// search maximises a function on the unit sphere that is the same at opposite points, within ampleWork.
type search struct {
	*budget
	score func(u []float64) float64
	best  []float64
	top   float64
}

// run tries the starts and the axes, and then turns the best direction towards each axis by ever smaller angles.
func (s *search) run(starts [][]float64) {
	d := len(starts[0])
	for _, u := range starts {
		s.try(u)
	}
	for i := 0; i < d && s.work < ampleWork/2; i++ {
		s.try(axis(d, i))
	}
	for angle := math.Pi / 4; angle > 0.005 && s.best != nil; angle /= 2 {
		for i := range d {
			// The other axes span the tangent space without the one nearest to the direction.
			if i == nearestAxis(s.best) {
				continue
			}
			for _, signed := range []float64{angle, -angle} {
				if s.try(turned(s.best, i, signed)) {
					break
				}
			}
		}
	}
}

func (s *search) try(u []float64) bool {
	if s.work > ampleWork {
		return false
	}
	value := s.score(u)
	if value > s.top {
		s.best, s.top = u, value
	}
	return value == s.top
}

func axis(d, i int) []float64 {
	u := make([]float64, d)
	u[i] = 1
	return u
}

func nearestAxis(u []float64) int {
	if low, high := floats.MinIdx(u), floats.MaxIdx(u); -u[low] > u[high] {
		return low
	}
	return floats.MaxIdx(u)
}

// turned rotates the unit vector u towards axis i.
func turned(u []float64, i int, angle float64) []float64 {
	v := axis(len(u), i)
	floats.AddScaled(v, -u[i], u)
	floats.Scale(math.Sin(angle)/floats.Norm(v, 2), v)
	floats.AddScaled(v, math.Cos(angle), u)
	return v
}

// roughDistance estimates W1 to about a percent from the few lowest frequencies, at a small part of the cost of Law.
func (l *Linear) roughDistance(q Projection) float64 {
	const terms, points = 8, 128
	p, err := l.project(q, 0.4)
	if err != nil || !(q.Sigma > 0) {
		return 0
	}
	spacing := 0.65 / q.Sigma
	phi := p.values(spacing, 0, terms+1)
	total := 0.0
	for i := range points {
		gap := -p.mean * spacing / (2 * math.Pi) // F − Φ, at a point of the period
		for j := 1; j <= terms; j++ {
			t := float64(j) * spacing
			excess := phi[j]*cmplx.Rect(1, t*p.mean) - complex(math.Exp(-t*t*q.Sigma*q.Sigma/2), 0)
			gap -= imag(excess*cmplx.Rect(1, -2*math.Pi*float64(i*j)/points)) / (math.Pi * float64(j))
		}
		total += math.Abs(gap)
	}
	l.work += 100 * terms * points
	return total * 2 * math.Pi / spacing / points
}
