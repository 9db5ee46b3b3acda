// Fetches and compiles the engine, once for all workers.

import { ZSTDDecoder } from "zstddec";
import { EngineError } from "../errors.ts";
import { readPacked } from "./packed.ts";

/** A module whose one function returns a v128. */
const simdProbe = new Uint8Array([
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11,
]);

let compiled: Promise<WebAssembly.Module> | undefined;

export async function readEngine(): Promise<Uint8Array<ArrayBuffer>> {
  const decoder = new ZSTDDecoder();
  const [packed] = await Promise.all([readPacked(), decoder.init()]);
  const length = new DataView(packed.buffer, packed.byteOffset).getUint32(8, true); // see scripts/build/engine.ts
  return decoder.decode(packed, length) as Uint8Array<ArrayBuffer>;
}

async function compile(): Promise<WebAssembly.Module> {
  if (!globalThis.WebAssembly?.validate(simdProbe)) {
    throw new EngineError(
      "Monro needs WebAssembly with SIMD, which this browser lacks or has switched off. " +
        "Use a current Chrome, Edge, Firefox or Safari.",
    );
  }
  try {
    return await WebAssembly.compile(await readEngine());
  } catch (cause) {
    // A fetch or an import that gets no answer fails with a TypeError.
    const advice =
      cause instanceof TypeError
        ? "Check the connection and try again."
        : "Its file is missing or damaged: the folder assets/ must be served whole, beside monro.js.";
    throw new EngineError(`Monro's engine could not be loaded (${(cause as Error).message}). ${advice}`, { cause });
  }
}

/** After a failure, the next call tries again. */
export function loadEngine(): Promise<WebAssembly.Module> {
  compiled ??= compile().catch((error) => {
    compiled = undefined;
    throw error;
  });
  return compiled;
}
