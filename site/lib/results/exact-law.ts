// Code generated from engine/api/exact-law.go by `go generate ./engine/api`. DO NOT EDIT.
import type { Grade, Estimate } from "./assumption.ts";
import type { Maybe } from "./check.ts";

/** StationaryLaw is the stationary law of Y = u·(X − x*)/√α at the model's own step size, computed without sampling. */
export interface StationaryLaw {
  /** that of these keys; grade is that of the limit beside them */
  lawGrade: Grade;
  /** between the law and its Gaussian limit */
  w1: Estimate;
  /** Moments are E Y … E Y⁴ and Sine is E sin Y. One that could not be resolved is missing. */
  moments: [Maybe, Maybe, Maybe, Maybe];
  sine: Maybe;
  curves?: LawCurves;
  /** Worst is set for a linear state of several coordinates. */
  worst?: WorstDirection;
  /** Lattice is set if Y keeps to one. */
  lattice?: Lattice;
}

/** LawCurves sample a law and its Gaussian limit for drawing. */
export interface LawCurves {
  /** Y is evenly spaced. Density is the mean over the cell around each point, which exists even if the law is singular. */
  y: number[];
  density: number[];
  cdf: number[];
  /** Gap is the law's distribution function less the Gaussian's. The area under its absolute value is W1. */
  gap: number[];
  /** Quantiles and GaussianQuantiles are taken at the same probabilities. */
  quantiles: number[];
  gaussianQuantiles: number[];
}

/**
 * WorstDirection is the direction, of those tried, along which a law is farthest from its Gaussian limit.
 * A projection is 1-Lipschitz, so its distance is a lower bound on W1 for the whole vector.
 */
export interface WorstDirection {
  direction: number[];
  w1: Estimate;
}

/**
 * Lattice describes a recursion whose every move is a multiple of Spacing. Its law is the invariant law on the lattice
 * through its start. If Period exceeds 1, the law at any one step lies on a part of the lattice, Period times as coarse.
 */
export interface Lattice {
  spacing: number;
  period: number;
}

/** Gaussians are the densities to draw beside a stationary law. They are there even if the law is not. */
export interface Gaussians {
  gaussian?: SampledDensity;
  /** OneStepGaussian is what the noise's one-step variance would predict, where that differs by a fifth or more. */
  oneStepGaussian?: SampledDensity;
}

/** SampledDensity is a density at evenly spaced points. */
export interface SampledDensity {
  y: number[];
  density: number[];
}
