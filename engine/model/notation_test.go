package model_test

import (
	"strings"
	"testing"

	"monro/engine/model"
	"monro/engine/model/modeltest"
)

const stage = `param c = 0.5
let A = [1, 2; 3, 4]
let v = [1, -1]
let D = table(A, "age", "body_mass")
let f(u) = u^2 / 2
step alpha = 1 / (k + 2)
noise e ~ normal(0, 1)
state x = 0
`

// step is x after one update, from x = 2 at k = 3 with e = 0.25.
func step(t *testing.T, update string) []float64 {
	t.Helper()
	return point{k: 3, states: []float64{2}, draws: []float64{0.25}}.next(modeltest.Parse(t, stage+update))
}

func TestNotationsThatMeanOneThingAreAccepted(t *testing.T) {
	for typed, plain := range map[string]string{
		"x_{k+1} = x_k - alpha_k * (x_{k} + e_k)":   "x' = x - alpha * (x + e)",
		"x_{n + 1} = x_n - alpha_{n+1} * x_n":       "x' = x - alpha' * x",
		"xₜ₊₁ = c * xₜ":                             "x' = c * x",
		"let g = 2 * x_k\nx_{k+1} = g_k":            "x' = 2 * x",
		"let Aᵀ = 7\nx' = Aᵀ":                       "x' = 7",
		"let x_k = 7\nx' = x_k":                     "x' = 7",
		"x' = np.tanh(x) + math.pi * torch.relu(x)": "x' = tanh(x) + pi * relu(x)",
		"x' = (A.T * v)[1] + (A^T * v)[2] * x":      "x' = -2 - 2 * x",
		"let B = A.T\nx' = (B * A)ᵀ[1, 2] + Aᵀ[1, 2] + A^⊤[2, 1] + (A^\\top)[1, 2]": "x' = 14 + 3 + 2 + 3",
		"x' = v^T * A * v + x * v.T * v": "x' = 2 * x",
		"let T = 3\nx' = x^T + sum(v^T)": "x' = x^3",
		"x' = np.dot(v, v) + np.sum(np.dot(A, A)) + np.max(A) + np.clip(x, 0, 1) + np.linalg.norm([3, 4])": "x' = 2 + 54 + 4 + 1 + 5",
		"x' = v @ v + (A @ v)[1] * x":                                  "x' = 2 - x",
		"x' = np.array([3, 1]) @ v + np.array([[1, 2], [3, 4]])[2, 1]": "x' = 5",
		"x' = x / 10_000 + 1_000.000_1":                                "x' = x / 10000 + 1000.0001",
		"x' = -x if x > 1 else x":                                      "x' = -x",
		"x' = 1 if x < 0 else 2 if k < 3 else 3":                       "x' = 3",
		"x += 2 * (1 if not x or e else 5) + 1":                        "x' = x + 3",
		"x' = sum([i if i > 1 else 0 for i in 1..3])":                  "x' = 5",
	} {
		expectClose(t, typed, step(t, typed), step(t, plain))
	}
}

func TestOtherNotationsAreShownTheLine(t *testing.T) {
	for typed, want := range map[string]string{
		`step beta = \frac{c}{(k+1)^{0.6}}`:                               "step beta = c / (k + 1)^0.6",
		`x_{k+1} = x_k - \alpha_k \left( \nabla f(x_k) + e_{k+1} \right)`: "x' = x - alpha * (grad(f, x) + e)",
		`$x_{k+1} = (1 - \alpha) x_k + \sqrt{\alpha} \cdot \tanh x_k$`:    "x' = (1 - alpha) * x + sqrt(alpha) * tanh(x)",
		`x_k = x_{k-1} - alpha_k * x_{k-1} / k`:                           "x' = x - alpha' * x / (k + 1)",
		"x[k+1] = x[k] - alpha[k] * v[1] * x[k]":                          "x' = x - alpha * v[1] * x",
		"x(t+1) = x(t) - f(x(t)) / (t + 1)":                               "x' = x - f(x) / (k + 1)",
		"x^{(k+1)} = c * x^{(k)}":                                         "x' = c * x",
		"x = x - alpha * x  # a comment":                                  "x' = x - alpha * x",
		"x <- x - alpha * np.tanh(x)":                                     "x' = x - alpha * np.tanh(x)",
		"x ← x − α ∇f(x)":                                                 "x' = x - alpha * grad(f, x)",
		"x *= 1 - c":                                                      "x' = x * (1 - c)",
		"x' = |x - 1| + ‖v‖² + √x":                                        "x' = abs(x - 1) + norm(v)^2 + sqrt(x)",
		"x' = x > 0 && k < 5 || !e ? 1 : 2":                               "x' = if(x > 0 and k < 5 or not e, 1, 2)",
		"x += if x > 0 then -1 else 1":                                    "x += if(x > 0, -1, 1)",
		"x' = v.dot(v) + v.sum()":                                         "x' = v @ v + sum(v)",
		"x' = sum(D.age + D$body_mass + D[:, 'age'])":                     `x' = sum(D[:, "age"] + D[:, "body_mass"] + D[:, "age"])`,
		"step beta = c / (n + 1)^(1 / n)":                                 "step beta = c / (k + 1)^(1 / k)",
		"x -= x / (t + 1)":                                                "x -= x / (k + 1)",
		"x' = tahn(x) + 1":                                                "x' = tanh(x) + 1",
		"x' = Tanh(x) + ln(x) + np.argmax(v)":                             "x' = tanh(x) + log(x) + argmax(v)",
		"x_{n+1} = x_n - α_n * x_n / (n + 1)":                             "x' = x - alpha * x / (k + 1)",
		"x_k+1 = x_k - \\frac12 x_k":                                      "x' = x - 1 / 2 * x",
		"x = x - alpha*v'*A'*(A*v - v);":                                  "x' = x - alpha * transpose(v) * transpose(A) * (A * v - v)",
		"x' = x - alpha * f'(x) + sin'(x)":                                "x' = x - alpha * grad(f, x) + grad(sin, x)",
		`let u = A\v`:                                                     "let u = solve(A, v)",
		`let u = v - A'*A \ (A'*v)`:                                       "let u = v - solve(transpose(A) * A, transpose(A) * v)",
		`let u = A\(v + 1)`:                                               "let u = solve(A, v + 1)",
		"x' = norm(v,1) + np.linalg.norm(v, 2) / norm(v, 3)":              "x' = sum(abs(v)) + norm(v) / sum(abs(v)^3)^(1 / 3)",
		"x' = sum(D[:,end] + D[end - 1]) + v[end]":                        "x' = sum(D[:, cols(D)] + D[rows(D) - 1]) + v[length(v)]",
		"x' = sum(D[:,-1]) + v[-2]":                                       "x' = sum(D[:, cols(D)]) + v[length(v) - 1]",
		"x' = (A*v - v)'*v":                                               "x' = transpose(A * v - v) * v",
		"x_new = c * x":                                                   "x' = c * x",
		"x' = t(A)[1, 2]":                                                 "x' = transpose(A)[1, 2]",
		"step beta = c / k^0.6":                                           "step beta = c / (k + 1)^0.6",
		"step beta = 1 / (k * log(k))":                                    "step beta = 1 / ((k + 2) * log(k + 2))",
	} {
		_, err := model.Parse(stage+typed, nil)
		if err == nil || !strings.HasSuffix(err.Error(), " Write the line as: "+want) {
			t.Errorf("%s\ngot  %v\nwant %s", typed, err, want)
		}
		if !strings.HasPrefix(want, "x") {
			want += "\nx' = x"
		}
		modeltest.Parse(t, stage+want)
	}
}

func TestAPowerOfAnUndeclaredEIsExp(t *testing.T) {
	_, err := model.Parse("state x = 1\nx' = x - 2*e^{-x} + e^x\ny = = 2", nil)
	if want := "Write the line as: x' = x - 2 * exp(-x) + exp(x)"; err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

// No line is shown here, since none is known to be right.
func TestOtherNotationsGetAdvice(t *testing.T) {
	for typed, want := range map[string]string{
		"x_{k+1} = x_k + c * (x_k - x_{k-1})":            "keep an earlier value in another state, with x_old' = x",
		"x_{k+1} = x_k + e_{k+1}":                        "its bare name is the draw",
		"state w = [1, 2]\nx' = w'*w":                    "dot(w, w)",
		"x' = norm(A, 1)":                                "want norm(v)",
		`x' = \frac{x}{q}`:                               "Read as x' = x / q, the line has another fault: q is not defined",
		"x' = norm(v, inf)":                              "max(abs(v))",
		"x' = x - a * x":                                 "did you mean A?",
		"x' = v_k":                                       "or v[k] for an entry",
		"param n = 2\nx' = x_n":                          "write x for its value at step k",
		"state y_0 = 1\ny_{k+1} = y_k":                   "as in state y = …",
		"y_{k+1} = y_k":                                  "put state y = … above",
		"x' = c^T":                                       "T is not defined",
		"x' = sum(v^T)\nparam T = 2":                     "move its definition up",
		"x' = sum(i for i in 1..n)":                      "n is not defined",
		"x' = x + np.random.normal()":                    "noise e ~ normal(0, 1)",
		"x' = np.max(A, 0)":                              "want max(v)",
		"x_{k+1} = x_k - alpha_k (x_k + e_k)":            "write alpha * (…)",
		"x' = sum(v @ v.T)":                              "write dot(v, v) or outer(v, v)",
		"x' = sum(np.dot(v @ A, v^T))":                   "write dot(v @ A, v) or outer(v @ A, v)",
		"x = x / 2k":                                     "want x' = …",
		"x' = sin^2(x)":                                  "as in sin(x)^2",
		"x' = 2^2x":                                      "write ^(2 * x)",
		"noise w ~ N(0, 4)":                              "the standard deviation, not the variance",
		"x' = sin x":                                     "as in sin(x)",
		"x' = 10 000":                                    "10_000",
		"let g = lambda u: u":                            "let f(u) = …",
		"step beta(k) = 1 / (k + 1)":                     "reads k by itself",
		"x' = A.shape[0]":                                "rows(A)",
		"x' = x if x > 0":                                "want else",
		"x' = sum(v[0:1])":                               "counts from 1",
		"x' = x // halve":                                "a comment starts with #",
		`x' = \sum_{i=1}^2 v_i`:                          "LaTeX is not read",
		"param lam = 0\nstep beta = 1 / (lam * (k + 1))": "it divides by (lam * (k + 1)), where lam = 0",
		"param lam = 0\nstep beta = 2 * sqrt(c / lam / k)": "it divides by lam, where lam = 0",
		"step beta = log(c - 1) / (k + 1)":                 "log(c - 1) is not finite, where c = 0.5",
	} {
		_, err := model.Parse(stage+typed, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Write the line") {
			t.Errorf("%s\ngot  %v\nwant %s", typed, err, want)
		}
	}
}
