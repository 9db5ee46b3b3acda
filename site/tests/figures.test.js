// Figures in a browser: pointer, touch and keyboard, and exported files as other programs read them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { bundleText } from "../../scripts/build/bundle.ts";
import { sourceOf } from "../export/provenance.ts";
import { hostile, provenance } from "./fixtures/figures.ts";
import { needsFirefox, pages, root, visit } from "./harness.ts";
import { exported, readCsv, run } from "./saving.js";

const script = await bundleText(join(root, "site/tests/fixtures/figures-page.tsx"));
const style = await bundleText(join(root, "site/figure/figure.css"));
pages["figures.html"] = `<!doctype html><meta charset="utf-8"><title>Figures</title><link rel="icon" href="data:,">
  <style>${style} .figures { width: 640px } svg { width: 1em }</style>
  <body><script type="module">import(URL.createObjectURL(new Blob([decodeURIComponent("${encodeURIComponent(script)}")],
  { type: "text/javascript" })))</script>`;

async function show(t, options) {
  const page = await visit(t, "figures.html", options);
  await page.waitForSelector("#empty .figure-surface");
  return page;
}

async function centre(page, selector) {
  const element = await page.$(selector);
  await element.scrollIntoView();
  const { x, y, width, height } = await element.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** The values in a figure's readout, once the page has been drawn again. */
async function readout(page, id) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  return page.$$eval(`#${id} .figure-readout b`, (cells) => cells.map((cell) => cell.textContent));
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

test("a figure is read, zoomed and rescaled by pointer and by keyboard", async (t) => {
  const page = await show(t);
  assert.equal(await page.$eval("#decay .figure-title", (title) => title.textContent), hostile);

  const [x, y] = await centre(page, "#stems .figure-surface");
  await page.mouse.move(x - 60, y);
  assert.deepEqual(await readout(page, "stems"), ["1", "−0.75"]);
  await page.focus("#stems .figure-surface");
  await press(page, "Home", "ArrowRight", "ArrowRight");
  assert.deepEqual(await readout(page, "stems"), ["2", "0"]);

  await drag(page, [x - 120, y], [x + 20, y]);
  await press(page, "End");
  assert.deepEqual(await readout(page, "stems"), ["1", "−0.75"], "only one stem is left in view");
  await press(page, "0", "End");
  assert.deepEqual(await readout(page, "stems"), ["3", "0.2"]);

  await page.locator("#stems ::-p-text(log x)").click();
  await page.focus("#stems .figure-surface");
  await press(page, "Home");
  assert.deepEqual(await readout(page, "stems"), ["1", "−0.75"], "lag 0 has no place on a log axis");
});

test("a window is dragged and a cell is picked", async (t) => {
  const page = await show(t);
  const ends = () =>
    page.$$eval("#decay [role=slider]", (grips) => [0, 2].map((i) => Math.log10(grips[i].ariaValueNow)));
  const [start, end] = [await centre(page, ".figure-grip-start"), await centre(page, ".figure-grip-end")];
  await drag(page, start, [(start[0] + end[0]) / 2, start[1]]);
  const [from, to] = await ends();
  assert.ok(Math.abs(from - 15) < 0.1 && to === 20, `${from} to ${to}`);
  await page.focus(".figure-grip-whole");
  await press(page, "ArrowRight");
  const moved = await ends();
  assert.ok(moved[0] > from && Math.abs(moved[1] - moved[0] - (to - from)) < 1e-6);

  await page.focus("#phase .figure-surface");
  await press(page, "Home", "ArrowRight", "ArrowUp", "ArrowUp", "Enter");
  assert.equal(await page.$eval("#picked", (output) => output.value), "1,2");
  await page.mouse.click(...(await centre(page, "#phase .figure-surface")));
  assert.match(await page.$eval("#picked", (output) => output.value), /^(9|10),(9|10)$/);
});

test("a dense touch screen gets a sharp canvas, readouts and pinching", async (t) => {
  const screen = { width: 800, height: 900, deviceScaleFactor: 3, hasTouch: true };
  const page = await show(t, { prepare: (page) => page.setViewport(screen) });
  assert.equal(await page.$eval("#stems canvas", (canvas) => canvas.width), 3 * 640);

  const [x, y] = await centre(page, "#stems .figure-surface");
  await page.touchscreen.tap(x - 60, y);
  assert.deepEqual(await readout(page, "stems"), ["1", "−0.75"]);
  const fingers = [await page.touchscreen.touchStart(x - 20, y), await page.touchscreen.touchStart(x + 20, y)];
  await fingers[1].move(x + 120, y);
  await page.waitForSelector("#stems ::-p-text(Fit)");
});

/** The share of pixels in which two pictures of the same size differ clearly. */
function difference(one, other) {
  const [a, b] = [one, other].map((ppm) => ppm.subarray(ppm.indexOf("255\n") + 4));
  assert.equal(a.length, b.length);
  return a.filter((value, i) => Math.abs(value - b[i]) > 100).length / a.length;
}

const source = sourceOf(provenance);
const { command } = source;

const readXml = `import json, sys, xml.etree.ElementTree as tree
found = lambda tag: ["".join(node.itertext()) for node in tree.parse(sys.argv[1]).iter("{http://www.w3.org/2000/svg}" + tag)]
print(json.dumps([found("text"), json.loads(found("metadata")[0])]))`;

const readPng = `import json, struct, sys, zlib
data, at, chunks = open(sys.argv[1], "rb").read(), 8, {}
while at < len(data):
    size, = struct.unpack(">I", data[at:at + 4])
    body = data[at + 4:at + 8 + size]
    assert struct.pack(">I", zlib.crc32(body)) == data[at + 8 + size:at + 12 + size]
    chunks[body[:4]], at = body[4:], at + 12 + size
print(json.dumps([struct.unpack(">I", chunks[name][:4])[0] for name in (b"IHDR", b"pHYs")] + [json.loads(chunks[b"iTXt"].split(b"\\0")[-1])]))`;

for (const [browser, options] of Object.entries({ chromium: {}, firefox: needsFirefox })) {
  test(`exports hold the figure, its text and its source, in ${browser}`, options, async (t) => {
    const page = await show(t, { browser });
    const save = (item, id = "decay") => exported(t, page, `#${id}`, item);

    const svg = await save("SVG");
    const [texts, metadata] = JSON.parse(run("python3", "-c", readXml, svg));
    assert.deepEqual(metadata, source);
    for (const text of [hostile, "10−30", "step k", "W1 = 1.234×10−7"]) assert.ok(texts.includes(text), text);

    const pdf = await save("PDF");
    const words = run("pdftotext", "-raw", pdf, "-");
    for (const text of [hostile, "step k", "α = −2", `seed ${provenance.seed}`]) assert.ok(words.includes(text), text);
    assert.deepEqual(JSON.parse(run("pdfinfo", pdf).match(/^Subject: +(.*)$/m)[1]), source);
    assert.match(run("pdffonts", pdf), /DejaVuSansCondensed +CID TrueType +Identity-H +yes/);

    assert.deepEqual(JSON.parse(run("python3", "-c", readPng, await save("PNG"))), [4000, 23622, source]);

    const rows = readCsv(await save("Numbers as CSV"));
    const curve = rows.filter(({ series }) => series === `'${hostile}`);
    assert.equal(curve.length, 121);
    for (const row of curve) assert.equal(Number(row["E θ_1^2 / √α"]), 1 / Number(row["step k"]));
    assert.deepEqual([rows[0].command, curve[5].seed, curve[5].α], [command, provenance.seed, "-2"]);

    const json = JSON.parse(await readFile(await save("Numbers as JSON"), "utf8"));
    assert.deepEqual([json.title, json.rows.length, json.source], [hostile, rows.length, source]);

    // Two other renderers, given the two vector formats, must draw the same picture.
    for (const id of ["density", "phase"]) {
      const [vector, printed] = [await save("SVG", id), await save("PDF", id)];
      run("rsvg-convert", "-f", "pdf", "-o", `${vector}.pdf`, vector);
      const [a, b] = [`${vector}.pdf`, printed].map((file) => execFileSync("pdftoppm", ["-r", "48", file]));
      assert.ok(difference(a, b) < 0.01, `${id} differs in ${difference(a, b)} of its pixels`);
      assert.ok(difference(a, Buffer.from(a).fill(255, a.indexOf("255\n") + 4)) > 0.02, `${id} is blank`);
    }
  });
}
