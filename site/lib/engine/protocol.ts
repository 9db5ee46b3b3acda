// The messages between a page and a worker that runs the engine. A worker answers calls in order, one each.

import type { Problem } from "../results/check.ts";

export interface Call {
  verb: string;
  /** JSON. */
  request: string;
  /** What other calls returned as their `blob`. */
  blobs: Uint8Array[];
}

/** Another process cannot take a compiled module, and gets its bytes. */
export type Code = WebAssembly.Module | Uint8Array<ArrayBuffer>;

export type ToWorker = { type: "start"; module: Code } | ({ type: "call" } & Call);

export type FromWorker =
  | { type: "reply"; json: string; blob: Uint8Array; heapBytes: number; milliseconds: number }
  /** The engine refused the request, and lives on. */
  | ({ type: "refusal" } & Problem)
  /** The engine failed at this call through a fault of its own, and lives on. */
  | { type: "fault"; message: string }
  /** The engine cannot be used again. */
  | { type: "crash"; message: string };
