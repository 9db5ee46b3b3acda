// The lab's choice between CPU and GPU.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, softwareGPU } from "../../scripts/browser.ts";
import { address, visit } from "./harness.ts";
import { halving, linkTo, press, reaches, runWhere, shows } from "./lab.js";

test("a link that asks for a missing GPU says so, and offers the CPU", async (t) => {
  const page = await visit(t, linkTo({ text: halving, backend: "gpu" }));
  await shows(page, ".fault", "GPU");
  await press(page, "Run on the CPU");
  await reaches(page, 20);
});

test("a long run offers the GPU, and the switch goes back", async (t) => {
  const browser = await launch("chromium", softwareGPU);
  t.after(() => browser.close());
  const page = await browser.newPage();
  const text = halving.replace("x / 2", "x");
  await page.goto(await address(linkTo({ text, steps: 1e14 })));
  await press(page, "Run on the GPU");
  await shows(page, ".run-status", "GPU");
  await press(page, "Pause");
  assert.equal((await runWhere(page, ({ backend }) => backend === "gpu")).observables.value.mean.at(-1), 8);
  await press(page, "Paths, steps, seed and tables");
  await press(page, "CPU");
  await runWhere(page, ({ backend }) => backend === "cpu");
});
