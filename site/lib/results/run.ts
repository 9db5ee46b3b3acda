import type { Maybe, Source } from "./check.ts";

/** What is left out comes from the model's `run` statement. */
export interface RunRequest extends Source {
  paths?: number;
  steps?: number;
  seed?: number | string;
}

/** What a run's result should hold. */
export interface ResultOptions {
  /** Adds sample paths, local slopes and group means, which cost about ten times the rest. */
  detail?: boolean;
  /** The window of k for slopes. The default is the last decade. */
  fit?: [number, number];
}

/** The slope of log |mean| against log(k + offset), with its 95% interval. */
export interface Slope {
  value: Maybe;
  low: Maybe;
  high: Maybe;
  /** The first and last checkpoint in the window. */
  from: number;
  to: number;
  /** The fitted line's values at `from` and `to`. */
  line: [Maybe, Maybe];
  /** Why there is no value or no interval. */
  note?: string;
}

/** Every array that is not otherwise described has one entry a checkpoint. */
export interface Observable {
  label: string;
  mean: Maybe[];
  stderr: Maybe[];
  quantiles: Record<"0.05" | "0.25" | "0.5" | "0.75" | "0.95", Maybe[]>;
  slope: Slope;
  /** With `detail`: the slope over half a decade about each checkpoint. */
  localSlope?: { value: Maybe[]; low: Maybe[]; high: Maybe[] };
  /** With `detail`: the first few paths, as [path][checkpoint]. */
  paths?: Maybe[][];
  /** With `detail`: the means of independent groups of paths, as [checkpoint][group]. */
  groupMeans?: Maybe[][];
}

export type Backend = "cpu" | "gpu";

/** Where a sampled result's paths ran. */
export interface Origin {
  backend?: Backend;
  /** Why the GPU has stepped paths in float64, which is slow there. Absent if float32 has served. */
  emulated?: string;
}

export interface RunResult extends Origin {
  k: number[];
  /** The paths asked for. */
  paths: number;
  seed: string;
  /** True until every path has reached the step asked for. */
  partial: boolean;
  /** The paths behind each checkpoint. Only a partial result has fewer than `paths`. */
  counts: number[];
  /** The paths that have diverged by the last checkpoint, and by each. */
  diverged: number;
  divergedBy: number[];
  pathSteps: number;
  seconds: number;
  /** k₀: slopes are fitted against k + offset. */
  offset: number;
  /** Each step size at the checkpoints. */
  steps: Record<string, Maybe[]>;
  observables: Record<string, Observable>;
  /** With `detail`: the first few paths of the first few coordinates (`x`, `θ[2]`), as [path][checkpoint]. */
  statePaths?: Record<string, Maybe[][]>;
  /** With `detail`: the paths in each group of `groupMeans`. */
  groupSizes?: number[];
  /** After `advance` with `samples`: states and observables at the last checkpoint, a row a path. */
  samples?: { columns: string[]; rows: Maybe[][] };
}

/** The `fit` verb: slopes over another window, from a result with `detail`. It answers with a slope an observable. */
export interface FitRequest {
  run: Pick<RunResult, "k" | "offset" | "groupSizes"> & {
    observables: Record<string, Pick<Observable, "mean" | "groupMeans">>;
  };
  fit: [number, number];
}

export type FitResult = Record<string, Slope>;
