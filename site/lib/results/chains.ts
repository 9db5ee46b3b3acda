// Code generated from engine/api/chains.go by `go generate ./engine/api`. DO NOT EDIT.
import type { Maybe } from "./check.ts";

/** ChainReport describes a chain with a constant matrix. States count from 1. */
export interface ChainReport extends Partial<ChainDetail> {
  /** Stationary is absent if it is not unique. */
  stationary?: number[];
  /** Classes are the recurrent ones. */
  classes: number[][];
  transient: number[];
  period: number;
  /** Ergodic means one recurrent class, and period 1. */
  ergodic: boolean;
}

/** ChainDetail is the part of a report that takes the cube of the chain's size to compute. */
export interface ChainDetail {
  /** Gap is one less the second largest modulus of an eigenvalue, to the digits that are known. */
  gap: Maybe;
  /** GapError is its error. If no digit is known, it is a bound on the gap from above. */
  gapError: Maybe;
  mixing: Mixing;
  /** Transitions lists the likeliest moves out of each state: all of them, for up to 63 states. */
  transitions: Transition[];
}

/** Mixing describes how fast a chain forgets its start. */
export interface Mixing {
  /** K holds step counts, from 0, and Distance the largest total variation between Pᵏ(z, ·) and π at each. */
  k: number[];
  distance: number[];
  /**
   * The distance is at most C·Rhoᵏ for every k (Sharp Stationary Gaussian Approximation for Constant-Stepsize SGD,
   * equation 6). Both are missing if the chain is not ergodic, or is too large and slow for a bound to be found.
   */
  c: Maybe;
  rho: Maybe;
  /** Rate is −log Rho, which keeps its digits where Rho rounds up to 1. */
  rate: Maybe;
  /** Bound is that bound at each K, if there is one. */
  bound: number[];
}

/** Transition is a move of a chain. */
export interface Transition {
  from: number;
  to: number;
  probability: number;
}
