// Package papers checks the conditions under which the two papers prove their theorems, by the papers' own numbers:
// stationary.go for "Sharp Stationary Gaussian Approximation for Constant-Stepsize SGD", and timescales.go and tracker.go
// for "Nonlinear Two-Time-Scale Stochastic Approximation: A Sharp Phase Transition and How to Beat It".
//
// Monro's predictions need less, so nothing here stops one.
package papers
