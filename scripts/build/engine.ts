// Compiles the Go engine to WebAssembly.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Zstd } from "@hpcc-js/wasm-zstd";
import { fingerprint } from "./files.ts";

export function go(args: string[], env: Record<string, string> = {}): string {
  try {
    return execFileSync("go", args, {
      env: { ...process.env, ...env },
      encoding: "utf8",
      stdio: [0, "pipe", 2],
    }).trim();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    throw new Error("Building Monro needs Go 1.26 on the PATH. The npm tarball of a release needs no Go.");
  }
}

export const goRoot: string = go(["env", "GOROOT"]);
export const wasmTarget = { GOOS: "js", GOARCH: "wasm" };

/** Go's JavaScript runtime, which must match the compiler. */
export const goRuntime: string = join(goRoot, "lib", "wasm", "wasm_exec.js");

/**
 * Inlining adds a sixth to the compressed engine, which the first plot waits for. So it is off in these packages,
 * but for those of Monro's own that hold inner loops.
 */
const notInlined = [
  "monro/...",
  "encoding/json",
  "fmt",
  "os",
  "reflect",
  "syscall",
  "time",
  "gonum.org/v1/gonum/lapack/...",
  "gonum.org/v1/gonum/mat",
];
const innerLoops = [
  ...["dense", "ensemble", "expr", "markov", "stats", "wire"],
  ...["kernel/elementary", "kernel/interp", "kernel/random", "theory/recurrence"],
];
const inlining = [
  ...notInlined.map((pattern) => `-gcflags=${pattern}=-l`),
  ...innerLoops.map((name) => `-gcflags=monro/engine/${name}=`),
];

/**
 * Zstandard packs the engine 2% smaller as a stream than in one call. A stream does not state its length, so a skippable
 * frame (RFC 8878, section 3.1.2) holds that, at byte 8.
 */
async function compress(bytes: Uint8Array, level: number): Promise<Buffer> {
  const block = 128 * 1024;
  const zstd = await Zstd.load();
  zstd.reset();
  zstd.setCompressionLevel(level);
  const parts: Uint8Array[] = [new Uint8Array(Uint32Array.of(0x184d2a50, 4, bytes.length).buffer)];
  for (let at = 0; at < bytes.length; at += block) parts.push(zstd.compressChunk(bytes.subarray(at, at + block)));
  return Buffer.concat([...parts, zstd.compressEnd()]);
}

/**
 * Returns the path of the engine, compressed. Many hosts would send WebAssembly as it is, and Zstandard saves a quarter
 * on gzip. The name does not end in .zst, to which some hosts add a Content-Encoding.
 */
export async function buildEngine(): Promise<string> {
  const wasm = "build/engine.wasm";
  go(["build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", ...inlining, "-o", wasm, "./wasm"], wasmTarget);
  const bytes = readFileSync(wasm);
  const level = process.env.QUICK ? 3 : 19;
  const packed = `build/engine/engine-${fingerprint(bytes, `stream ${level}`)}.bin`;
  if (!existsSync(packed)) {
    rmSync("build/engine", { recursive: true, force: true });
    mkdirSync("build/engine");
    writeFileSync(packed, await compress(bytes, level));
  }
  return packed;
}
