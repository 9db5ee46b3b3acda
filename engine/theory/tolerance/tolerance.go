// Package tolerance names the thresholds by which theory decides that two numbers are equal, or that one is 0.
// Each is relative, unless its comment says otherwise.
package tolerance

// Tie is the absolute gap below which two exponents are equal.
const Tie = 1e-9
