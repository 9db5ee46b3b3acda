import type { Backend, Origin, ResultOptions } from "./run.ts";

/** The `plan` verb takes a sampled verb's request with its name: `{ verb: "run", text, paths }`. */
export type SampledVerb = "run" | "law" | "sweep";

/** The `plan` verb's answer. Only the fields below are public: hand the whole of it to `open`. */
export interface Plan {
  verb: SampledVerb;
  /** More shares than this would leave some with nothing to do. */
  shares: number;
  /** Where a run ends when `advance` names no step. */
  steps: number;
}

/** Starts share `share` (from 0) of `shares`, under a number that the caller chooses. */
export interface OpenRequest {
  job: number;
  plan: Plan;
  share: number;
  shares: number;
  backend?: Backend;
}

/** Works for about `budget` milliseconds. It answers with {@link Progress}, and a blob of what is new, if anything. */
export interface AdvanceRequest {
  job: number;
  budget: number;
  /** The step that a run goes on to. */
  to?: number;
  /** A run also reports the final values of this many paths. */
  samples?: number;
}

export interface Progress extends Pick<Origin, "emulated"> {
  done: boolean;
  /** The part of this share's work that is done, from 0 to 1. */
  fraction: number;
  /** The furthest step of any path of this share. After a stop, go on from the largest over the shares. */
  k: number;
  /** Whether a run's batches take turns, so that every path reaches `k` only at the end of the work. */
  streamed?: boolean;
}

/** `merge` takes `{ job }` and blobs. Each blob must reach one and the same job once, each share's in order. */
export interface JobRequest {
  job: number;
}

/** `result` takes blobs as `merge` does, then answers with the result so far. */
export type ResultRequest = JobRequest & ResultOptions;
