// The lab: running, editing, sliders, pinning, theory and tables.

import assert from "node:assert/strict";
import { test } from "node:test";
import { cli } from "./cli.ts";
import { visit } from "./harness.ts";
import * as lab from "./lab.js";

const { append, editorText, fill, halving, linkTo, press, reaches, runWhere, shows, stepNow, textOf, valueIn } = lab;

const qLearning = cli("presets").find(({ name }) => name === "q-learning").text;
const startsAt = (value) => (run) => run.observables.value?.mean[0] === value;
const editing = (text) => linkTo({ text, options: { edit: true } });

for (const [browser, options] of lab.browsers) {
  test(`${browser}: a model runs, steps, resets, and follows its slider and its text`, options, async (t) => {
    const page = await visit(t, linkTo({ text: halving }), { browser });
    await reaches(page, 20);
    await page.waitForSelector(".formulas .katex");
    assert.equal(await textOf(page, "h1"), "Halving");

    await press(page, "Reset");
    await reaches(page, 0);
    for (const _ of [1, 2, 3]) await press(page, "Step");
    await reaches(page, 3);
    assert.deepEqual((await lab.shownRun(page)).observables.value.mean, [8, 4, 2, 1]);
    await press(page, "Run");
    await reaches(page, 20);
    await press(page, "Run on");
    await reaches(page, 200);

    await page.focus('[aria-label="start, slider"]');
    await page.keyboard.press("ArrowRight");
    await runWhere(page, startsAt(8.1));
    await fill(page, "start", "100/4");
    await runWhere(page, startsAt(25));
    await fill(page, "start", "lots");
    await shows(page, ".field-problem", "Type a number");
    await press(page, "Restore");
    await runWhere(page, startsAt(8));

    await press(page, "Edit");
    await append(page, "observe twice = 2 * x");
    await runWhere(page, (run) => run.observables.twice?.mean[0] === 16);
  });
}

test("Pause holds an endless run, Step adds one to the k on show, and Run goes on from there", async (t) => {
  const page = await visit(t, linkTo({ text: halving, paths: 256, steps: 1e15 }));
  await page.waitForFunction(() => document.querySelector(".run-status")?.dataset.k > 1e4);
  await press(page, "Pause");
  await shows(page, ".play", "Run");
  const k = await stepNow(page);
  await press(page, "Step");
  await page.waitForSelector(`.run-status:not([data-k="${k}"])`);
  assert.equal(await stepNow(page), k + 1);
  await press(page, "Run");
  await page.waitForFunction((k) => document.querySelector(".run-status").dataset.k > k + 1, {}, k);
});

test("a quick worker waits for a slow one, so that Pause has little to catch up", async (t) => {
  const page = await visit(t, "blank.html");
  const counts = await page.evaluate(async (text) => {
    const { open } = await import("./monro.js");
    const simulation = await open(text, { paths: 256, steps: 1e15, workers: 2 });
    const { postMessage } = Worker.prototype;
    const slices = new Map();
    const held = [];
    // The second worker's slices are held up after its fifth.
    Worker.prototype.postMessage = function (message) {
      if (message.verb === "advance") slices.set(this, (slices.get(this) ?? 0) + 1);
      if (this === [...slices.keys()][1] && slices.get(this) > 5) held.push(() => postMessage.call(this, message));
      else postMessage.call(this, message);
    };
    const until = async (test) => {
      while (!test()) await new Promise((resolve) => setTimeout(resolve, 300));
    };
    const stop = new AbortController();
    const running = simulation.run({ signal: stop.signal, onProgress() {} }).catch(() => {});
    const quick = () => [...slices.values()][0];
    const counts = [];
    await until(() => held.length > 0);
    await until(() => counts.unshift(quick()) > 3 && (counts[0] === counts[3] || counts[0] > 1000));
    Worker.prototype.postMessage = postMessage;
    stop.abort();
    for (const send of held) send();
    await running;
    return [counts[0], (await simulation.step(0)).counts.at(-1)];
  }, halving);
  assert.ok(counts[0] <= 1000, "the quick worker went on alone");
  assert.equal(counts[1], 256);
});

test("a paused run of too many paths to keep gives their true count, and steps from the k on show", async (t) => {
  const text = "state x = ones(40)\nx' = x / 2\nobserve value = x[1]\nrun paths = 1e6, steps = 1e9";
  const page = await visit(t, linkTo({ text, view: "run" }));
  await page.waitForFunction(() => document.querySelector(".run-status")?.dataset.k > 0);
  await press(page, "Pause");
  await shows(page, ".play", "Run");
  const { counts, k } = await lab.shownRun(page);
  assert.ok(counts.at(-1) < 1e6);
  await shows(page, ".run-status", `${counts.at(-1).toLocaleString("en-US")} of 1,000,000 paths`);
  await press(page, "Step");
  await reaches(page, k.at(-1) + 1);
  await press(page, "Pause");
  await shows(page, ".play", "Run");
  assert.ok((await stepNow(page)) <= k.at(-1) + 1);
});

test("Pause stops a view's own sampling too, and Step turns to the run", async (t) => {
  const text =
    "step alpha = 1e-9\nnoise e ~ normal(0, 1)\nstate x = 0\nx += alpha * (e - x)\nrun paths = 64, steps = 5";
  const page = await visit(t, linkTo({ text, view: "law" }));
  await reaches(page, 5);
  await shows(page, ".work-status", "…");
  await press(page, "Pause");
  await shows(page, ".work-status", "Paused");
  await press(page, "Run");
  await shows(page, ".play", "Pause");
  await press(page, "Step");
  await reaches(page, 6);
  await shows(page, '[aria-selected="true"]', "Ensemble");
});

test("a bad model shows its span, and keeps the text and the last good plot", async (t) => {
  const page = await visit(t, editing(halving));
  await reaches(page, 20);
  await append(page, 'about "𝛼"\nobserve θ = strat + 1');
  await shows(page, ".fault", "strat");
  await shows(page, ".cm-lintRange-error", "strat");
  assert.equal(await textOf(page, ".cm-lintRange-error"), "strat");
  assert.match(await textOf(page, ".fault"), /Line 8, column 13.*start/);
  assert.match(await editorText(page), /strat \+ 1$/);
  assert.equal(await stepNow(page), 20);
  assert.ok(await page.$(".figure canvas"));

  await press(page, "Reset");
  await reaches(page, 0);
  await press(page, "Line 8, column 13");
  await page.waitForFunction(() => String(getSelection()) === "strat");
  await page.keyboard.type("start");
  await runWhere(page, (run) => run.observables.θ?.mean[0] === 9);
  await page.waitForSelector(".fault, .cm-lintRange-error", { hidden: true });
});

test("a model that has never run opens in the editor, at its error", async (t) => {
  const page = await visit(t, linkTo({ text: "state x = 0\r\nx' = 2x\r\n" }));
  await page.waitForSelector(".cm-line:nth-child(2) .cm-lintRange-error");
  await shows(page, ".stage", "once the model runs");
});

test("a link whose table spoils its model can be mended", async (t) => {
  const text = "param P = [0.5, 0.5; 0.5, 0.5]\nchain z = P\nstate x = 0\nx' = z\nrun paths = 1, steps = 2";
  const page = await visit(
    t,
    linkTo({
      text,
      set: {
        P: [
          [9, 9],
          [9, 9],
        ],
      },
    }),
  );
  await shows(page, ".fault", "18");
  await press(page, "Unload the table in P");
  await reaches(page, 2);
});

test("a value edited in the text wins over its slider, and other edits leave the slider alone", async (t) => {
  const text = "state x = 0\nx' = x\nrun paths = 1, steps = 1\nparam p = 1";
  const page = await visit(t, linkTo({ text, set: { p: 5 }, options: { edit: true } }));
  await reaches(page, 1);
  await append(page, "2");
  await runWhere(page, ({ source }) => source.parameters.p === 12);
  await fill(page, "p", 7);
  await append(page, "\nobserve value = p + x");
  await runWhere(page, startsAt(7));
  assert.equal(await valueIn(page, "p"), "7");
});

test("highlighting, completion and the reference know the language", async (t) => {
  const page = await visit(t, editing(halving));
  await shows(page, ".code-keyword", "observe");
  await append(page, "observe soft = softp");
  await shows(page, ".cm-completionMatchedText", "softp");
  await page.locator(".cm-tooltip-autocomplete li").click();
  await page.keyboard.type("(sta");
  await shows(page, ".cm-tooltip-autocomplete", "start");
  await shows(page, ".code-builtin", "softplus");

  await press(page, "Reference");
  await page.type("dialog input", "rademacher");
  await page.waitForFunction(() => document.querySelectorAll(".reference dt").length === 1);
  await page.keyboard.press("Escape");
  await page.waitForSelector("dialog", { hidden: true });
});

test("a pinned run stays, and says how it differs", async (t) => {
  const page = await visit(t, linkTo({ text: halving }));
  await reaches(page, 20);
  await press(page, "Pin");
  await fill(page, "start", 2);
  await shows(page, ".pinned", "start = 8same seed");
  await press(page, "Unpin");
  await page.waitForSelector(".pinned", { hidden: true });
});

test("theory gives limits and assumptions, and can wait to be revealed", async (t) => {
  const text = `step alpha = 0.1\nnoise e ~ normal(0, 3)\nstate x = 0\nx += alpha * (7 - 2 * x + e)\nrun paths = 16, steps = 10`;
  const page = await visit(t, linkTo({ text, view: "theory", hidden: true }));
  await shows(page, ".stage", "hidden");
  assert.doesNotMatch(await textOf(page, "main"), /3\.5|2\.25/);
  await press(page, "Reveal");
  await shows(page, ".stage .facts", "3.5"); // the root, 7 / 2
  await shows(page, ".stage .facts", "2.25"); // the limit's variance, 3² / (2 · 2)
  await shows(page, ".assumptions .status", "holds");
  await press(page, "Hide");
  await shows(page, ".stage", "hidden");
  assert.doesNotMatch(await textOf(page, "main"), /3\.5|2\.25/);
});

test("theory shows what a prediction needs, with its cure, and folds the papers' conditions", async (t) => {
  const page = await visit(t, linkTo({ text: qLearning, view: "theory" }));
  await shows(page, ".stage .facts", "sharp");
  assert.equal(await page.$(".status.fails"), null);

  const unstable =
    "step alpha = 2.5\nnoise e ~ normal(0, 1)\nstate x = 0\nx += alpha * (e - x)\nrun paths = 16, steps = 10";
  const other = await visit(t, linkTo({ text: unstable, view: "theory" }));
  await shows(other, ".needed li:has(.status.fails) .cure", "lower the step size");
  assert.equal(await other.$eval(".theorems li", (item) => item.checkVisibility()), false);
});

test("a run says why its standard errors are withheld", async (t) => {
  const text =
    "step alpha = 1 / (k + 1)^0.5\nnoise h ~ normal(0, 1)\nstate x = 1\nx -= alpha * h * h * x\nrun steps = 100";
  const page = await visit(t, linkTo({ text, view: "rates", options: { fit: [20, 100] } }));
  await shows(page, ".stage", "A few paths carry the mean");
  await shows(page, ".slopes", "no interval");
});

test("the slope table keeps a name whole, and breaks a long one to fit a phone", async (t) => {
  const text = `step alpha = 1 / (k + 1)\nnoise e ~ normal(0, 1)\nstate x = 1\nx += alpha * (e - x)\nrun steps = 1000
observe averaged = x^2\nobserve ${"long".repeat(15)} = x^4`;
  const page = await visit(t, linkTo({ text, view: "rates" }), { width: 390 });
  await shows(page, ".slopes tbody", " to ");
  const lines = await page.$eval(".slopes tbody th", (cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return new Set([...range.getClientRects()].map(({ bottom }) => Math.round(bottom))).size;
  });
  assert.equal(lines, 1);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), true);
});

test("a table is pasted, dropped or chosen, and the page says what it skipped", async (t) => {
  const text = "param P = [1, 0; 0, 1]\nstate x = P[1, 2]\nx' = x\nobserve value = x\nrun paths = 1, steps = 1\n";
  const page = await visit(t, linkTo({ text }));
  await press(page, "Replace P with a table");
  await page.type("dialog textarea", "1, 2\n3");
  await shows(page, "dialog .fault", "2");
  assert.ok(await page.$('dialog [type="submit"]:disabled'));
  await page.keyboard.type(", 4");
  await shows(page, ".table-preview", "2 rows and 2 columns");
  await press(page, "Use the table");
  await runWhere(page, startsAt(2));

  const spreadsheet = Buffer.from("\ufeff;sun;rain\r\nsun;0,75;0,25\r\nrain;1/2;1/2\r\n", "utf16le");
  await lab.drop(page, ".lab", "weather.csv", spreadsheet);
  await shows(page, ".table-preview ul", "Skipped column 1");
  await press(page, "Use the table");
  const { source } = await runWhere(page, startsAt(0.25));
  assert.deepEqual(source.parameters.P.rows.flat(), [0.75, 0.25, 0.5, 0.5]);

  await press(page, "Unload the table in P");
  await runWhere(page, startsAt(0));

  await lab.drop(page, ".lab", "book.xlsx", [80, 75, 3, 4, 0, 0]);
  await shows(page, "dialog .fault", "save the table as CSV");
  await (await page.$('dialog [type="file"]')).uploadFile(new URL("fixtures/column.csv", import.meta.url).pathname);
  await shows(page, ".table-preview", "3 rows and 1 column");
  await page.select('dialog [name="target"]', "");
  await press(page, "Use the table");
  await shows(page, ".cm-line", "param data = [1.5, -2, 300]");
});

test("a run that gave way to an edit goes on if the edit is bad", async (t) => {
  const page = await visit(t, linkTo({ text: halving, steps: 1e15, options: { edit: true } }));
  await page.waitForSelector(".run-status[data-k]");
  await append(page, "?");
  await shows(page, ".fault", "last good run");
  const k = await stepNow(page);
  await page.waitForFunction((k) => document.querySelector(".run-status").dataset.k > k, {}, k);
  await page.waitForSelector(".summary .panel:not(.stale)");
});
