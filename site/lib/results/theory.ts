import type { Assumption } from "./assumption.ts";
import type { ChainReport } from "./chains.ts";
import type { Source } from "./check.ts";
import type { Gaussians, StationaryLaw } from "./exact-law.ts";
import type { ExactMeans } from "./moments.ts";
import type { Falling, Rate } from "./rates.ts";
import type { GaussianLimit } from "./stationary.ts";

/** Asks for all that can be said of a model without simulating it. */
export interface TheoryRequest extends Source {
  /** The steps at which to give exact moments and asymptotes. */
  at?: number[];
  /** The state whose stationary law is wanted. By default it is the first with a constant step. */
  state?: string;
  /** What to project that law on. By default it is the state's first coordinate. */
  direction?: number[];
  /** Leave out the exact law and the exact moments, so that the answer can follow a slider. */
  quick?: boolean;
  /** Leave out what is only for drawing. */
  brief?: boolean;
  /** Find the gap and the mixing curve of large chains too, which may take seconds. */
  mixing?: boolean;
}

/** The limit, and the exact law at the given α where there is a method for it. */
export interface Stationary extends GaussianLimit, Partial<StationaryLaw>, Partial<Gaussians> {}

/** The theory of a model. A part that does not apply is absent, and `assumptions` says why. */
export interface TheoryResult {
  /** The root of the mean field, by state. */
  equilibrium: Record<string, number[]>;
  chains: Record<string, ChainReport>;
  assumptions: Assumption[];
  /** The states that `stationary` can be asked about. */
  constantStep: string[];
  stationary?: Stationary;
  rates?: Record<string, Rate>;
  falling?: Falling;
  /** At the steps `at`. */
  exact?: ExactMeans;
}
