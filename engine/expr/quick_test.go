package expr

import (
	"math"
	"testing"
)

func TestQuickAgreesWithApply(t *testing.T) {
	points := []float64{0, 1, -1, 709.7, 710, -745, 800, -800, 1e-300, 1e300, math.Inf(1), math.Inf(-1), math.NaN()}
	for x := 1e-9; x < 1e7; x *= 1.07 {
		points = append(points, x, -x)
	}
	for _, op := range []Op{Exp, Expm1, Log, Log1p, Sin, Cos, Tanh, Sigmoid, Softplus, Pow} {
		for _, x := range points {
			got, want, slack := Quick(op, x, 1.5), Apply(op, x, 1.5), 1e-15
			if op == Pow {
				slack *= 1 + math.Abs(math.Log(x))
			}
			if Const(got) != Const(want) && !(math.Abs(got-want) <= slack*math.Abs(want)+1e-305) {
				t.Errorf("%v(%v) = %v, want %v", op, x, got, want)
			}
		}
	}
}
