package rates

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory"
	"monro/engine/theory/expect"
	"monro/engine/theory/series"
)

const (
	maxRounds = 12
	// maxParts is how many parts of the error are fed back one by one. Smaller ones are lumped together.
	maxParts = 5
	// maxPowers is how many powers of one series are told apart.
	maxPowers = 4
)

// respond finds the parts of the error. It feeds the linear response through the remainder, takes what comes out
// as a further input, and repeats until the largest parts stay as they are.
func (c *cone) respond() (*response, error) {
	var fed []*part
	var previous *response
	for range maxRounds {
		r := &response{cone: c}
		r.addNoise()
		r.addChainTerms()
		f := &feedback{response: r}
		f.addFading(fed)
		if previous != nil {
			f.addCurvature(fed)
			f.addStateNoise(previous, fed)
		}
		if err := f.flush(); err != nil {
			return nil, err
		}
		next := r.largest()
		if len(next) > 0 && next[0].power == 0 {
			return nil, theory.Undecided(api.MixedSteps,
				"%s has a constant step and never settles, so a drift that is not linear in it moves the limit off the root",
				c.list(c.levels[0].vars))
		}
		if previous != nil && r.sameOrders(previous) && slices.EqualFunc(fed, next, c.alike) {
			return r, nil
		}
		fed, previous = next, r
	}
	return nil, theory.Undecided(api.Expandable, "the remainder feeds back into itself, and the order of the error does not settle")
}

// largest returns the parts that the remainder reads.
func (r *response) largest() []*part {
	var parts []*part
	for _, p := range r.parts {
		if p.touches(r.remainder.reads) {
			parts = append(parts, p)
		}
	}
	if len(parts) <= maxParts+1 {
		return parts
	}
	lump := &part{order: parts[maxParts].order, form: biased, band: 1}
	for _, p := range parts[maxParts:] {
		lump.vectors = append(lump.vectors, r.draw(p))
	}
	return append(parts[:maxParts], lump)
}

func (c *cone) alike(p, q *part) bool {
	if p.form != q.form || !same(p.power, q.power) {
		return false
	}
	if p.form == known {
		return isZero(dense.Pick(combine(matrix{p.vectors[0], q.vectors[0]}, []float64{1, -1}), c.remainder.reads))
	}
	return !slices.ContainsFunc(c.remainder.reads, func(v int) bool { return p.touches([]int{v}) != q.touches([]int{v}) })
}

func (r *response) sameOrders(other *response) bool {
	return !slices.ContainsFunc(r.all, func(v int) bool { return !same(r.size([]int{v}), other.size([]int{v})) })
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
func (c *cone) draw(p *part) []float64 {
	vectors := p.vectors
	switch p.form {
	case known:
		return vectors[0]
	case gaussian:
		vectors = factor(p.covariance, c.remainder.reads)
	}
	return combine(vectors, c.random(len(vectors)))
}

// addChainTerms adds the size of one step, which noise with a memory leaves even if its long-run covariance is zero.
func (r *response) addChainTerms() {
	for _, l := range r.levels {
		felt := make([]float64, len(l.vars))
		for i, v := range l.vars {
			if r.remembers(v) {
				felt[i] = 1
			}
		}
		p := part{order: order{power: l.exponent}, form: centred, band: l.exponent, vectors: r.spread(l, felt)}
		r.add(p)
		r.leak(l, p)
	}
}

// remembers reports whether the noise of a variable depends on its own past.
func (c *cone) remembers(v int) bool {
	chains, _ := expect.Sources(c.sys.Model, c.sys.Increment[v:v+1])
	return len(chains) > 0 || len(c.sys.Memory) > 0 && c.sys.Model.Graph.Reads(c.sys.Increment[v]).Has(expr.Draw)
}

// feedback gathers the inputs of one round. Those that are unknown and of one kind share a random direction.
type feedback struct {
	*response
	inputs []part
}

func (f *feedback) unknown(form form, power, band float64, direction []float64) {
	if isZero(direction) || math.IsInf(power, 1) {
		return
	}
	direction = scaled(f.rand.NormFloat64()/norm(direction), direction)
	for _, p := range f.inputs {
		if p.form == form && same(p.power, power) && same(p.band, band) {
			p.vectors[0] = combine(matrix{p.vectors[0], direction}, []float64{1, 1})
			return
		}
	}
	f.inputs = append(f.inputs, part{order: order{power: power}, form: form, band: band, vectors: matrix{direction}})
}

func (f *feedback) unknownMean(power float64, direction []float64) {
	f.unknown(biased, power, 1, direction)
}

func (f *feedback) unit(row int) []float64 { return scatter(len(f.all), []int{row}, []float64{1}) }

// each visits the first powers of a vector of series. What lies beyond them becomes an unknown input.
func (f *feedback) each(rows []series.Series, visit func(power float64, vector []float64)) {
	powers := series.Powers(rows...)
	powers = powers[:min(len(powers), maxPowers)]
	for _, power := range powers {
		visit(power, coefficients(rows, power))
	}
	rests := make([]float64, len(rows))
	for i, row := range rows {
		rests[i] = row.Cut
		if at := slices.IndexFunc(row.Terms, func(t series.Term) bool { return below(powers[len(powers)-1], t.Power) }); at >= 0 {
			rests[i] = row.Terms[at].Power
		}
	}
	f.byRow(biased, rests, 1)
}

// byRow adds an unknown input to each row, of its own power.
func (f *feedback) byRow(form form, powers []float64, band float64) {
	for _, power := range slices.Compact(slices.Sorted(slices.Values(powers))) {
		direction := make([]float64, len(powers))
		for i := range direction {
			if powers[i] == power && !math.IsInf(power, 1) {
				direction[i] = f.rand.NormFloat64()
			}
		}
		f.unknown(form, power, band, direction)
	}
}

func coefficients(rows []series.Series, power float64) []float64 {
	vector := make([]float64, len(rows))
	for i, row := range rows {
		vector[i] = row.At(power)
	}
	return vector
}

// plus is a + c·b.
func plus(a []series.Series, c float64, b []series.Series) []series.Series {
	sum := make([]series.Series, len(a))
	for i := range a {
		sum[i] = a[i].Plus(c, b[i])
	}
	return sum
}

func (f *feedback) flush() error {
	for _, p := range f.inputs {
		// An input that does not fade is harmless only if it has no mean, and all that feel it are slow enough to average it.
		averaged := p.power == 0 && p.form == centred && below(p.band, f.fastest(support(p.vectors[0])))
		if !below(0, p.power) && !averaged {
			return theory.Undecided(api.Expandable,
				"the drift of %s does not approach its value at the root: it jumps there, or it is not linear in a term that fades with k",
				f.list(support(p.vectors[0])))
		}
		f.addInput(p, p.vectors[0])
	}
	return nil
}

// knownMean adds an input whose value is known, unless a kink feeds back: the error it came from is then not exact.
func (f *feedback) knownMean(power float64, vector []float64) {
	if !below(0, power) || f.kinkFeedsBack() {
		f.unknownMean(power, vector)
		return
	}
	f.addMean(power, vector, lags)
}

// terms draws a value of each part.
func (c *cone) terms(parts []*part) []term {
	terms := make([]term, len(parts))
	for i, p := range parts {
		terms[i] = term{p.power, c.draw(p)}
	}
	return terms
}

// addFading adds the terms of the updates that fall with k.
func (f *feedback) addFading(fed []*part) {
	fading := f.remainder.fading
	if fading == nil {
		return
	}
	forcing := fading.at()
	if len(fading.noise) == 0 {
		f.each(forcing, f.knownMean)
	} else {
		f.each(forcing, f.unknownMean)
	}
	for v := range f.all {
		// Where k is written out, the terms are the first few of a series.
		if rest := f.rest(v); len(rest) > 0 && f.sys.Model.Graph.Reads(f.sys.Update(f.stateOf[v])...).Has(expr.K) {
			f.unknownMean(rest[len(rest)-1].Exponent, f.unit(v))
		}
	}
	for range 2 * directions {
		f.each(plus(fading.at(f.terms(fed)...), -1, forcing), f.unknownMean)
	}
}

// addStateNoise adds the noise that depends on the error, and the parts of the mean drift that have no formula.
func (f *feedback) addStateNoise(previous *response, fed []*part) {
	const draws = 16
	rem := f.remainder
	loudness := make([]float64, len(f.all))
	for i := range f.all {
		loudness[i] = previous.size(rem.noisyRows[i])
		// A mean over noise with a density is twice differentiable, even where each draw has a jump.
		f.unknownMean(2*previous.size(rem.opaqueRows[i]), f.unit(i))
	}
	for range draws {
		terms := f.terms(fed)
		if rem.opaque != nil {
			f.each(rem.opaque.at(terms...), f.unknownMean)
		}
		for _, e := range []*expansion{rem.noisy, rem.fadingNoise} {
			if e == nil {
				continue
			}
			for i, row := range e.at(terms...) {
				loudness[i] = min(loudness[i], row.Order())
			}
		}
	}
	f.byRow(centred, loudness, 0)
	for i, power := range loudness {
		// A jump that reads a primed state has been moved by the same draw that it meets.
		if len(rem.noisyRows[i]) > 0 && (f.remembers(i) || hasMovingJump(f.sys.Model, f.sys.Update(f.stateOf[i]))) {
			f.addMarkovBias(i, power)
		}
	}
}

// addMarkovBias adds the mean that arises because a variable and the noise that has just moved it are dependent.
// It has the order of that variable's step.
func (f *feedback) addMarkovBias(row int, loudness float64) {
	half := f.fastest(f.remainder.noisyRows[row]) / 2
	f.unknownMean(half+min(half, loudness), f.unit(row))
}
