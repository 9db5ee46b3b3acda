// The GPU in Node, with stand-ins for the `webgpu` package.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

const program = `
  import * as monro from ${JSON.stringify(new URL("../../dist/monro.js", import.meta.url))};
  const run = (backend) => monro.open("state x = 1\\nx' = 2 * x\\nobserve o = x", { backend, paths: 1 }).then((sim) => sim.step(3));
  const outcomes = [await monro.gpuAvailable(), await run("gpu").catch(({ message }) => message)];
  console.log(JSON.stringify([...outcomes, (await run("cpu")).observables.o.mean.at(-1)]));`;

/** What the program prints in a project that has the given source for its package. It must end by itself. */
function withPackage(t, source) {
  const cwd = mkdtempSync(join(tmpdir(), "monro-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  if (source) {
    mkdirSync(join(cwd, "node_modules"));
    writeFileSync(join(cwd, "node_modules", "webgpu.js"), source);
  }
  const options = { cwd, input: program, encoding: "utf8", timeout: 60_000 };
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module"], options));
}

test("without the package the GPU is refused, and the CPU still works", (t) => {
  assert.deepEqual(withPackage(t), [false, "the `webgpu` package did not load: install it, or use the CPU", 8]);
});

test("an adapter is found through the package", (t) => {
  const device = `{ lost: new Promise(() => {}), createBindGroupLayout() {}, pushErrorScope() {}, popErrorScope() {},
    createBuffer() { throw new Error("no room") } }`;
  const source = `exports.create = () => ({ requestAdapter: async () => ({ limits: {}, requestDevice: async () => (${device}) }) })`;
  assert.deepEqual(withPackage(t, source), [true, "the GPU failed or was lost, so use the CPU: no room", 8]);
});

test("a driver that ends its process leaves the program running", (t) => {
  const source = `exports.create = () => process.kill(process.pid, "SIGKILL")`;
  assert.deepEqual(withPackage(t, source), [false, "Monro's engine stopped: its process ended.", 8]);
});
