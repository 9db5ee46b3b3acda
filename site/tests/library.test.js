// The built library in real browsers: its numbers, its workers, and what it does when they fail.

import assert from "node:assert/strict";
import { test } from "node:test";
import { cli, estimates } from "./cli.ts";
import { needsFirefox, visit } from "./harness.ts";
import { watchWorkers } from "./watch.js";

const walk = "noise e ~ normal(0, 1)\nstate x = 0\nx' = x + e\nobserve square = x^2";

/** A blank page with the library as `monro`, and its live workers in `workers`. */
async function withLibrary(t, options) {
  const page = await visit(t, "blank.html", options);
  await page.evaluate(watchWorkers);
  await page.evaluate(async (text) => {
    const failure = (call) => call.then(String, ({ name, message }) => `${name}: ${message}`);
    Object.assign(globalThis, { failure, walk: text, monro: await import("./monro.js") });
  }, walk);
  return page;
}

for (const [browser, options] of Object.entries({ chromium: {}, firefox: needsFirefox })) {
  test(`${browser} has the command line's bits`, options, async (t) => {
    const page = await withLibrary(t, { browser });
    for (const name of ["four-state", "markov-bias", "bias-tracker", "tdc"]) {
      const result = await page.evaluate(async (name) => {
        const { text } = (await monro.presets()).find((preset) => preset.name === name);
        return (await monro.open(text, { paths: 2500, seed: 3, workers: 2 })).run({ steps: 200 });
      }, name);
      assert.deepEqual(
        estimates(result),
        estimates(cli("run", name, "--paths", "2500", "--steps", "200", "--seed", "3")),
      );
    }
  });
}

test("simulations share their workers", async (t) => {
  const page = await withLibrary(t);
  const counts = await page.evaluate(async () => {
    const counts = [];
    for (let i = 0; i < 12; i++) {
      await (await monro.open(walk, { paths: 4096, workers: 2 })).step();
      counts.push(workers.size);
    }
    return counts;
  });
  assert.equal(Math.max(...counts), 3);
});

test("after a worker's crash, or a panic in Go, a simulation goes on with the same numbers", async (t) => {
  const page = await withLibrary(t);
  const [straight, ...recovered] = await page.evaluate(async () => {
    const faults = [
      () => {},
      (_, worker) => void setTimeout(() => worker.dispatchEvent(new ErrorEvent("error", { message: "crashed" }))),
      (message) => ({ ...message, blobs: null }),
    ];
    const results = [];
    for (const fault of faults) {
      const sim = await monro.open(walk, { paths: 4096, workers: 2 });
      await sim.step(50);
      globalThis.tamper = (...args) => {
        globalThis.tamper = undefined;
        return fault(...args);
      };
      results.push(await sim.step(5000));
    }
    return results;
  });
  assert.equal(straight.k.at(-1), 5050);
  for (const result of recovered) assert.deepEqual(estimates(result), estimates(straight));
});

test("a panic that recurs ends in a message, and the next call works", async (t) => {
  const page = await withLibrary(t);
  const [message, k] = await page.evaluate(async () => {
    const sim = await monro.open(walk, { paths: 64 });
    await sim.step(2);
    globalThis.tamper = (message) => ({ ...message, blobs: null });
    const message = await failure(sim.step(3));
    globalThis.tamper = undefined;
    return [message, (await sim.step(1)).k];
  });
  assert.match(message, /^EngineError: internal error in \S+: .*a fault in Monro/);
  assert.deepEqual(k, [0, 1, 2, 3]);
});

test("an engine that is missing or cut short is reported, and loads on the next try", async (t) => {
  const page = await withLibrary(t);
  const [missing, short, names] = await page.evaluate(async () => {
    const { fetch } = globalThis;
    const serve = (engine) => {
      globalThis.fetch = (url) => (String(url).endsWith(".bin") ? engine(url) : fetch(url));
    };
    serve(async () => new Response("", { status: 404 }));
    const missing = await failure(monro.check(walk));
    serve(async (url) => new Response((await (await fetch(url)).blob()).slice(0, 1e5)));
    const short = await failure(monro.check(walk));
    serve(fetch);
    return [missing, short, (await monro.check(walk)).states.map(({ name }) => name)];
  });
  assert.match(missing, /^EngineError: .*could not be loaded \(the server answered 404\)\. Its file is missing/);
  assert.match(short, /^EngineError: .*could not be loaded/);
  assert.deepEqual(names, ["x"]);
});

test("a page that forbids workers is told so", async (t) => {
  const page = await withLibrary(t, { expectErrors: /Content Security Policy/ });
  const message = await page.evaluate(() => {
    const policy = { httpEquiv: "Content-Security-Policy", content: "worker-src 'none'" };
    document.head.append(Object.assign(document.createElement("meta"), policy));
    return failure(monro.check(walk));
  });
  assert.match(message, /^EngineError: .*does not allow workers/);
});

test("a browser without SIMD is told what it needs", async (t) => {
  const page = await withLibrary(t);
  const message = await page.evaluate(() => {
    WebAssembly.validate = () => false;
    return failure(monro.open(walk));
  });
  assert.match(message, /^EngineError: Monro needs WebAssembly with SIMD/);
});

test("a run needs no timer and no frame, which a hidden tab withholds", async (t) => {
  const page = await withLibrary(t);
  await (await page.browserContext().newPage()).bringToFront();
  const k = await page.evaluate(async () => {
    globalThis.setTimeout = globalThis.setInterval = globalThis.requestAnimationFrame = () => 0;
    const sim = await monro.open(walk, { paths: 4096 });
    return (await sim.run({ steps: 2e4, onProgress() {} })).k.at(-1);
  });
  assert.equal(k, 2e4);
});

test("stale theory loses its worker, and what was queued behind it never starts", async (t) => {
  const page = await withLibrary(t);
  const outcome = await page.evaluate(async () => {
    const stuck = [];
    const { promise: full, resolve } = Promise.withResolvers();
    // A worker whose answers are dropped stands for a call that never returns.
    globalThis.tamper = (message, worker) => {
      if (message.verb !== "theory") return message;
      worker.onmessage = null;
      if (stuck.push(worker) === 3) resolve();
      return message;
    };
    const stop = new AbortController();
    const stale = Array.from({ length: 10 }, () => failure(monro.theory(walk, { signal: stop.signal })));
    await full;
    const { states } = await monro.check(walk);
    stop.abort();
    const ends = new Set((await Promise.all(stale)).map((message) => message.split(":")[0]));
    globalThis.tamper = undefined;
    await Promise.all([monro.theory(walk), monro.theory(walk), monro.theory(walk)]);
    return {
      ends: [...ends],
      checked: states.length,
      started: stuck.length,
      alive: stuck.filter((w) => workers.has(w)).length,
    };
  });
  assert.deepEqual(outcome, { ends: ["AbortError"], checked: 1, started: 3, alive: 0 });
});
