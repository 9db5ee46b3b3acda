import assert from "node:assert/strict";
import { test } from "node:test";
import { provenance } from "../tests/fixtures/figures.ts";
import { csv } from "./csv.ts";
import { sourceOf } from "./provenance.ts";

const plainSource = { ...sourceOf({ ...provenance, parameters: { seed: 3 }, seed: "1" }), command: "monro" };
const lines = async (table, source = plainSource) =>
  (await new Blob(await csv(table, source)).text()).split("\r\n").slice(0, -1);

test("text that a spreadsheet would run stays text, and numbers stay numbers", async () => {
  const row = ["=1+1", " @x", "-a", 'say "1,2"', -0.1, 1e-300, null, Number.NaN];
  const [, first] = await lines({ columns: row.map(String), rows: [row] });
  assert.equal(first, `'=1+1,' @x,'-a,"say ""1,2""",-0.1,1e-300,,,1,cpu,3,${plainSource.command}`);
});

test("a long table is whole, with distinct column names and one command", async () => {
  const rows = Array.from({ length: 50_000 }, (_, i) => [i]);
  const [header, first, ...rest] = await lines({ columns: ["seed"], rows });
  assert.equal(header, "seed,seed′,backend,seed′′,command");
  assert.equal(first, `0,1,cpu,3,${plainSource.command}`);
  assert.equal(
    rest.join(),
    rows
      .slice(1)
      .map(([i]) => `${i},1,cpu,3,`)
      .join(),
  );
});

test("a row of the pinned run has that run's settings, and every row of a partial table says so", async () => {
  const pinned = { ...plainSource, seed: "2", parameters: { seed: 4, b: 5 } };
  const table = { columns: ["y"], rows: [[0], [1]], pinned: [true, false] };
  assert.deepEqual(await lines(table, { ...plainSource, pinned, partial: "half done" }), [
    "y,seed,backend,seed′,b,partial,command",
    "0,2,cpu,4,5,half done,monro",
    "1,1,cpu,3,,half done,",
  ]);
});
