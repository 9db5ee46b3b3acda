package generator

// schedule declares the step alpha.
func (w *writer) schedule() {
	power := func(formats []string, c, offset, a float64) func() float64 {
		return func() float64 {
			w.line("step alpha = %s", w.spell(formats, w.constant(c), offset, a))
			return a
		}
	}
	powers := []string{"$1 / (k + $2)^$3", "$1 * (k + $2)^-$3", "$1 * (1 / ($2 + k))^$3", "$1 / $2^$3 / (1 + k / $2)^$3"}
	a, c, offset := w.between(0.5, 0.9), w.between(0.3, 1), oneOf(w, 1.0, 2, 10, 10, 50)
	gain, size := w.across(0.5, 6), w.across(0.005, 0.2)
	w.exponent = choose(w, []option[float64]{
		{"constant step", 14, power([]string{"$1", "2 * $1 / 2"}, size, 0, 0)},
		{"power step", 12, power(powers, c, offset, a)},
		{"1/k step", 8, power(append(powers, "$1 / (k + $2)"), gain, oneOf(w, 5.0, 10, 30), 1)},
		{"slowly falling step", 1, power(powers, c/2, offset, w.between(0.2, 0.45))},
		{"square-root step", 1, power([]string{"$1 / sqrt(k + $2)", "$1 / (k + $2)^0.5"}, c/2, offset, 0.5)},
		{"overshooting step", 1, power(powers, 5*gain, 1, 1)},
		{"capped step", 1, power([]string{"min(0.1, $1 / (k + $2)^$3)", "0.1 / max(1, 0.1 * (k + $2)^$3 / $1)"}, gain, 1, a)},
		{"step with a floor", 1, power([]string{"max($1, 1 / (k + 2))", "if(1 / (k + 2) > $1, 1 / (k + 2), $1)"}, size, 0, 0)},
		{"staircase step", 1, power([]string{"$1 / (floor(k / 8) + $2)^$3", "$1 / ((k - mod(k, 8)) / 8 + $2)^$3"}, c/2, offset, a)},
		{"sum of powers", 1, power([]string{"$1 / (k + $2)^$3 + 0.3 / (k + $2)", "($1 * (k + $2)^(1 - $3) + 0.3) / (k + $2)"}, c/2, offset, a)},
		{"logarithmic step", 1, power([]string{"$1 * log(k + 2) / (k + 10)", "$1 / ((k + 10) / log(k + 2))"}, c, 0, 1)},
		{"restarted step", 1, power([]string{"$1 / (mod(k, 200) + 1)^$3", "$1 * (k - 200 * floor(k / 200) + 1)^-$3"}, c/2, 0, a)},
		{"summable step", 1, power(powers, c, offset, w.between(1.1, 1.6))},
	}...)
}

// followers may add a state that follows another, given by a scalar expression, and then some observables.
func (w *writer) followers(main subject) {
	x, slow := main.state, w.exponent > 0 && w.exponent < 1
	weight := func(ifSlow, otherwise int) int {
		if slow {
			return ifSlow
		}
		return otherwise
	}
	last := choose(w, []option[string]{
		{"", 10, func() string { return "" }},
		{"average", weight(4, 1), func() string {
			w.say([]string{"average xbar = $1", "state xbar = $2\nxbar += ($1' - xbar) / (k + 1)", "state xbar = $2\nxbar' = (k * xbar + $1') / (k + 1)"}, x, main.zero)
			return "xbar"
		}},
		{"slower state", weight(5, 1), func() string {
			if w.exponent == 0 {
				w.line("step beta = alpha / %v", oneOf(w, 1, 2, 5))
			} else {
				w.line("step beta = %v / (k + 10)", w.between(1, 3))
			}
			u := w.fill("$1 - $2", main.entry, oneOf(w, 0.0, 0, 0.5))
			input := []func(string) string{w.square, w.abs, w.relu, w.sigmoid, func(u string) string { return "(" + u + ")" }}[w.shape.IntN(5)](u)
			noise := w.light()
			w.line("state y = 0")
			w.update("y", "beta", w.fill("$1 + $2 - y", input, noise))
			return "y"
		}},
	}...)
	if w.chance(0.6) {
		w.line("observe first = %s", main.entry)
		w.line("observe second = %s", w.square(main.entry))
		if last != "" {
			w.line("observe follower = norm(%s)^2", last)
		}
	}
	w.line("run steps = 300")
}
