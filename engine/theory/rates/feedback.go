package rates

import (
	"cmp"
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/theory"
	"monro/engine/theory/series"
	"monro/engine/theory/tolerance"
)

const (
	maxRounds = 12
	// maxParts is how many parts of the error are fed back one by one. Smaller ones are lumped together.
	maxParts = 5
	// maxPowers is how many powers of one series are told apart.
	maxPowers = 4
)

// feedback gathers the inputs of one round. Those that are unknown and of one kind share a random direction.
type feedback struct {
	*response
	previous *response
	inputs   []part
}

// respond finds the parts of the error. It feeds the linear response through the remainder, takes what comes out
// as a further input, and repeats until the largest parts stay as they are.
func (p *problem) respond() (*response, error) {
	linear := &response{problem: p}
	if err := linear.addNoise(); err != nil {
		return nil, err
	}
	linear.addCoboundaries()
	previous, fed := linear, linear.largest()
	for range maxRounds {
		if len(fed) > 0 && fed[0].power == 0 {
			return nil, theory.Undecided(api.MixedSteps,
				"%s has a constant step and never settles, so a drift that is not linear in it moves the limit off the root", p.List(p.levels[0].Vars...))
		}
		f := &feedback{response: linear.clone(), previous: previous}
		f.addFading()
		f.addFormulas(fed)
		f.addSmoothRows(fed)
		f.addStateNoise()
		f.addMarkovBias()
		if err := cmp.Or(f.addMovingJumps(), f.flush()); err != nil {
			return nil, err
		}
		next := f.largest()
		if f.sameOrders(previous) && slices.EqualFunc(fed, next, p.alike) {
			return f.response, nil
		}
		fed, previous = next, f.response
	}
	return nil, theory.Undecided(api.Expandable, "the remainder feeds back into itself, and the order of the error was not found to settle")
}

// largest returns the parts that the remainder reads.
func (r *response) largest() []*part {
	parts := slices.DeleteFunc(slices.Clone(r.parts), func(p *part) bool { return !p.touches(r.remainder.reads) })
	if len(parts) <= maxParts+1 {
		return parts
	}
	lump := &part{order: parts[maxParts].order, form: biased, band: 1}
	for _, p := range parts[maxParts:] {
		lump.vectors = append(lump.vectors, r.draw(p))
	}
	return append(parts[:maxParts], lump)
}

func (p *problem) alike(a, b *part) bool {
	if a.form != b.form || !tolerance.Same(a.power, b.power) {
		return false
	}
	if a.form == known {
		return dense.CleanEqual([][]float64{dense.Pick(a.vectors[0], p.remainder.reads)}, [][]float64{dense.Pick(b.vectors[0], p.remainder.reads)})
	}
	return !slices.ContainsFunc(p.remainder.reads, func(v int) bool { return a.touches([]int{v}) != b.touches([]int{v}) })
}

func (r *response) sameOrders(other *response) bool {
	return !slices.ContainsFunc(r.all, func(v int) bool { return !tolerance.Same(r.size([]int{v}), other.size([]int{v})) })
}

// size is the power of the largest part that moves any of the variables.
func (r *response) size(vars []int) float64 {
	for _, p := range r.parts {
		if p.touches(vars) {
			return p.power
		}
	}
	return math.Inf(1)
}

// draw is a value that the part may take.
func (p *problem) draw(from *part) []float64 {
	vectors := from.vectors
	switch from.form {
	case known:
		return vectors[0]
	case gaussian:
		vectors = dense.CovarianceFactor(from.covariance, p.remainder.reads)
	}
	return dense.Combine(vectors, p.random(len(vectors)))
}

func (f *feedback) unknown(form form, power, band float64, direction []float64) {
	if dense.IsZero(direction) || power > series.Negligible/2 {
		return
	}
	direction = dense.Scaled(f.rand.NormFloat64()/dense.Norm(direction), direction)
	for _, p := range f.inputs {
		if p.form == form && tolerance.Same(p.power, power) && tolerance.Same(p.band, band) {
			p.vectors[0] = dense.Along(p.vectors[0], 1, direction)
			return
		}
	}
	f.inputs = append(f.inputs, part{order: order{power: power}, form: form, band: band, vectors: [][]float64{direction}})
}

func (f *feedback) unknownMean(power float64, direction []float64) {
	f.unknown(biased, power, 1, direction)
}

// knownMean adds an input whose value is known, unless a kink feeds back: the error it came from is then not exact.
func (f *feedback) knownMean(power float64, vector []float64) {
	if !tolerance.Below(0, power) || f.kinkFeedsBack() {
		f.unknownMean(power, vector)
		return
	}
	f.addMean(power, vector, lags)
}

// each visits the first powers of a vector of series. What lies beyond them becomes an unknown input.
func (f *feedback) each(rows []series.Series, visit func(power float64, vector []float64)) {
	powers := series.Orders(rows...)
	powers = powers[:min(len(powers), maxPowers)]
	for _, power := range powers {
		visit(power, coefficients(rows, power))
	}
	for v, row := range rows {
		rest := row.Cut
		if at := slices.IndexFunc(row.Terms, func(t series.Term) bool { return tolerance.Below(powers[len(powers)-1], t.Order) }); at >= 0 {
			rest = row.Terms[at].Order
		}
		if !math.IsInf(rest, 1) {
			f.unknownMean(rest, f.unit(v))
		}
	}
}

func (f *feedback) flush() error {
	for _, p := range f.inputs {
		// An input that does not fade is harmless only if it has no mean, and all that feel it are slow enough to average it.
		rows := dense.Support(p.vectors[0])
		averaged := p.power == 0 && p.form == centred && tolerance.Below(p.band, f.fastest(rows))
		if !tolerance.Below(0, p.power) && !averaged {
			return theory.Undecided(api.Expandable,
				"the drift of %s was not found to approach its value at the root: it jumps there, or it is not linear in a term that fades with k", f.List(rows...))
		}
		f.addInput(p, p.vectors[0])
	}
	return nil
}
