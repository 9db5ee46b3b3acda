// Code generated from engine/api/sweep.go by `go generate ./engine/api`. DO NOT EDIT.
import type { Maybe } from "./check.ts";
import type { LawResult } from "./law.ts";
import type { RunRequest, Origin, Slope } from "./run.ts";

/** Axis names a parameter to sweep. */
export interface Axis {
  name: string;
  /** A list, or text: "a,b,c", "lo:hi:n" or "lo:hi:n:log". */
  values: number[] | string;
}

/** SweepRequest asks for a run, a law or the theory at each point of a grid of parameters. */
export interface SweepRequest extends RunRequest {
  over: Axis[];
  /** theory in place of simulation */
  exact?: boolean;
  /** with exact: the steps at which exact moments are wanted */
  at?: number[];
  /** with exact: limits and rates only */
  quick?: boolean;
  /** with exact: a cell's theory is cut down to its Exponents */
  exponents?: boolean;
  /** What a sampled sweep measures. The default is the run, and the law too where there is one. */
  measure?: "run" | "law";
  fit?: [number, number];
  state?: string;
  direction?: number[];
}

/** SweepResult holds the finished cells of a sweep, which are computed from a coarse grid to a fine one. */
export interface SweepResult<Theory = unknown> extends Origin {
  axes: AxisValues[];
  exact: boolean;
  partial: boolean;
  /** the cells of the whole sweep */
  total: number;
  /** last axis fastest */
  cells: Cell<Theory>[];
  seconds: number;
}

/** AxisValues is a swept parameter. */
export interface AxisValues {
  name: string;
  values: number[];
}

/** Cell is the result at one point of the grid. */
export interface Cell<Theory = unknown> {
  /** its place on each axis */
  index: number[];
  /** the swept parameters' values */
  set: Record<string, number>;
  /** why it has no result; one bad cell does not stop a sweep */
  error?: string;
  run?: CellRun;
  law?: LawResult;
  /** with exact: the theory, less its curves for drawing */
  theory?: Theory;
}

/** CellRun is the end of a cell's run. */
export interface CellRun {
  k: number;
  paths: number;
  diverged: number;
  observables: Record<string, CellObservable>;
}

/** CellObservable is an observable at the end of a cell's run. */
export interface CellObservable {
  mean: Maybe;
  stderr: Maybe;
  /** why the standard error is withheld, if it is */
  note?: string;
  slope: Slope;
}
