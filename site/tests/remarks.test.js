// What the page says when the run on show and its theory part ways, and the audit in monro.js.

import assert from "node:assert/strict";
import { test } from "node:test";
import { screenshot, visit } from "./harness.ts";
import { linkTo, reaches, shows, textOf } from "./lab.js";

const mean = `param c = 0.6
param p = 0
step alpha = c / (k + 1)
noise e ~ normal(0, 1)
noise b ~ bernoulli(p)
state x = 0
x += alpha * (e + 1e7 * b - x)
observe error = (x - limit(x))^2
run paths = 2048, steps = 1000`;

async function show(t, view, set) {
  const page = await visit(t, linkTo({ text: mean, set, options: {}, view }));
  await reaches(page, 1000);
  return page;
}

test("a run that is short of its asymptote says so, and one that misses an exact curve", async (t) => {
  const early = await show(t, "rates", {});
  await shows(early, '[data-figure="error"] .remarks', "asymptote of error");
  assert.doesNotMatch(await textOf(early, ".remarks"), /exact curve/);
  await screenshot(early, "remarks-early");

  const rare = await show(t, "run", { c: 1, p: 1e-14 });
  await shows(
    rare,
    '[data-figure="means"] .remarks .problem',
    "The run contradicts the exact curve of error: at k = 1000",
  );
  await screenshot(rare, "remarks-rare");
});

test("audit gives verdicts, and an abort stops it", async (t) => {
  const page = await visit(t, "");
  const [stopped, result] = await page.evaluate(async (text) => {
    const { audit } = await import("./monro.js");
    const name = await audit(text, { effort: 1000, signal: AbortSignal.timeout(300) }).catch((error) => error.name);
    return [name, await audit(text, { set: { c: 1 }, effort: 0.1, seed: 5n })];
  }, mean);
  assert.equal(stopped, "TimeoutError");
  assert.equal(result.seed, "5");
  const { verdict, predicted } = result.claims.find(({ kind }) => kind === "constant");
  assert.deepEqual([verdict, predicted], ["agrees", 1]);
});
