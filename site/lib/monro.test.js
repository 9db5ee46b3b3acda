// The built library, in Node.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import * as monro from "../../dist/monro.js";
import { cli, estimates } from "../tests/cli.ts";

const preset = Object.fromEntries((await monro.presets()).map(({ name, text }) => [name, text]));
const halving = "param r = 0.5\nstate x = 1\nx' = r * x\nobserve x = x";
const walk = "noise e ~ normal(0, 1)\nstate x = 0\nx' = x + e\nobserve square = x^2";

async function open(t, text, options) {
  const sim = await monro.open(text, options);
  t.after(() => sim.close());
  return sim;
}

test("step and run give a known recursion's values", async (t) => {
  const sim = await open(t, halving, { paths: 3, set: { r: 0.25 } });
  assert.deepEqual((await sim.result()).observables.x.mean, [1]);
  assert.deepEqual((await sim.step(2)).observables.x.mean, [1, 1 / 4, 1 / 16]);
  const { k, observables } = await sim.run({ steps: 37 });
  assert.deepEqual([sim.k, k.at(-1), observables.x.mean.at(-1)], [37, 37, 4 ** -37]);
});

for (const name of ["four-state", "bias-tracker"]) {
  test(`${name} has the same bits for 1, 2 and 5 workers, and on the command line`, async (t) => {
    const want = estimates(cli("run", name, "--paths", "6001", "--steps", "300", "--seed", "7"));
    for (const workers of [1, 2, 5]) {
      const sim = await open(t, preset[name], { paths: 6001, seed: 7, workers });
      assert.deepEqual(estimates(await sim.run({ steps: 300 })), want, `${workers} workers`);
    }
  });
}

test("ten overlapping calls of step(1) take turns, and equal step(10)", async (t) => {
  const [single, whole] = await Promise.all([open(t, walk, { paths: 3000 }), open(t, walk, { paths: 3000 })]);
  const results = await Promise.all(Array.from({ length: 10 }, () => single.step(1)));
  assert.deepEqual(
    results.map(({ k }) => k.at(-1)),
    [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
  );
  assert.deepEqual(estimates(results[9]), estimates(await whole.step(10)));
});

test("an aborted run goes on to the numbers of one that never stopped", async (t) => {
  const [stopped, straight] = await Promise.all([open(t, walk, { paths: 2048 }), open(t, walk, { paths: 2048 })]);
  const stop = new AbortController();
  const reason = new Error("enough");
  const endless = stopped.run({ steps: 1e15, signal: stop.signal, onProgress: () => stop.abort(reason) });
  await assert.rejects(endless, reason);
  const result = await stopped.step(5);
  assert.equal(result.partial, false);
  assert.deepEqual(estimates(result), estimates(await straight.run({ steps: stopped.k })));
});

test("progress rises to the final result", async (t) => {
  const sim = await open(t, walk, { paths: 2048 });
  const seen = [];
  const result = await sim.run({ steps: 3e4, onProgress: (...report) => seen.push(report) });
  const fractions = seen.map(([, fraction]) => fraction);
  assert.deepEqual(
    fractions,
    fractions.toSorted((a, b) => a - b),
  );
  assert.deepEqual(seen.at(-1), [result, 1]);
});

test("an error in onProgress rejects the run and spoils nothing", async (t) => {
  const sim = await open(t, halving, { paths: 1 });
  await assert.rejects(sim.run({ steps: 2, onProgress: () => assert.fail("mine") }), /mine/);
  assert.equal((await sim.step()).observables.x.mean.at(-1), 1 / 8);
});

test("close rejects the calls under way, and later ones", async (t) => {
  const sim = await open(t, walk);
  const calls = [sim.run({ steps: 1e15 }), sim.step(), sim.theory()];
  sim.close();
  await Promise.all([...calls, sim.step()].map((call) => assert.rejects(call, { name: "AbortError" })));
});

test("a signal that has aborted stops every verb", async () => {
  const options = { signal: AbortSignal.abort(), over: ["r=0.1,0.2"] };
  for (const verb of [monro.open, monro.check, monro.theory, monro.law, monro.sweep]) {
    await assert.rejects(verb(halving, options), { name: "AbortError" });
  }
});

test("a bad model's span indexes the JavaScript string", async () => {
  const text = 'title "😀"\nstate θ = 1\nθ\' = θ * oops';
  const error = await monro.open(text).catch((error) => error);
  assert.ok(error instanceof monro.ModelError);
  assert.equal(text.slice(error.span.start, error.span.end), "oops");
  assert.deepEqual([error.span.line, error.span.column], [3, 10]);
});

test("a bad option is refused by name", async (t) => {
  const refused = (call, message) => assert.rejects(call, { name: "ModelError", message });
  await refused(monro.open(halving, { workers: 0 }), /workers/);
  await refused(monro.open(halving, { paths: Number.NaN }), /paths/);
  await refused(monro.open(halving, { set: { r: [[1, Number.POSITIVE_INFINITY]] } }), /^r: got Infinity/);
  await refused(monro.open(halving, { paths: -1 }), /paths/);
  await refused(monro.open(halving, { path: 5 }), /path/);
  await refused(monro.open(halving, { set: { q: 1 } }), /q/);
  await refused(monro.open(5), /text/);
  await refused(monro.sweep(halving), /over/);
  const sim = await open(t, halving);
  await refused(sim.step(1.5), /step/);
  await refused(sim.run({ steps: -1 }), /steps/);
  assert.equal((await sim.step(3)).k.at(-1), 3);
  await refused(sim.run({ steps: 2 }), /3/);
});

test("no argument is ignored in silence", async (t) => {
  const refused = (call, message) => assert.rejects(call, { name: "ModelError", message });
  const sim = await open(t, halving);
  await refused(sim.run(100), /^run: got 100, want an object of options, with any of steps/);
  await refused(sim.run({ to: 100 }), /^run: unknown option "to"/);
  await refused(sim.step(1, { steps: 5 }), /^step: unknown option "steps"/);
  await refused(sim.step({ count: 5 }), /^step: got an Object, want a whole number/);
  await refused(sim.result(true), /^result: got true/);
  await refused(sim.samples(1, { detail: true }), /"detail"/);
  await refused(sim.run({ onProgress: true }), /^onProgress: got true, want a function/);
  await refused(sim.run({ signal: new AbortController() }), /^signal: got an AbortController/);
  assert.equal(sim.k, 0);

  const verbs = [monro.open, monro.check, monro.theory, monro.law].map((verb) => (options) => verb(halving, options));
  for (const call of [...verbs, sim.theory, sim.law]) {
    await refused(call(100), /got 100, want an object/);
    await refused(call(new Map([["paths", 1]])), /got a Map, want an object/);
    await refused(call({ set: new Map([["r", 1]]) }), /^set: got a Map, want an object/);
    await refused(call({ set: { r: undefined } }), /^set r: got undefined/);
    await refused(call({ set: { r: new Set([1]) } }), /^r: got a Set/);
    await refused(call({ text: walk }), /unknown option "text"/);
  }
  await refused(sim.sweep({ over: ["r=0,1"], set: new Map() }), /^set: got a Map/);
  await refused(monro.theory(halving, { onProgress() {} }), /^onProgress: got a function/);
  await refused(monro.presets("four-state"), /^presets: got "four-state"/);
});

test("a parameter may be a typed array, and changing it after open changes nothing", async (t) => {
  const v = new Float64Array([1, 2]);
  const opening = open(t, "param v = [0, 0]\nstate x = 0\nx' = sum(v)\nobserve x = x", { set: { v } });
  v[0] = 100;
  assert.deepEqual((await (await opening).step()).observables.x.mean, [0, 3]);
});

test("seeds keep all 64 bits", async (t) => {
  const mean = async (seed) => (await (await open(t, walk, { paths: 8, seed })).step()).observables.square.mean[1];
  assert.equal(await mean(2n ** 64n - 1n), await mean("18446744073709551615"));
  assert.notEqual(await mean(2n ** 64n - 1n), await mean(2n ** 64n - 2n));
});

test("samples are the paths behind the mean", async (t) => {
  const sim = await open(t, walk, { paths: 2500, workers: 2 });
  const mean = (await sim.step(4)).observables.square.mean.at(-1);
  const { columns, rows } = await sim.samples();
  assert.equal(rows.length, 2500);
  const sum = rows.reduce((total, row) => total + row[columns.indexOf("square")], 0);
  assert.ok(Math.abs(sum / 2500 - mean) < 1e-12);
  assert.deepEqual((await sim.samples(3)).rows, rows.slice(0, 3));
});

test("refit equals a run fitted over the same window", async (t) => {
  const sim = await open(t, walk, { paths: 1024 });
  const { square } = await monro.refit(await sim.run({ steps: 1000, detail: true }), [10, 300]);
  const { slope } = (await sim.result({ fit: [10, 300] })).observables.square;
  assert.deepEqual([square.from, square.to], [slope.from, slope.to]);
  assert.ok(Math.abs(square.value - slope.value) < 1e-12 && Math.abs(square.value - 1) < 0.1);
});

test("theory, law and sweep take the simulation's parameters, and agree with the command line", async (t) => {
  const sim = await open(t, preset["four-state"], { set: { alpha: 0.1 }, paths: 3000, seed: 5 });
  const flags = ["four-state", "--set", "alpha=0.1"];
  const sampling = ["--paths", "3000", "--seed", "5"];
  const close = (got, want) => assert.ok(Math.abs(got - want) <= 1e-9 * want, `got ${got}, want ${want}`);

  close((await sim.theory()).stationary.w1.value, cli("theory", ...flags).stationary.w1.value);
  close((await sim.law()).w1.value, cli("law", ...flags, ...sampling).w1.value);
  const { cells } = await sim.sweep({ over: ["alpha=0.05,0.2"], exact: true });
  const want = cli("sweep", "four-state", "--over", "alpha=0.05,0.2", "--exact").cells;
  assert.deepEqual(
    cells.map(({ set }) => set.alpha),
    [0.05, 0.2],
  );
  for (const [i, cell] of cells.entries()) close(cell.theory.stationary.w1.value, want[i].theory.stationary.w1.value);
});

test("a table is read from a spreadsheet's text, or from its bytes", async () => {
  const text = "\uFEFFa;b\r\n0,5;1/4\r\n";
  for (const data of [text, Buffer.from(text), Buffer.from(text, "utf16le")]) {
    assert.deepEqual((await monro.readTable(data)).rows, [[0.5, 0.25]]);
  }
});

/** Runs a script, which has `open`, `sweep` and `text`, in a process of its own, and returns what it prints. */
function inProcess(script, ...flags) {
  const input = `
    import { open, sweep } from ${JSON.stringify(new URL("../../dist/monro.js", import.meta.url))};
    const text = ${JSON.stringify(halving)};${script}`;
  return String(execFileSync(process.execPath, ["--input-type=module", ...flags], { input, timeout: 60_000 })).trim();
}

test("an engine that runs out of memory says so, and the next simulation runs", () => {
  const script = `
    const step = async (paths) => (await (await open(text, { paths, workers: 1 })).step()).k.join();
    console.log(await step(3e6).catch(String), await step(10));`;
  const output = inProcess(script, "--wasm-max-mem-pages=800");
  assert.equal(output, "EngineError: Monro's engine stopped: it ran out of memory. 0,1");
});

test("a timeout stops a run even after a garbage collection", () => {
  const script = `
    const sim = await open(text);
    setTimeout(gc, 50);
    const ends = await Promise.allSettled([
      sim.run({ steps: 1e15, signal: AbortSignal.timeout(400) }),
      sim.sweep({ steps: 1e15, over: ["r=0.1"], signal: AbortSignal.timeout(400) }),
    ]);
    console.log(ends.map(({ reason }) => reason.name).join());`;
  assert.equal(inProcess(script, "--expose-gc"), "TimeoutError,TimeoutError");
});

test("a process ends by itself: after close, with a simulation left open, and after aborting endless work", () => {
  const script = `
    const [closed, left] = [await open(text), await open(text)];
    await closed.step();
    closed.close();
    const stop = new AbortController();
    const options = { steps: 1e15, signal: stop.signal, onProgress: () => stop.abort() };
    const ends = await Promise.allSettled([left.run(options), sweep(text, { ...options, over: ["r=0.1,0.2"] })]);
    console.log(ends.map(({ reason }) => reason.name).join());`;
  assert.equal(inProcess(script), "AbortError,AbortError");
});
