// Package theory holds what its subpackages share: how an assumption is reported, and how a method declines.
//
// A model passes through them in this order:
//
//	recursion   reads it once, as x′ = x + step · g(x, noise), by structure alone
//	local       finds the root of the mean field, and the derivatives, noise and time scales there
//	stationary, rates, moments, exactlaw   solve for the predictions
//	papers      checks what the two papers' theorems ask beyond that
//
// All take their expectations from expect, their power series from series, and their tolerances from tolerance.
// A probe at some points may refute a claim, but never establishes one. A reason for declining is a claim too.
package theory
