// Package expect takes expectations of a model's expressions over one step's draws, given the state of its chains.
// Results have the same bits on every platform.
//
// New simplifies the expressions (sources.go, rotate.go, radial.go, shear.go) and splits the draws into parts whose effects only add up
// (partition.go), so that their number costs little. Each part is a nest of loops (plan.go):
//
//   - Discrete draws are enumerated (discrete.go), in sorted order only where they are exchangeable (exchange.go).
//   - Continuous draws are integrated on a mesh that is made afresh at each call (mesh.go). Interval enclosures of the
//     expressions bound the error of each cell (bound.go) and isolate the kinks and jumps in it (edges.go, cut.go).
//     Its nodes are then visited (nodes.go).
//   - Draws that enter polynomially get a rule that is exact (cubature.go).
//
// NewOutcomes (outcomes.go) takes all draws as one part, so that its nodes are the outcomes of a step.
// Where a mesh fails, divergence.go tells a moment that is infinite from one that was not computed.
package expect
