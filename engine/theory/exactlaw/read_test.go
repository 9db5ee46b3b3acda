package exactlaw

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"monro/engine/api"
	"monro/engine/model/modeltest"
	"monro/engine/reference"

	"gonum.org/v1/gonum/stat/distuv"
)

// scalar is the target for a model's first coordinate, with its limit worked out by hand.
func scalar(alpha, root, h, variance float64) Target {
	return Target{
		Coords: []int{0}, Root: []float64{root}, Alpha: alpha, Direction: []float64{1},
		Jacobian: [][]float64{{h}}, Covariance: [][]float64{{variance}},
	}
}

func attempt(t *testing.T, text string, target Target) (*api.StationaryLaw, error) {
	t.Helper()
	m := modeltest.Parse(t, fmt.Sprintf("step alpha = %v\n%s", target.Alpha, text))
	return Of(m, target)
}

func solve(t *testing.T, text string, target Target) *api.StationaryLaw {
	t.Helper()
	result, err := attempt(t, text, target)
	if err != nil {
		t.Fatalf("%v, in\n%s", err, text)
	}
	return result
}

// betweenGaussians is W1 between two centred Gaussians.
func betweenGaussians(a, b float64) float64 {
	return math.Abs(a-b) / (math.Sqrt(a) + math.Sqrt(b)) * math.Sqrt(2/math.Pi)
}

// agree checks that two ways to write one recursion give one law.
func agree(t *testing.T, target Target, first, second string) {
	t.Helper()
	a, b := solve(t, first, target), solve(t, second, target)
	covers(t, api.Estimate{Value: b.W1.Value, Error: a.W1.Error + b.W1.Error, Method: b.W1.Method}, a.W1.Value, 2e-4)
	reference.Within(t, "E Y³", b.Moments[2], a.Moments[2], 1e-7)
}

const fourStateText = `chain z = [1/2, 1/2, 0, 0; 0, 0, 1/2, 1/2; 1/2, 1/2, 0, 0; 0, 0, 1/2, 1/2]
let xi = [1, -1, 2, -2]
state x = 0
`

// bent is too small to change a law, but sends a recursion to the grid.
const bent = " - alpha * 1e-30 * x^3"

func TestSpellingsOfTheFourStateExample(t *testing.T) {
	const pairs = "chain s = [1/2, 1/2; 1/2, 1/2]\nlet eta = [1, -1]\nstate x = 0\nx += alpha * (eta[s'] * (3 - eta[s]) / 2 - x)"
	for _, alpha := range []float64{0.1, 1e-5} {
		for _, other := range []string{
			pairs, pairs + bent,
			fourStateText + "x' = (1 - alpha) * x + alpha * xi[z']",
			fourStateText + "x' = clamp(x + alpha * (xi[z] - x), -5, 5)",
			"let P = [1/2, 1/2; 1/2, 1/2]\nchain s ~ categorical(P[s]) from 1\nlet eta = [1, -1]\nstate x = 0\nx += alpha * (eta[s'] * (3 - eta[s]) / 2 - x)",
			"noise i ~ index(2)\nchain s ~ categorical(onehot(i, 2)) from 1\nlet eta = [1, -1]\nstate x = 0\nx += alpha * (eta[i] * (3 - eta[s]) / 2 - x)",
		} {
			agree(t, scalar(alpha, 0, 1, 1.25), fourStateText+"x += alpha * (xi[z] - x)", other)
		}
	}
}

func TestAnIndexWhoseRangeVaries(t *testing.T) {
	const chain = "chain z = [0.5, 0.5; 0.5, 0.5]\nstate x = 0\n"
	agree(t, scalar(0.01, 1.5, 1, 7.0/24), chain+"noise i ~ index(2 * z - 1)\nx += alpha * (i - x)",
		chain+"noise i ~ categorical([4, 1, 1] / 6)\nx += alpha * (i - x)")
}

func TestProductAndGridAgreeOnEveryKindOfNoise(t *testing.T) {
	const chains = "chain y = [0.9, 0.1; 0.1, 0.9]\nchain z = [0.2, 0.8; 0.8, 0.2]\nlet s = [1, -1]\n"
	for _, c := range []struct {
		noise, sum string
		longRun    float64
	}{
		{"noise e ~ normal(0, 2)", "e", 4},
		{"noise e[5] ~ normal(0, 1)", "sum(e)", 5},
		{"noise e ~ uniform(-3, 3)", "e", 3},
		{"noise e ~ laplace(0, 1)", "e", 2},
		{"noise e ~ normal(0, 1)", "e^2 - 1", 2},
		{"noise e ~ normal(0, 1)", "abs(e) - sqrt(2 / pi)", 1 - 2/math.Pi},
		{"noise e ~ laplace(0, 1)", "floor(e) + 1/2", 2.0914},
		{"noise e[3] ~ bernoulli(0.1)", "sum(e) - 0.3", 0.27},
		{chains, "s[y] + 2 * s[z]", 10},
		{chains + "noise e ~ normal(0, 1)", "y * e", 2.5},
	} {
		for _, alpha := range []float64{0.1, 1e-4} {
			text := fmt.Sprintf("%s\nstate x = 0\nx += alpha * (%s - x)", c.noise, c.sum)
			agree(t, scalar(alpha, 0, 1, c.longRun/2), text, text+bent)
		}
	}
}

// A quadrature's error in the mean drift would move Y by 1/√α times as much.
func TestQuadratureDoesNotMoveTheMean(t *testing.T) {
	for noise, mean := range map[string]float64{
		"noise e ~ laplace(0, 1)\nlet xi = floor(e)":                            -0.5,
		"noise e ~ normal(0, 1)\nlet xi = cos(3 * e)":                           math.Exp(-4.5),
		"noise e ~ normal(0, 1)\nlet xi = floor(e^2) > 0":                       2 * distuv.UnitNormal.CDF(-1),
		"noise e ~ normal(0, 1)\nnoise u ~ uniform(-1, 2)\nlet xi = abs(e * u)": math.Sqrt(2/math.Pi) * 5 / 6,
	} {
		for _, drift := range []string{"", bent} {
			law := solve(t, noise+"\nstate x = 0\nx += alpha * (xi - x)"+drift, scalar(1e-6, mean, 1, 0.3))
			reference.Within(t, noise+": E Y", law.Moments[0], 0, 1e-9)
		}
	}
}

// On a grid, a moment is given only if the tail beyond it holds less than 1e-5 of its size.
func TestMomentsOnAGrid(t *testing.T) {
	const text = "noise e ~ normal(0, 1)\nnoise u ~ uniform(-1, 1)\nstate x = 0\nx += alpha * (abs(e * u) - x)" + bent
	mean := math.Sqrt(0.5 / math.Pi)
	law := solve(t, text, scalar(0.1, mean, 1, 1.0/6-mean*mean/2))
	third := 2 * mean * mean * mean * math.Pow(0.1, 1.5) / (1 - 0.9*0.9*0.9)
	reference.Within(t, "E Y³", law.Moments[2], third, 1e-5*math.Pow(law.Moments[1], 1.5))

	// The factor is 1.33 or 0.07, so E Y⁴ is infinite, and the tail falls as the power −2.4.
	const heavy = "noise a ~ rademacher()\nnoise e ~ normal(0, 1)\nstate x = 0\nx += alpha * (e - x + 2.1 * a * x)"
	if law, err := attempt(t, heavy, scalar(0.3, 0, 1, 0.5)); err == nil && !math.IsNaN(law.Moments[3]) {
		t.Errorf("E Y⁴ = %v, but it is infinite", law.Moments[3])
	}
}

// One step in 1e14 starts a burst, whose pushes add up far beyond any one of them. A moment is withheld or right.
func TestARareBurstCountsInTheMoments(t *testing.T) {
	const text = "noise e ~ normal(0, 1)\nchain z = [1 - 1e-14, 1e-14; 0.01, 0.99]\nstate x = 0\nx += alpha * (100 * (z == 2) + e - x)"
	for _, drift := range []string{"", bent} {
		// While a burst lasts Y is nearly uniform on (0, 1000), which adds 1e-12 × 1000⁴/5 to the Gaussian's 0.7576.
		if got := solve(t, text+drift, scalar(0.01, 1e-10, 1, 0.5)).Moments[3]; !math.IsNaN(got) && math.Abs(got-0.9576) > 0.01 {
			t.Errorf("E Y⁴ = %v", got)
		}
	}
}

// A queue's longest lengths are rare but brief, so they cost nothing.
func TestAQueueKeepsItsLaw(t *testing.T) {
	const text = "chain z = [0.7 * onehot(max(i - 1, 1), 30) + 0.3 * onehot(min(i + 1, 30), 30) for i in 1..30]\nstate x = 0\nx += alpha * (z - x)"
	target := scalar(1e-4, 1.75, 1, 7.5)
	product, grid := solve(t, text, target), solve(t, text+bent, target)
	reference.Near(t, "W1", product.W1.Value, grid.W1.Value, 1e-4)
	if math.IsNaN(product.Moments[3]) {
		t.Error("E Y⁴ is withheld")
	}
}

// The chain mixes so much more slowly than the iterate that Y is nearly ±5.
func TestAChainThatHardlyEverMoves(t *testing.T) {
	const text = "chain z = (1 - 1e-15) * eye(10) + 1e-16\nstate x = 0\nx += alpha * ((z > 5) - x)"
	if law, err := attempt(t, text, scalar(0.01, 0.5, 1, 2.5e14)); err == nil && !math.IsNaN(law.Moments[1]) {
		reference.Near(t, "E Y²", law.Moments[1], 25, 1e-4)
	}
}

// At such steps W1 is its leading term to eleven digits, and rounding is all of the error.
func TestErrorCoversRounding(t *testing.T) {
	// With π = (3/4, 1/4) and the eigenvalue 0.6, Σ = 3/8 and the third cumulant is √α·κ, κ = (3/32)·(1 + 4·0.6 + 0.36)/(3·0.16).
	constant := 3.0 / 32 * 3.76 / 0.48 / (6 * 0.375) * 4 * distuv.UnitNormal.Prob(1)
	for _, alpha := range []float64{1e-12, 1e-14} {
		for _, drift := range []string{"", bent} {
			law := solve(t, "chain z = [0.9, 0.1; 0.3, 0.7]\nstate x = 0\nx += alpha * (z - x)"+drift, scalar(alpha, 1.25, 1, 0.375))
			covers(t, law.W1, constant*math.Sqrt(alpha), 1)
		}
	}
}

func TestRootFarFromZero(t *testing.T) {
	const alpha = 1e-6
	for _, update := range []string{"x += alpha * (1000 + e - x)", "x' = (1 - alpha) * x + alpha * (1000 + e)"} {
		law := solve(t, "noise e ~ normal(0, 1)\nstate x = 0\n"+update, scalar(alpha, 1000, 1, 0.5))
		covers(t, law.W1, betweenGaussians(1/(2-alpha), 0.5), 1e-4)
	}
}

func TestAuxiliaryStates(t *testing.T) {
	const start = "noise e ~ normal(0, 1)\nstate x = 0\nstate u = 0\n"
	for _, alpha := range []float64{0.01, 1e-5} {
		ball := solve(t, start+"x' = x - alpha * (x - 3 + e) + 0.9 * (x - u)\nu' = x", scalar(alpha, 3, 10, 5))
		variance := 19 / (3.8 - alpha)
		reference.Within(t, "E Y²", ball.Moments[1], variance, 1e-8)
		covers(t, ball.W1, betweenGaussians(variance, 5), 1e-3)
	}
	ar := solve(t, start+"u' = 0.9 * u + sqrt(0.19) * e\nx += alpha * (u - x)", scalar(0.01, 0, 1, 9.5))
	reference.Within(t, "E Y²", ar.Moments[1], 8.7179014338, 1e-9)
	covers(t, ar.W1, 0.1034040382, 1e-6)
}

func TestMultiplicativeNoise(t *testing.T) {
	const text = "chain z = [0.9, 0.1; 0.1, 0.9]\nlet a = [1/2, 3/2]\nlet b = [1, -1]\nstate x = 0\nx += alpha * (b[z] - a[z] * x)"
	for _, alpha := range []float64{0.2, 0.01, 1e-6} {
		reference.Within(t, "E Y", solve(t, text, scalar(alpha, 0, 1, 4.5)).Moments[0], 2*math.Sqrt(alpha)/(1+3*alpha), 1e-7)
	}
	// Least squares on Gaussian data.
	law := solve(t, "noise a ~ normal(0, 1)\nnoise e ~ normal(0, 1)\nstate x = 0\nx += alpha * a * (e - a * x)", scalar(0.02, 0, 1, 0.5))
	reference.Within(t, "E Y²", law.Moments[1], 1/(2-3*0.02), 1e-7)
	law = solve(t, "noise a ~ normal(0, 1)\nnoise e ~ normal(0, 1)\nstate x = 0\nx += alpha * a * (e - a * x)", scalar(0.1, 0, 1, 0.5))
	reference.Within(t, "E Y⁴", law.Moments[3], 3*(0.1*3+2*(1-6*0.1+15*0.01)/(2-3*0.1))/(4-18*0.1+60*0.01-105*0.001), 1e-4)
}

// A bounded function of a draw may have any tails: this one is uniform on (−1, 1).
func TestClippedStudentNoise(t *testing.T) {
	const update = "\nstate x = 0\nx += alpha * (u - x)"
	agree(t, scalar(0.01, 0, 1, 1.0/6), "noise u ~ uniform(-1, 1)"+update, "noise s ~ student(2)\nlet u = s / sqrt(2 + s^2)"+update)
}

func TestImplicitUpdate(t *testing.T) {
	law := solve(t, "noise e ~ normal(0, 1)\nstate x = 0\nx' = (x + alpha * e) / (1 + alpha)", scalar(0.01, 0, 1, 0.5))
	covers(t, law.W1, betweenGaussians(1/2.01, 0.5), 1e-6)
}

// A walk that moves one point at a time is reversible, so its law is a product.
func TestMedianOnItsLattice(t *testing.T) {
	const alpha, start = 0.01, 0.003
	h := 2 * distuv.UnitNormal.Prob(0)
	law := solve(t, "noise e ~ normal(0, 1)\nstate x = 0.003\nx += alpha * sign(e - x)", scalar(alpha, 0, h, 1/(2*h)))
	masses, total := []float64{1}, 1.0
	for i := -100.0; i < 100; i++ {
		mass := masses[len(masses)-1] * distuv.UnitNormal.Survival(start+i*alpha) / distuv.UnitNormal.CDF(start+(i+1)*alpha)
		masses, total = append(masses, mass), total+mass
	}
	want, cdf := 0.0, 0.0
	for i, mass := range masses {
		cdf += mass / total
		for k := 0.5; k < 2000; k++ {
			y := (start + (float64(i)-100+k/2000)*alpha) / math.Sqrt(alpha)
			want += math.Abs(cdf-distuv.UnitNormal.CDF(y*math.Sqrt(2*h))) * math.Sqrt(alpha) / 2000
		}
	}
	reference.Within(t, "W1", law.W1.Value, want, 2e-8)
	if l := law.Lattice; l == nil || l.Period != 2 || math.Abs(l.Spacing-0.1) > 1e-12 {
		t.Errorf("got the lattice %v", l)
	}
}

func TestQuantile(t *testing.T) {
	const text = "noise e ~ normal(0, 1)\nstate q = 0\nq += alpha * (0.9 - (e <= q))"
	law := solve(t, text, scalar(1e-4, 1.2815515655446004, 0.1754983319, 0.2564126935))
	reference.Within(t, "bias", law.Moments[0]/1e-2, 0.1643030444, 2e-5)
	if law.Lattice == nil || law.Lattice.Period != 10 {
		t.Errorf("got the lattice %v", law.Lattice)
	}
}

func plane(alpha float64, covariance [][]float64, direction ...float64) Target {
	return Target{Coords: []int{0, 1}, Root: []float64{0, 0}, Alpha: alpha, Covariance: covariance, Direction: direction}
}

const planeText = "noise e[2] ~ normal(0, 1)\nstate x = [0, 0]\nx += alpha * (e - %s * x)"

func TestRotatingDrift(t *testing.T) {
	for _, alpha := range []float64{0.05, 1e-3, 1e-6} {
		law := solve(t, fmt.Sprintf(planeText, "[1, 5; -5, 1]"), plane(alpha, [][]float64{{0.5, 0}, {0, 0.5}}, 0.6, 0.8))
		covers(t, law.W1, betweenGaussians(1/(2-26*alpha), 0.5), 1e-4)
	}
}

// The eigenvalues are 1 along (0.6, 0.8) and 1e4 along (0.8, −0.6), and the stiff mode alternates in sign.
func TestStiffDriftAndItsWorstDirection(t *testing.T) {
	const alpha, slow, fast = 1.5e-4, 0.5, 0.5e-4
	text := fmt.Sprintf(planeText, "(outer([0.6, 0.8], [0.6, 0.8]) + 1e4 * outer([0.8, -0.6], [0.8, -0.6]))")
	target := plane(alpha, [][]float64{{0.36*slow + 0.64*fast, 0.48 * (slow - fast)}, {0.48 * (slow - fast), 0.64*slow + 0.36*fast}}, 1, 0)
	target.Search, target.Hints = true, [][]float64{{0.79, -math.Sqrt(1 - 0.79*0.79)}}
	law := solve(t, text, target)
	covers(t, law.W1, betweenGaussians(0.36/(2-alpha)+0.64e-4/(2-1e4*alpha), 0.36*slow+0.64*fast), 1e-5)
	reference.Within(t, "the worst W1", law.Worst.W1.Value, betweenGaussians(4*fast, fast), 1e-3*law.Worst.W1.Value+2e-4)
	reference.Within(t, "its direction", math.Abs(law.Worst.Direction[0]), 0.8, 0.005)
}

func TestDeclines(t *testing.T) {
	const start = "noise e ~ normal(0, 1)\nstate x = 0\n"
	for _, c := range []struct {
		text  string
		alpha float64
		want  error
	}{
		{start + "x += alpha * (e - x)", 2.1, errUnstable},
		{start + "x += alpha * (10 * e - x - x^3)", 0.2, errEscapes},
		{start + "x += alpha * (e - x + if(abs(x - 0.0517) < 1e-6, 100, 0))", 0.01, errNarrow},
		{start + "x += alpha * (e - x + 100 * exp(-((x - 0.0517) / 1e-6)^2))", 0.01, errNarrow},
		{start + "x += alpha * (e - x + 1 / (k + 1))", 0.1, errTime},
		{start + "state u = 0\nu' = u / 2 + e\nx += alpha * (u - x - x^3)", 0.1, errShape},
		{"noise e ~ normal(0, 1)\nstate x ~ normal(0, 1)\nx += alpha * sign(e - x)", 0.1, errStart},
		{"noise i[3] ~ index(100)\nstate x = 0\nx += alpha * (sin(sum(i)) - x)", 0.1, errCostly},
	} {
		if _, err := attempt(t, c.text, scalar(c.alpha, 0, 1, 0.5)); !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v, for\n%s", err, c.want, c.text)
		}
	}
}
