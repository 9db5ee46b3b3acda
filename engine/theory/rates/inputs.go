package rates

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/dense"
	"monro/engine/expr"
	"monro/engine/theory"
	"monro/engine/theory/expect"
	"monro/engine/theory/local"
	"monro/engine/theory/tolerance"
)

// fading is a term of an update that falls faster than its step, divided by the step.
type fading struct {
	row   int
	power float64 // of 1/k
	mean  float64 // at the root; NaN if it is not known
	local.Order
	reads  []int
	random bool
}

// readFading describes the smaller terms of all updates.
func (p *problem) readFading() (terms []fading) {
	var values []expr.Expr
	for v, rest := range p.Rest {
		for _, t := range rest.Terms {
			values = append(values, p.Model.Graph.Div(t.Value, expr.Const(p.Scale(v).Constant)))
			terms = append(terms, fading{row: v, power: t.Exponent - p.Scale(v).Exponent, reads: p.VariablesIn(t.Value), random: p.Random(t.Value)})
		}
	}
	for i, order := range p.Orders(values...) {
		_, laws := expect.Sources(p.Model, values[i:i+1])
		if terms[i].Order = order; order.Size != 0 || order.Change <= 0 {
			values[i] = expr.Zero // it is 0 at the root, or its value there says nothing of its mean nearby
		} else if steering := p.VariablesIn(laws...); len(steering) > 0 {
			terms[i].reads, terms[i].Change = append(terms[i].reads, steering...), min(order.Change, 0.5)
		}
	}
	if len(values) == 0 {
		return nil
	}
	means, err := p.MeanAt(p.X, values...)
	for i := range terms {
		if terms[i].mean = math.NaN(); err == nil {
			terms[i].mean = means[i]
		}
	}
	return terms
}

// times is order · size, where an order of 0 does not depend on the error even if there is none.
func times(order, size float64) float64 {
	if order == 0 {
		return 0
	}
	return order * size
}

// addFading adds the terms of the updates that fall with k: their means at the root, their change with the error, and their noise.
func (f *feedback) addFading() {
	for _, t := range f.remainder.fading {
		size := f.previous.size(t.reads)
		if math.IsNaN(t.mean) {
			f.unknownMean(t.power, f.unit(t.row))
		} else {
			f.knownMean(t.power, dense.Scaled(t.mean, f.unit(t.row)))
		}
		if math.IsInf(size, 1) && t.Change < 0 {
			continue
		}
		if f.unknownMean(t.power+times(t.Change, size), f.unit(t.row)); t.random {
			f.unknown(centred, t.power+times(t.Size, size), 0, f.unit(t.row))
		}
	}
	for v, rest := range f.Rest {
		f.unknownMean(rest.Neglected-f.Scale(v).Exponent, f.unit(v))
	}
}

// addMovingJumps adds the means from jumps whose places differ from those in the increments by k^−e. A density turns that
// into a mean of the same order. Where the root itself lies on the jump, a share k^−e/error of the paths is between the two.
func (f *feedback) addMovingJumps() error {
	for v, rest := range f.Rest {
		for _, jump := range rest.Jumps {
			size := f.previous.size(f.VariablesIn(jump.At))
			switch touches := f.Touches(jump.Edge); {
			case touches && !tolerance.Below(size, jump.Exponent):
				return theory.Undecided(api.Expandable, "the update of %s has a jump at the root, whose place moves with k by as much as the error", f.List(v))
			case touches:
				f.unknownMean(jump.Exponent-size*(1-min(1, f.Smoothness[v], f.NoiseSmoothness[v])), f.unit(v))
			case len(jump.Draws) > 0:
				f.unknownMean(jump.Exponent, f.unit(v))
			}
		}
	}
	return nil
}

// addStateNoise adds the noise that depends on the error.
//
// Noise of order |u|^d with d < 1 sustains itself in a loop, even if it is 0 at the root: a step k^−e then holds the error
// at the order k^−e/(2 − 2d). It does not if the paths keep to one side, since the mean error then bounds its variance.
func (f *feedback) addStateNoise() {
	for v, reads := range f.remainder.noisy {
		d, size := f.NoiseChange[v], f.previous.size(reads)
		if d > 0 && d < 1 && f.inLoop(v, reads) {
			if side, _ := f.Barrier(v); side == 0 {
				size = min(size, f.Scale(v).Exponent/(2-2*d))
			} else if len(reads) == 1 {
				d, size = min(d, 0.5), (&reading{response: f.previous, vars: reads}).first(known, biased, transient).power
			}
		}
		f.unknown(centred, times(d, size), 0, f.unit(v))
	}
}

// addMarkovBias adds the mean that arises because a variable and the noise that has just moved it are dependent.
// It has the order of that variable's step, and its constant is Noise.Feedback.
func (f *feedback) addMarkovBias() {
	for _, l := range f.levels {
		known, unknown := f.markovBias(l)
		f.knownMean(l.Exponent, known)
		for v, reads := range f.remainder.noisy {
			moved := slices.ContainsFunc(reads, func(w int) bool { return f.levelOf(w) == l })
			switch size, half := f.previous.size(reads), l.Exponent/2; {
			case unknown[v]:
				f.unknownMean(half+min(half, times(min(1, f.NoiseSmoothness[v]), size)), f.unit(v))
			case moved && f.Rows()[v].Chains:
				f.unknownMean(l.Exponent+min(times(min(1, f.NoiseSmoothness[v]-1), size), lagOf(l.Exponent)), f.unit(v))
			}
		}
	}
}

// markovBias gives the mean input that one level's step brings about, and marks the rows in which it is not known.
func (p *problem) markovBias(l *level) (known []float64, unknown []bool) {
	if l.bias != nil {
		return l.bias, l.biasUnknown
	}
	known, unknown = make([]float64, len(p.all)), make([]bool, len(p.all))
	filtered := p.CheckFilter(l.Scale) != nil
	var feedback []float64
	for v, reads := range p.remainder.noisy {
		moved := slices.ContainsFunc(reads, func(w int) bool { return p.levelOf(w) == l })
		if filtered && p.Filter.Feeds[v] && (moved || len(p.Filter.Pushes) > 0 && p.levelOf(v) == l) {
			unknown[v] = true
		} else if moved && p.Rows()[v].Chains {
			if feedback == nil {
				feedback, _ = p.noise.Feedback(dense.Scatter(len(p.all), l.Vars, l.Gains))
			}
			if unknown[v] = feedback == nil || !tolerance.Below(1, p.NoiseSmoothness[v]) || !dense.Finite(feedback[v]); !unknown[v] {
				known[v] = feedback[v]
			}
		}
	}
	l.bias, l.biasUnknown = known, unknown
	return known, unknown
}

// lagOf is the relative order by which a variance lags behind a step that falls with the given exponent.
func lagOf(exponent float64) float64 {
	if tolerance.Below(exponent, 1) {
		return 1 - exponent
	}
	return math.Inf(1)
}
