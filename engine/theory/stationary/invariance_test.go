package stationary

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"monro/engine/dense"
)

// summary lists every number of a limit that does not depend on how a chain's states are labelled.
func summary(l *Limit) []float64 {
	numbers := slices.Concat(l.Root, flat(l.Jacobian), flat(l.LongRunCovariance), flat(l.Covariance), l.Bias, l.Autocovariance[:3])
	if l.SharpCorrection != nil {
		numbers = append(numbers, l.W1Constant, l.W1Parts.Curvature, l.W1Parts.Dependence, l.W1Parts.Skewness)
	}
	return numbers
}

func literal(matrix [][]float64) string { return strings.ReplaceAll(fmt.Sprint(matrix), " ", ", ") }

// randomNoise returns weights for a chain, some of them 0, and a table of noise in two dimensions.
func randomNoise(r *rand.Rand, states int) (p, xi [][]float64) {
	p, xi = dense.Zeros(states, states), dense.Zeros(states, 2)
	for i := range states {
		for j := range states {
			p[i][j] = max(0, r.Float64()-0.3)
		}
		p[i][(i+1)%states]++
		xi[i] = []float64{r.ExpFloat64(), r.NormFloat64()}
	}
	return p, xi
}

func sgd(p, xi [][]float64, update string) string {
	return fmt.Sprintf(`step alpha = 0.01 | chain z = normalizerows(%s) | let xi = %s | state x = [0, 0]
		let f(u) = norm(u)^2 / 2 + softplus(2 * u[1] - u[2]) | let g = x + sigmoid(2 * x[1] - x[2]) * [2, -1] | %s`, literal(p), literal(xi), update)
}

func TestEverySpellingGivesOneTheory(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5 {
		p, xi := randomNoise(r, 2+r.IntN(5))
		want := summary(mustDerive(t, sgd(p, xi, "x' = x - alpha * grad(f, x) + alpha * xi[z]"), "x"))
		for _, update := range []string{
			"x += alpha * (xi[z] - g)",
			"x -= (g - xi[z]) * alpha",
			"x += alpha * (xi[z'] - g)",
			"x' = (1 - alpha) * x + alpha * (x - g + xi[z])",
			"x' = (x / alpha - g + xi[z]) * alpha",
			"x' = (2 * x + 2 * alpha * (xi[z] - g)) / 2",
			"step half = alpha / 2 | x += 2 * half * xi[z] - alpha * g",
			"step other = 0.03 | x += alpha * xi[z] - other * g / 3",
			"let h = sqrt(alpha) | x += h * (h * xi[z] - h * g)",
			"x += alpha * (transpose(xi) * onehot(z, rows(xi)) - g)",
			"x' = [x[1] + alpha * (xi[z, 1] - g[1]), x[2] - alpha * g[2] + alpha * xi[z, 2]]",
			"x' = clamp(x + alpha * (xi[z] - g), -50, 50)",
			"x += alpha * (xi[z] - g) + 1 / (k + 1)^2",
		} {
			near(t, update, summary(mustDerive(t, sgd(p, xi, update), "x")), want, 1e-10)
		}
	}
}

func TestEveryRelabellingGivesOneTheory(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		p, xi := randomNoise(r, 2+r.IntN(8))
		order := r.Perm(len(p))
		shuffled := make([][]float64, len(p))
		for i, from := range order {
			shuffled[i] = xi[from]
		}
		for _, update := range []string{"x += alpha * (xi[z] .* xi[z'] - g)", "x += alpha * (xi[z'] - xi[z, 1] * g)"} {
			near(t, update, summary(mustDerive(t, sgd(block(p, order), shuffled, update), "x")), summary(mustDerive(t, sgd(p, xi, update), "x")), 1e-10)
		}
	}
}

// A large chain takes a shortcut to the third cumulant, which noise on z′ does not.
func TestALargeChainHasTheSameConstantEitherWay(t *testing.T) {
	const text = `step alpha = 0.01 | chain z = normalizerows([[1 + sin(i * j) + 40 * (i == j) for j in 1..100] for i in 1..100])
		let xi = [[exp(sin(i + i * j)) for j in 1..18] for i in 1..100] | noise b ~ bernoulli(0.2) | state x = zeros(18) | `
	now, next := mustDerive(t, text+"x += alpha * (xi[z] + b - x)", "x"), mustDerive(t, text+"x += alpha * (xi[z'] + b - x)", "x")
	near(t, "K", now.problem.third, next.problem.third, 1e-10)
}
