package generator

import "math"

// table makes rows as measurements come: rounded, off centre, on unequal scales, some binary and some correlated.
// The last column is a target, or a label of 0 or 1.
func (w *writer) table(rows, features int, labelled bool) [][]float64 {
	type column struct {
		mean, scale, shared, effect float64
		binary                      bool
	}
	columns := make([]column, features)
	for j := range columns {
		columns[j] = column{oneOf(w, 0, 0, 0.5, 1), oneOf(w, 1, 1, 1, 0.5, w.across(0.05, 5)), oneOf(w, 0, 0, 0.7), w.between(-1, 1), w.chance(0.2)}
	}
	table := make([][]float64, rows)
	for i := range table {
		common, target := w.shape.NormFloat64(), w.shape.NormFloat64()
		for _, c := range columns {
			x := c.shared*common + math.Sqrt(1-c.shared*c.shared)*w.shape.NormFloat64()
			target += c.effect * x
			value := rounded(c.scale*(c.mean+x), 2)
			if c.binary {
				value = indicator(x > 0.3)
			}
			table[i] = append(table[i], value)
		}
		if target = rounded(target, 3); labelled {
			target = indicator(target > 0)
		}
		table[i] = append(table[i], target)
	}
	return table
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// regression fits a table by SGD, with an intercept, from the loss or from its gradient.
func (w *writer) regression() subject {
	type loss struct {
		labelled     bool
		value, slope string
	}
	l := choose(w, []option[loss]{
		{"least squares", 3, func() loss { return loss{false, "(dot(v, a) - b)^2 / 2", "(dot(x, a) - b)"} }},
		{"logistic", 3, func() loss {
			return loss{true, "log(1 + exp(dot(v, a))) - b * dot(v, a)", "(" + w.sigmoid("dot(x, a)") + " - b)"}
		}},
		{"robust", 1, func() loss { return loss{false, "log(cosh(dot(v, a) - b))", "tanh(dot(x, a) - b)"} }},
		{"squared hinge", 1, func() loss {
			return loss{true, "relu(1 - (2 * b - 1) * dot(v, a))^2 / 2", "(1 - 2 * b) * " + w.relu("1 - (2 * b - 1) * dot(x, a)")}
		}},
	}...)
	rows, d, ridge := oneOf(w, 5, 12, 40, 150), 2+w.shape.IntN(3), oneOf(w, 0, 0.1, 0.5)
	w.line("param D = %s", w.matrix(w.table(rows, d-1, l.labelled)))
	w.line("noise i ~ index(rows(D))")
	w.say([]string{"let a = [if(j == $1, 1, D[i, j]) for j in 1..$1]", "let a = D[i] + (1 - D[i, $1]) * onehot($1, $1)"}, d)
	w.line("let b = D[i, %d]\nstate x = zeros(%[1]d)", d)
	if w.style.IntN(2) == 0 {
		w.line("let f(v) = %s + %v * norm(v)^2 / 2", l.value, ridge)
		w.update("x", "alpha", "-grad(f, x)")
	} else {
		w.update("x", "alpha", w.fill("-($1 * a + $2 * x)", l.slope, ridge))
	}
	return vectorSubject(d)
}
