// Models as deep as the language allows, on the small stack that some browsers give a worker.

import assert from "node:assert/strict";
import { test } from "node:test";
import threads from "node:worker_threads";

// Node keeps 192 KB of a worker's stack for itself, so this leaves the engine 320 KB.
threads.Worker = class extends threads.Worker {
  constructor(script, options) {
    super(script, { ...options, resourceLimits: { stackSizeMb: 0.5 } });
  }
};
const { check, open, theory } = await import("../../dist/monro.js");

const times = (count, make, glue = "") => Array.from({ length: count }, (_, i) => make(i + 1)).join(glue);
const nested = (count, before, inner, after) => before.repeat(count) + inner + after.repeat(count);
const lets = (count, formula) => `let t0 = x\n${times(count, (i) => `let t${i} = ${formula(`t${i - 1}`, i)}\n`)}`;

/** Each gives some definitions, and a term of the drift that reads x. */
const shapes = {
  "a typed sum": ["", times(990, (i) => `x / ${i + 1000}`, " + ")],
  "a typed sum of nonlinear terms": ["", times(300, (i) => `sin(x / ${i + 1000})`, " - ")],
  "a typed product": ["", `x * ${times(300, (i) => `(1 + x / ${i + 1e5})`, " * ")}`],
  brackets: ["", nested(240, "(", "x", ")")],
  calls: ["", nested(240, "sin(", "x", ")")],
  signs: ["", nested(240, "- ", "x", "")],
  powers: ["", `x * ${nested(240, "1.01 ^ ", "0.5", "")}`],
  choices: ["", nested(240, "if(x > 9, 9, ", "x", ")")],
  indices: ["let v = [1, 2]", `x * ${nested(240, "v[", "1 + (e > 0)", "]")}`],
  "Horner's rule": ["", nested(80, "x * (0.5 + ", "x", ")")],
  "a chain of definitions": [lets(2000, (last, i) => `${last} + x / ${i + 1e5}`), "t2000"],
  "a chain of nonlinear definitions": [lets(300, (last) => `sin(${last})`), "t300"],
  "a chain of definitions that are computed from an index": [
    `let v = [1, 2]\n${lets(290, (last) => `min(${last} + 1, 2)`).replace("t0 = x", "t0 = e > 0")}`,
    "x * v[t290]",
  ],
  "a chain of functions": [`let f0(u) = u\n${times(60, (i) => `let f${i}(u) = sin(f${i - 1}(u))\n`)}`, "f60(x)"],
  "a sum in a function": [`let f(u) = ${times(990, (i) => `u / ${i + 1000}`, " + ")}`, "f(x)"],
  "a sum of powers in a gradient": [
    `let f(u) = ${times(400, (i) => `(u - ${i / 1000})^2 / 999`, " + ")}`,
    "grad(f, x)",
  ],
  "a row of states that each read the next": [
    "state w = zeros(60)\nw += a * ([if(i < 60, w[min(i + 1, 60)], e) for i in 1..60] - 2 * w)",
    "w[1]",
  ],
  "a long sum by formula": ["", "sum(x / i for i in 1..5000) / 20"],
};

for (const [name, [definitions, term]] of Object.entries(shapes)) {
  test(`${name} is checked, run and analysed`, async () => {
    for (const step of ["0.01", "0.01 / (k + 1)^0.7"]) {
      const text = `step a = ${step}\nnoise e ~ normal(0, 1)\nstate x = 0.5\n${definitions}
x += a * (e - 3 * x - (${term}))\nobserve y = x^2`;
      assert.ok((await check(text)).latex.length > 4);
      const simulation = await open(text, { paths: 2, workers: 1 });
      assert.ok((await simulation.step(2)).observables.y.mean[2] > 0);
      simulation.close();
      assert.ok((await theory(text, { at: [10] })).assumptions.length > 0);
    }
  });
}

test("a fault at the bottom of a deep expression is found", async () => {
  const sum = (first) => `${first} + ${times(990, (i) => `x / ${i}`, " + ")}`;
  await assert.rejects(check(`state x = 0\nx' = ${sum("typo")}`), /typo/);
  await assert.rejects(
    check(`noise e ~ normal(0, 1)\nstate x = 0\nx' = x\nobserve y = ${sum("e")}`),
    /an observable is/,
  );
  await assert.rejects(check(`state x = 0\nx' = ${nested(9999, "(", "x", ")")}`), /limit of 250 levels/);
});
