package generator

import "strconv"

// subject is a model's main state: its name, its first entry, and a zero of its shape.
type subject struct{ state, entry, zero string }

var scalarSubject = subject{"x", "x", "0"}

func vectorSubject(n int) subject { return subject{"x", "x[1]", "zeros(" + strconv.Itoa(n) + ")"} }

// family writes the main recursion.
func (w *writer) family() subject {
	return choose(w, []option[subject]{
		{"scalar", 12, w.scalar},
		{"jump", 4, w.jump},
		{"clipping", 2, w.clipping},
		{"edge", 4, w.edge},
		{"linear system", 3, w.system},
		{"momentum", 2, w.momentum},
		{"line of roots", 3, w.lineOfRoots},
		{"indexed update", 5, w.indexed},
		{"table", 5, w.regression},
	}...)
}

// start declares the scalar x.
func (w *writer) start() {
	w.line("state x %s", oneOf(w, "= 0", "= 0", "= 1", "= -1", "~ normal(0, 0.5)", "~ uniform(0, 1)"))
}

// drift is an increasing function of u, which is 0 where u is.
func (w *writer) drift(u string) string {
	c := w.between(0.2, 0.8)
	return choose(w, []option[string]{
		{"linear", 8, func() string { return "(" + u + ")" }},
		{"saturating", 2, func() string { return w.fill("(4 * $1 - 2)", w.sigmoid(u)) }},
		{"curved", 3, func() string {
			return w.spell([]string{"($1 + $2 * (1 - cos($1)))", "($1 + 2 * $2 * sin(($1) / 2)^2)"}, u, c)
		}},
		{"skewed", 2, func() string {
			return w.spell([]string{"(($1) / 2 + softplus($1) - log(2))", "(($1) / 2 + log((1 + exp($1)) / 2))"}, u)
		}},
		{"kink at the root", 2, func() string { return w.fill("($1 + $2 * $3)", u, c, w.relu(u)) }},
		{"kink near the root", 2, func() string { return w.fill("($1 + $2 * $3)", u, c, w.relu(w.fill("$1 - $2", u, w.across(0.05, 1)))) }},
		{"Huber drift", 1, func() string { return w.clamp(u, -1, 1) }},
		{"fractional power", 1, func() string { return w.fill("($1 + $2 * tanh($3^1.5))", u, c/2, w.abs(u)) }},
	}...)
}

func (w *writer) scalar() subject {
	noise := w.noise()
	w.start()
	root := w.constant(oneOf(w, 0, 0, w.between(-2, 2)))
	pull := w.fill("$1 * $2", w.constant(w.between(0.5, 2)), w.drift("x - "+root))
	w.update("x", "alpha", choose(w, []option[string]{
		{"", 6, func() string { return w.fill("$1 - $2", noise, pull) }},
		{"random gain", 2, func() string { return w.fill("$1 - (1 + $2 / 2) * $3", noise, w.light(), pull) }},
		{"state-dependent noise", 2, func() string { return w.fill("(1 + sin(x) / 2) * $1 - $2", noise, pull) }},
		{"vanishing noise", 1, func() string { return w.fill("(x - $1) * $2 / 2 - $3", root, w.light(), pull) }},
	}...))
	return scalarSubject
}

// jump has an update that jumps or bends where the state meets the noise.
func (w *writer) jump() subject {
	level := oneOf(w, 0.5, 0.25, 0.9, w.between(0.1, 0.9))
	e := oneOf(w, w.continuous, w.continuous, w.continuous, w.noise)()
	w.start()
	w.update("x", "alpha", choose(w, []option[string]{
		{"quantile", 3, func() string { return w.fill("3 * ($1 - $2)", level, w.below(e, "x")) }},
		{"expectile", 2, func() string {
			return w.fill("2 * ($1 * $2 - (1 - $1) * $3)", level, w.relu(e+" - x"), w.relu("x - "+e))
		}},
		{"sign", 1, func() string { return w.fill("sign($1 - x) - x / 2", e) }},
		{"hinge", 1, func() string { return w.fill("$1 * $2 - x", w.below(w.fill("x * (1 + $1)", e), "1"), "(1 + "+e+")") }},
	}...))
	return scalarSubject
}

func (w *writer) clipping() subject {
	e, target, limit := w.light(), w.between(-2, 2), w.between(0.3, 1.5)
	w.start()
	if w.chance(0.5) {
		w.update("x", "alpha", "2 * "+w.clamp(w.fill("$1 + $2 - x", target, e), -limit, oneOf(w, limit, 2*limit)))
		return scalarSubject
	}
	w.kinds = append(w.kinds, "soft threshold")
	w.line("let u = x + alpha * (%s)", w.fill("$1 + $2 - x", target, e))
	w.say([]string{"x' = sign(u) * max(abs(u) - $1 * alpha, 0)", "x' = u - clamp(u, -$1 * alpha, $1 * alpha)",
		"x' = relu(u - $1 * alpha) - relu(-u - $1 * alpha)"}, limit/2)
	return scalarSubject
}

// edge has a root at the end of the state's range, or near it. A probability is clamped, in case of large first steps.
func (w *writer) edge() subject {
	w.line("state x = 0.5")
	return choose(w, []option[subject]{
		{"projection", 3, func() subject {
			w.line("x' = %s", w.clamp(w.fill("x + alpha * ($1 + $2 - x)", oneOf(w, -0.5, 0, 0.3, 1, 1.5), w.light()), 0, oneOf(w, 1.0, 1, 3)))
			return scalarSubject
		}},
		{"urn", 2, func() subject {
			b := w.bernoulli(w.fill("($1 + $2 * clamp(x, 0, 1))", oneOf(w, 0, 0, 0.1), w.between(0.1, 0.8)))
			w.update("x", "alpha", b+" - x")
			return scalarSubject
		}},
		{"bandit", 1, func() subject {
			action := w.bernoulli("clamp(x, 0, 1)")
			reward := w.bernoulli(w.fill("if($1, $2, $3)", action, w.between(0.6, 0.95), w.between(0.05, 0.4)))
			w.update("x", "alpha", w.fill("$1 * ($2 - x)", reward, action))
			return scalarSubject
		}},
	}...)
}

// system is linear and stable in two or three dimensions, and need not be symmetric.
func (w *writer) system() subject {
	n := 2 + w.shape.IntN(2)
	rows := make([][]float64, n)
	for i := range rows {
		for range n {
			rows[i] = append(rows[i], w.between(-0.4, 0.4))
		}
		rows[i][i] = w.between(0.9, 1.8)
	}
	turn := oneOf(w, 0.0, 0, 1)
	rows[0][1], rows[1][0] = rounded(rows[0][1]+turn, 3), rounded(rows[1][0]-turn, 3)
	shared, own := w.noise(), w.light()
	w.line("let A = %s", w.matrix(rows))
	w.line("state x = %s", vector(n, func(int) any { return oneOf(w, 0, 1) }))
	noise := vector(n, func(i int) any { return []string{shared, own, shared + " + " + own}[i] })
	w.update("x", "alpha", w.spell([]string{"$1 - A * x", "$1 - [dot(A[j], x) for j in 1..$2]", "$1 - x * transpose(A)"}, noise, n))
	return vectorSubject(n)
}

func (w *writer) momentum() subject {
	e, keep := w.light(), w.between(0.3, 0.8)
	w.start()
	gradient := w.fill("$1 + $2", w.drift("x - 1"), e)
	w.say([]string{"state v = 0\nv' = $1 * v + (1 - $1) * ($2)", "state v = 0\nv += (1 - $1) * ($2 - v)"}, keep, gradient)
	w.update("x", "alpha", oneOf(w, "-v'", "-v"))
	return scalarSubject
}

// lineOfRoots has a direction along which no step moves.
func (w *writer) lineOfRoots() subject {
	e := w.noise()
	w.line("state x = [%v, %v]", w.between(-1, 1), w.between(-1, 1))
	return choose(w, []option[subject]{
		{"redundant features", 2, func() subject {
			a, b := w.between(0.5, 1), w.between(-1, 1)
			w.update("x", "alpha", w.spell([]string{"($1 - $2 * x[1] - $3 * x[2]) * [$2, $3]", "($1 - dot([$2, $3], x)) * [$2, $3]"}, e, a, b))
			return vectorSubject(2)
		}},
		{"untouched entry", 2, func() subject {
			w.say([]string{"x[1] += alpha * ($1)", "x += alpha * [$1, 0]", "x += alpha * ($1) * onehot(1, 2)"}, w.fill("1 + $1 + x[2] / 2 - x[1]", e))
			return vectorSubject(2)
		}},
		{"noise along the line", 1, func() subject {
			w.update("x", "alpha", w.fill("[$1 + x[2] - x[1], x[1] - x[2]]", e))
			return vectorSubject(2)
		}},
	}...)
}

// indexed changes one entry a step, as TD learning and Q-learning do.
func (w *writer) indexed() subject {
	n, discount, e := 2+w.shape.IntN(3), w.between(0.2, 0.6), w.light()
	rewards := vector(n, func(int) any { return w.between(-2, 2) })
	w.line("state x = zeros(%d)", n)
	at, next := "i", ""
	if w.chance(0.4) {
		at = w.chain(n)
		next = at + "'"
	} else {
		w.say([]string{"noise i ~ index($1)", "noise i ~ categorical(ones($1) / $1)"}, n)
	}
	future := choose(w, []option[string]{
		{"successor", 3, func() string {
			if next == "" {
				next = w.spell([]string{"mod(i, $1) + 1", "if(i == $1, 1, i + 1)"}, n)
			}
			return "x[" + next + "]"
		}},
		{"exception", 2, func() string { return w.spell([]string{"x[if($1 == $2, 1, $1)]", "if($1 == $2, x[1], x[$1])"}, at, n) }},
		{"maximum", 2, func() string { return w.spell([]string{"max(x)", "x[argmax(x)]", "-min(-x)"}) }},
	}...)
	change := w.fill("$1[$2] + $3 + $4 * $5 - x[$2]", rewards, at, e, discount, future)
	if w.style.IntN(3) == 0 {
		w.line("x += alpha * (%s) * onehot(%s, %d)", change, at, n)
	} else {
		w.update("x["+at+"]", "alpha", change)
	}
	return vectorSubject(n)
}
