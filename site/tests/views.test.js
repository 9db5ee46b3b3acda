// The views of runs and rates in the whole page, held to known answers and to the command line.

import assert from "node:assert/strict";
import { test } from "node:test";
import { forced } from "./fixtures/models.js";
import { visit } from "./harness.ts";
import { fill, linkTo, press, reaches, runWhere, shows, valueIn } from "./lab.js";
import { exported, readCsv, rerun } from "./saving.js";

async function show(t, settings, k = 1000) {
  const page = await visit(t, linkTo({ text: forced, set: {}, options: {}, ...settings }));
  await reaches(page, k);
  return page;
}

/** The numbers of a figure on the page, as a function from a series' name to its rows. */
async function numbers(t, page, figure) {
  const rows = readCsv(await exported(t, page, `[data-figure="${figure}"]`, "Numbers as CSV"));
  return Object.assign((series) => rows.filter((row) => row.series === series), { rows });
}

const column = (rows, name) => rows.map((row) => Number(row[name]));

test("the rates view draws exact curves to 1e30, and refits a moved window", async (t) => {
  const page = await show(t, { view: "rates", options: { horizon: 1e30 } });
  await shows(page, ".note", "Exact curves");
  const curves = await numbers(t, page, "error");
  const [exact, asymptote] = ["exact", "asymptote"].map((role) => curves(`error, ${role}`).at(-1));
  assert.equal(Number(exact["step k"]), 1e30);
  assert.ok(Math.abs(exact["mean square error"] / asymptote["mean square error"] - 1) < 1e-4);
  const slopes = await numbers(t, page, "slopes");
  assert.ok(Math.abs(Number(slopes("error, exact").at(-1).slope) + 0.75) < 1e-4);

  await page.focus(".figure-grip-start");
  await page.keyboard.press("ArrowLeft");
  await page.waitForFunction(() => !document.querySelector(".slopes").textContent.includes("k = 100 to"));
  const file = await exported(t, page, '[data-figure="error"]', "Numbers as CSV");
  const { slope } = JSON.parse(rerun(file, readCsv(file)[0].command.split("\n")[0])).observables.error;
  assert.ok(slope.from < 100);
  await shows(page, ".slopes td", slope.value.toFixed(3).replace("-", "−"));
});

test("the phase diagram finds the boundary, sharpens with k, and opens a cell", async (t) => {
  const page = await show(t, { view: "phase", options: { cells: 5 } });
  const worst = async () => {
    const cells = (await numbers(t, page, "phase-error"))("exponent");
    assert.equal(cells.filter(({ value }) => value !== "").length, 25);
    return Math.max(...cells.map(({ a, ρ, value }) => Math.abs(value - Math.min(1, a * (1 + Number(ρ))))));
  };
  await shows(page, ".work-status", "25 cells in");
  assert.ok((await worst()) < 1e-9);
  const boundary = (await numbers(t, page, "phase-error"))("boundary of error");
  assert.ok(boundary.length > 4);
  for (const { a, ρ } of boundary) assert.ok(Math.abs(a * (1 + Number(ρ)) - 1) < 1e-9);

  await press(page, "Exact");
  await shows(page, ".figure-title", "exact at k");
  await shows(page, ".work-status", "25 cells in");
  const early = await worst();
  await fill(page, "At k", "1e30");
  await shows(page, ".figure-title", "1030");
  const late = await worst();
  assert.ok(late < 0.015 && early > 2 * late, `${early} at 1e6, ${late} at 1e30`);

  await press(page, "Simulated");
  await shows(page, ".figure-title", "simulated at k");
  await shows(page, ".work-status", "25 cells in");
  const cell = (await numbers(t, page, "phase-error"))("exponent")[6];
  await page.focus('[data-figure="phase-error"] .figure-surface');
  for (const key of ["Home", "ArrowRight", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await shows(page, ".slopes td", (-cell.value).toFixed(3).replace("-", "−"));
  assert.deepEqual([await valueIn(page, "a"), await valueIn(page, "ρ")], [cell.a, cell.ρ]);
});

test("hidden theory stays out of the figures, and a pinned run is drawn beside the next", async (t) => {
  const page = await show(t, { view: "rates", hidden: true });
  const before = column((await numbers(t, page, "error"))("error, simulated"), "mean");
  await press(page, "Pin");
  await fill(page, "a", "0.9");
  await runWhere(page, ({ source }) => source.parameters.a === 0.9 && source.steps === 1000);
  const curves = await numbers(t, page, "error");
  assert.deepEqual(column(curves("error, pinned: a = 0.6"), "mean"), before);
  const series = new Set(curves.rows.map((row) => row.series.replace(/ −[\d.]+$/, "")));
  assert.deepEqual([...series], ["error, simulated", "error, pinned: a = 0.6", "error: slope", "fit window"]);
});

test("diverged paths are counted in a figure of their own", async (t) => {
  const text = "state x ~ uniform(0, 2)\nx' = x^2\nobserve size = x\nrun paths = 1000, steps = 100";
  const page = await show(t, { text, view: "run" }, 100);
  const counts = column((await numbers(t, page, "diverged"))("diverged"), "paths");
  assert.equal(counts[0], 0);
  assert.ok(Math.abs(counts.at(-1) - 500) < 64, `${counts.at(-1)}`);
  assert.equal((await numbers(t, page, "means"))("size, simulated").at(-1)["mean of size"], "");
});
