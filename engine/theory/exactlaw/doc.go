// Package exactlaw computes the stationary law of a constant-step recursion without sampling, and its
// 1-Wasserstein distance from the Gaussian limit. [Of] takes the update (update.go), lists what one step can do
// (outcomes.go) and chooses a method (read.go):
//
//   - Linear drift with additive noise, in any dimension, goes through the characteristic function of a projection
//     (linear.go, frequencies.go). That is a product over past steps (lags.go, transfer.go). Many steps are taken at
//     once on panels: by collocation (panel.go), by relaxation (relax.go) or by series (taylor.go).
//   - Any recursion in one dimension goes on a grid (scalar.go, level.go, operator.go, builder.go) or a lattice (lattice.go),
//     if what lies beyond that is negligible (tail.go).
//
// Both end in a Fourier series (spectrum.go) and a distribution function (distribution.go).
package exactlaw
