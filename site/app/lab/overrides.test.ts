import assert from "node:assert/strict";
import { test } from "node:test";
import { declarations, parametersAmong } from "../../editor/declarations.ts";
import { Overrides, requireTables, withoutStrays } from "./overrides.ts";

/** The inputs after each text has replaced the one before. */
function after(first, ...texts) {
  const overrides = new Overrides();
  return texts.reduce((inputs, text) => ({ ...overrides.afterEdit(inputs, text), text }), { set: {}, ...first });
}

const [A, B] = [[[1, 2]], { rows: [[3, 1]], columns: [{ name: "age" }, { levels: ["a"] }] }];

test("declarations are read across lines, and from a text that is half typed", () => {
  const text = `title "param no = 1 # no"
param P = [1, 0; # first
  0, 1] in [0, 1] log
step alpha = 1e-3 in [1e-4, 1]
step beta = alpha /
  (k + 1
let f(u) = [u for i in [1, 2]]
noise e[3] ~ normal(0, 1)
x' = 2
run paths = max(1, 2), steps = 5`;
  const all = declarations(text);
  assert.deepEqual(
    all.map((found) => [found.name, found.value, parametersAmong(all).includes(found)]),
    [
      ["P", "=[1,0;0,1]", true],
      ["alpha", "=1e-3", true],
      ["beta", "=alpha/(k+1", false],
      ["f", "(u)=[uforiin[1,2]]", false],
      ["e", "[3]~normal(0,1)", false],
      ["paths", "=max(1,2)", false],
      ["steps", "=5", false],
    ],
  );
});

test("a number gives way to an edit of its value, and to nothing else", () => {
  const first = { text: "param c = 0.6\nstep a = 0.1", set: { c: 2, a: 3 } };
  assert.deepEqual(after(first, "param c = 0.7\nstep a = 0.1").set, { a: 3 });
  assert.deepEqual(after(first, "param c = 0.6\nstep a = 0.1 / k").set, { c: 2 });
  assert.deepEqual(after(first, "let c = 0.6\nstep a = 0.1", first.text).set, { a: 3 });
  const ranged = ["param c = 0.6 i", "param c = 0.6 in [0,", "param c=0.6 in [0, 5] # mine"];
  assert.deepEqual(after(first, ...ranged.map((line) => `step a = 0.1\n${line}`)).set, first.set);
});

test("the run's settings give way one by one", () => {
  const first = { text: "run paths = 4, steps = 20", paths: 1, steps: 2, seed: "3" };
  const { paths, steps, seed } = after(first, "run paths = 4, steps = 200");
  assert.deepEqual([paths, steps, seed], [1, undefined, "3"]);
  assert.equal(after(first, `${first.text}, seed = 5`).seed, undefined);
});

test("a table goes with its line, and comes back with it", () => {
  const first = { text: "param data = table()\nstate x = data[1, 1]", set: { data: B } };
  assert.deepEqual(after(first, "state x = data[1, 1]").set, {});
  assert.deepEqual(after(first, "", "param data = [1, 2, 3]").set, {});
  assert.equal(after(first, "", "param data = [1, 2, 3]", first.text).set.data, B);
});

test("a table follows its name, letter by letter, even through another table's name", () => {
  const named = (name) => `param data = table()\nparam ${name} = table()\nstate x = data2[1, 1]`;
  const first = { text: named("data2"), set: { data: A, data2: B } };
  const names = ["data", "dat", "", "my", "my d", "my_d"];
  assert.deepEqual(after(first, ...names.map(named)).set, { data: A, my_d: B });
  assert.deepEqual(after(first, first.text.replaceAll("data2", "X")).set, { data: A, X: B });
});

test("a table does not pass to another model that is pasted over its own", () => {
  const first = { text: "param P = [0, 0]\nstate x = P[1]", set: { P: [5, 6] } };
  assert.deepEqual(after(first, "param b = [0, 0]\nstate y = sum(b)").set, {});
});

test("a placeholder without its table is refused, at its name", () => {
  for (const value of ["table()", "zeros(300, 3)  # replaced by a table", "zeros(3) / 2 # replaced by a table"]) {
    const text = `title "T"\nparam data = ${value}`;
    assert.throws(() => requireTables({ text, set: {} }), { span: { start: 16, end: 20, line: 2, column: 7 } });
    requireTables({ text, set: { data: A } });
  }
  requireTables({ text: "param data = [1, 2]  # replaced by a table\nparam z = zeros(2)", set: {} });
});

test("stored values of names that are no parameters are dropped", () => {
  const inputs = { text: "param a = 1\nlet b = 1\nstep c = 1 / k", set: { a: 2, b: 2, c: 2, data: A } };
  assert.deepEqual(withoutStrays(inputs).set, { a: 2 });
  const text = "step a = sqrt(1e-4)\rstep b = 1 / 10_000\rnoise e ~ normal(0, 1)\rx += a * e";
  assert.deepEqual(withoutStrays({ text, set: { a: 2, b: 2 } }).set, { a: 2, b: 2 });
});
