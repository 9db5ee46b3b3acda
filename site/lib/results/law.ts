import type { Maybe } from "./check.ts";
import type { Origin, RunRequest } from "./run.ts";

export interface LawRequest extends Omit<RunRequest, "steps"> {
  /** The law after exactly this many steps, in place of the stationary law. */
  at?: number;
  /** The default is the first state with a constant step. */
  state?: string;
  /** The default is the state's first coordinate. */
  direction?: number[];
}

/** The sampled law of Y = u·(X − x*)/√α, beside its Gaussian limit N(0, sigma²). */
export interface LawResult extends Origin {
  state: string;
  /** The unit vector u. */
  direction: number[];
  alpha: number;
  sigma: number;
  paths: number;
  seed: string;
  /** How many samples there are so far: one a path. */
  samples: number;
  /** Steps before sampling. With `at`, it is `at`. */
  burnIn: number;
  stationary: boolean;
  partial: boolean;
  diverged: number;
  pathSteps: number;
  seconds: number;
  w1: {
    value: Maybe;
    /** A 95% interval for the true distance. */
    low: Maybe;
    high: Maybe;
    /** What perfect samples of the limit would give on average. */
    floor: Maybe;
    /** False where the floor hides the signal. */
    resolved: boolean;
    /** About how many samples would show the distance, when it is not resolved. */
    samplesNeeded?: number;
  };
  /** E Y … E Y⁴, and their standard errors. */
  moments: Maybe[];
  momentErrors: Maybe[];
  /** E sin Y. */
  sine: { value: Maybe; stderr: Maybe };
  notes: string[];
  /** With `detail`: `density[i]` lies between `edges[i]` and `edges[i + 1]`. */
  histogram?: { edges: number[]; density: number[] };
  /** With `detail`: the sample's distribution function less the Gaussian's. */
  cdfDifference?: { y: number[]; value: number[] };
  /** With `detail`: matching quantiles. */
  qq?: { gaussian: number[]; sample: Maybe[] };
  /** With `detail`, for a state of two or more coordinates: the first two of (X − x*)/√α for the first paths. */
  cloud?: [Maybe, Maybe][];
}
