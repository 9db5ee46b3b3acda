package generator

import "math"

// draw declares a draw by one of some spellings, each a law and an expression in which $1 is the draw.
func (w *writer) draw(spellings [][2]string, args ...any) string {
	s, name := spellings[w.style.IntN(len(spellings))], w.name("e")
	args = append([]any{name}, args...)
	w.line("noise %s ~ %s", name, w.fill(s[0], args...))
	return w.fill(s[1], args...)
}

func (w *writer) normal(mean, sd float64) string {
	return w.draw([][2]string{{"normal($2, $3)", "$1"}, {"normal(0, 1)", "($2 + $3 * $1)"}, {"normal(1, 2)", "($2 + $3 * ($1 - 1) / 2)"}}, mean, sd)
}

// bernoulli takes a probability that may be an expression.
func (w *writer) bernoulli(p any) string {
	return w.draw([][2]string{{"bernoulli($2)", "$1"}, {"uniform(0, 1)", "($1 < $2)"}, {"categorical([1 - $2, $2])", "($1 - 1)"}}, p)
}

// continuous is an independent noise with a density and a mean of 0.
func (w *writer) continuous() string {
	s := w.between(0.4, 1.5)
	return choose(w, []option[string]{
		{"", 4, func() string { return w.normal(0, s) }},
		{"", 1, func() string {
			return w.draw([][2]string{{"uniform(-$2, $2)", "$1"}, {"uniform(0, 1)", "($2 * (2 * $1 - 1))"}}, 2*s)
		}},
		{"", 1, func() string { return w.draw([][2]string{{"laplace(0, $2)", "$1"}, {"laplace(0, 1)", "($2 * $1)"}}, s) }},
	}...)
}

// light is an independent noise with light tails and a mean of 0.
func (w *writer) light() string {
	return choose(w, []option[string]{
		{"", 4, w.continuous},
		{"", 1, func() string {
			return w.draw([][2]string{{"rademacher()", "$1"}, {"bernoulli(0.5)", "(2 * $1 - 1)"}, {"index(2)", "[-1, 1][$1]"}})
		}},
		{"", 1, func() string {
			p := w.between(0.1, 0.4)
			return w.fill("(2 * ($1 - $2))", w.bernoulli(p), p)
		}},
	}...)
}

// noise is any noise whose size is about 1. Its mean need not be 0.
func (w *writer) noise() string {
	return choose(w, []option[string]{
		{"", 10, w.light},
		{"skewed noise", 1, func() string { return w.fill("($1 - 1)", w.square(w.normal(0, 1))) }},
		{"product of draws", 1, func() string { return w.fill("$1 * $2", w.light(), w.light()) }},
		{"Student noise", 1, func() string {
			return w.draw([][2]string{{"student($2)", "$1"}, {"student($2)", "(-$1)"}}, oneOf(w, 1.5, 3, 5, 9))
		}},
		{"minibatch", 1, func() string {
			name := w.name("e")
			w.line("noise %s[3] ~ normal(0, 2)", name)
			return w.spell([]string{"mean($1)", "(sum($1) / 3)", "(($1[1] + $1[2] + $1[3]) / 3)"}, name)
		}},
		{"Markov noise", 4, func() string {
			n := 2 + w.shape.IntN(3)
			values := vector(n, func(int) any { return w.between(-2, 2) })
			return w.spell([]string{"$1[$2]", "dot($1, onehot($2, $3))"}, values, w.chain(n)+oneOf(w, "", "", "'"), n)
		}},
		{"coloured noise", 3, func() string { return w.filtered(w.between(-0.7, 0.85), 0) }},
		{"moving-average noise", 1, func() string { return w.filtered(0, w.between(-0.8, 0.8)) }},
		{"differenced noise", 3, func() string { return w.filtered(oneOf(w, 0, 0, 0.5), -1) }},
		{"wide integrand", 3, func() string {
			t := w.normal(oneOf(w, 0.0, 0, 3), w.across(1, 80))
			return oneOf(w, w.spell([]string{"cos($1)", "sin($1 + pi / 2)"}, t), w.square("sin("+t+")"), w.sigmoid(t), w.fill("cos(2 * pi * $1)", t))
		}},
		{"narrow integrand", 3, func() string {
			sd := w.across(1, 60)
			t, at, width := w.normal(0, sd), rounded(sd*w.between(-1.5, 1.5), 3), rounded(sd*w.across(0.002, 0.1), 2)
			height := rounded(math.Sqrt(sd/width), 2)
			return oneOf(w, w.fill("$1 * exp(-$2 / 2)", height, w.square(w.fill("($1 - $2) / $3", t, at, width))),
				w.fill("$1 * ($2 < $3)", height, w.abs(w.fill("$1 - $2", t, at)), width))
		}},
		{"rare event", 2, func() string {
			p := w.across(oneOf(w, 1e-3, 1e-12), 0.03)
			return w.fill("($1 * $2 + $3)", rounded(1/math.Sqrt(p), 2), w.bernoulli(p), w.light())
		}},
		{"rare threshold", 1, func() string {
			e, level := w.normal(0, 1), w.between(2, 6)
			return w.fill("($1 + $2 * (1 - $3))", e, rounded(math.Exp(level*level/4), 2), w.below(e, w.fill("$1", level)))
		}},
	}...)
}

// filtered passes a light noise e through p' = pole·p + e, and gives p' + lag·p. A lag of −1 makes it a difference.
func (w *writer) filtered(pole, lag float64) string {
	e, p := w.light(), w.name("p")
	w.say([]string{"state $1 = 0\n$1' = $2 * $1 + $3", "state $1 = 0\n$1 += $3 - (1 - $2) * $1"}, p, pole, e)
	if lag == 0 {
		return p
	}
	return w.spell([]string{"($1' + $2 * $1)", "($4 + ($3 + $2) * $1)"}, p, lag, pole, e)
}

// chain declares a chain of n states, which may be sticky or sparse.
func (w *writer) chain(n int) string {
	rows, sticky := make([][]float64, n), oneOf(w, 0.0, 0, 0, 20)
	for i := range rows {
		rows[i] = make([]float64, n)
		for j := range rows[i] {
			rows[i][j] = oneOf(w, 0.0, 1, 2, 5)
		}
		rows[i][i] += sticky
		rows[i][(i+1)%n]++
	}
	name := w.name("z")
	w.line("chain %s = normalizerows(%s)%s", name, w.matrix(rows), oneOf(w, "", "", " from 1"))
	return name
}
