package kerneltest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// The models here have no observable. All but FarTail draw only for their chains and their starts.

// RandomModels gives seeded models that mix every function with every way to index. Many of their paths diverge.
func RandomModels() (texts []string) {
	for i := range uint64(120) {
		r := rand.New(rand.NewPCG(i, 2))
		e := func() string { return "(" + randomExpression(r, 1+r.IntN(3)) + " + x)" }
		texts = append(texts, fmt.Sprintf(`step alpha = 1 / (k + 2)^0.6
			chain z = [0.2, 0.8, 0; 0, 0.5, 0.5; 0.3, 0.3, 0.4]
			chain s = ones(6, 6) / 6
			let M = %s
			let f(u) = abs(u)^1.5
			state x ~ normal(0, 1)
			state y ~ normal(0, 1)
			state v[3] ~ normal(0, 1)
			state Q = x * M + y
			x' = tanh(%s) + y
			y' = %s
			v' = [v[3], %s, v[%s]]
			Q[s, %s] += alpha * %s`, randomMatrix(r, 6, 3, 1), e(), e(), e(), randomIndex(r, 2), randomIndex(r, 2), e()))
	}
	return texts
}

// MatrixModels gives models with dense and sparse products, and one that patches the rows of a state.
func MatrixModels() []string {
	r := rand.New(rand.NewPCG(3, 3))
	texts := []string{"chain s = ones(5, 5) / 5\nstate u[3] ~ normal(0, 1)\nstate W = outer([1, 2, 3, 4, 5], u)\nW[s] += W[s'] - u\nu' = W[s]"}
	for _, density := range []float64{1, 0.6, 0.15} {
		texts = append(texts, fmt.Sprintf(`let A = %s
			let B = %s
			state x[21] ~ normal(0, 1)
			state y[18] ~ normal(0, 1)
			let h = tanh(B * x + 1)
			x' = A * (A * x) / 9 - 2 * x + transpose(B) * h + k
			y' = y - B * x' + sum(h)`, randomMatrix(r, 21, 21, density), randomMatrix(r, 18, 21, density)))
	}
	return texts
}

func randomMatrix(r *rand.Rand, rows, columns int, density float64) string {
	var text strings.Builder
	for i := range rows * columns {
		value := 0.0
		if r.Float64() < density {
			value = float64(r.IntN(17)-8) / 8
		}
		fmt.Fprint(&text, value, map[bool]string{false: ", ", true: "], ["}[(i+1)%columns == 0])
	}
	return "[[" + strings.TrimSuffix(text.String(), ", [") + "]"
}

func randomIndex(r *rand.Rand, depth int) string {
	forms := []string{"z", "z'", "4 - z", "min(s, 3)", "max(z, z' - 1)", "[2, 3, 1][z]", "1 + (z == 2)", "k - 3 * floor(k / 3) + 1"}
	if depth > 0 {
		a, b := randomExpression(r, depth-1), randomIndex(r, depth-1)
		forms = append(forms, "argmax([x, y, "+a+"])", "if("+a+" > 0, "+b+", 2)", "[3, 1, 2]["+b+"]", "clamp(floor(2 * x), 1, 3)")
	}
	return forms[r.IntN(len(forms))]
}

func randomExpression(r *rand.Rand, depth int) string {
	forms := strings.Fields("x y v[2] k alpha z s 0.3 -2 0 1")
	if depth > 0 {
		forms = strings.Split("(A + B)|(A - B)|(A * B)|(A / B)|(A / 4)|(3 * (A + A))|abs(A)^1.3|abs(A)^B|(A)^3|min(A, B)|max(A, 0)|(A < B)|(A >= B)|"+
			"(A < 0 and B > 0)|(A < 0 or not B > 0)|if(A > 0, A, B)|if(A, B, 0)|sign(A)|sqrt(abs(A))|exp(A)|expm1(A)|log(A)|log1p(A)|"+
			"sin(A)|cos(A)|tanh(A)|sigmoid(A)|softplus(A)|floor(A)|ceil(A)|grad(f, A)|v[I]|[A, 1, B][I]|[0.5, -1, 4][I]|M[s, I]|Q[s', I]|max(Q[s])", "|")
	}
	form := forms[r.IntN(len(forms))]
	if depth == 0 {
		return form
	}
	return strings.NewReplacer("A", randomExpression(r, depth-1), "B", randomExpression(r, r.IntN(depth)), "I", randomIndex(r, depth-1)).Replace(form)
}

// FarTail is a model in which, with the seed 7, the first step of path FarTailPath draws a normal from its far tail.
// Its first coordinate is then within 0.02 of FarTailDraw.
const (
	FarTail     = "noise e[16] ~ normal(0, 1)\nstate x = [0, 0]\nx' = [e[10], sum(e)]"
	FarTailPath = 19396325
	FarTailDraw = 6.1655
)
