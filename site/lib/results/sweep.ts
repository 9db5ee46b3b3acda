import type { Maybe } from "./check.ts";
import type { LawResult } from "./law.ts";
import type { Origin, RunRequest, Slope } from "./run.ts";

/** A parameter and its values: a list, or text as on the command line (`"1e-4:0.1:7:log"`, `"0,0.5,1"`). */
export interface Axis {
  name: string;
  values: number[] | string;
}

export interface SweepRequest extends RunRequest {
  /** Axes of one value each give one cell by itself. */
  over: Axis[];
  /** Theory in place of simulation. */
  exact?: boolean;
  /** With `exact`: the steps k at which exact moments are wanted. */
  at?: number[];
  /** With `exact`: limits and rates only, without the exact law and the exact moments. */
  quick?: boolean;
  /** With `exact`: each cell's theory holds only the observables' exponents, as a phase diagram needs. */
  exponents?: boolean;
  /** What a sampled sweep measures. The default is the run, and the law too where the step is constant. */
  measure?: "run" | "law";
  fit?: [number, number];
  state?: string;
  direction?: number[];
}

/** The end of a cell's run. */
export interface CellRun {
  k: number;
  paths: number;
  diverged: number;
  observables: Record<string, { mean: Maybe; stderr: Maybe; slope: Slope }>;
}

export interface Cell<Theory = unknown> {
  /** The cell's place on each axis. */
  index: number[];
  /** The swept parameters' values. */
  set: Record<string, number>;
  /** Why the cell has no result. One bad cell does not stop a sweep. */
  error?: string;
  run?: CellRun;
  law?: LawResult;
  /** With `exact`: the `theory` verb's answer, less its curves for drawing. */
  theory?: Theory;
}

export interface SweepResult<Theory = unknown> extends Origin {
  axes: { name: string; values: number[] }[];
  exact: boolean;
  partial: boolean;
  /** How many cells the whole sweep has. */
  total: number;
  /** The finished cells, last axis fastest. They are computed from a coarse grid to a fine one. */
  cells: Cell<Theory>[];
  seconds: number;
}
