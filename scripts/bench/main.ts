// Times Monro beside its peers on one core, checks that all computed the same thing, and prints Markdown.
//
//   node --import tsx scripts/bench/main.ts [--sides chromium,numba] [--paths N] [--steps N] [WORKLOAD…]

import { execFileSync } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { timeTheRest } from "./rest.ts";
import { inBrowser, inCommand, inPeers, inPlainGo, type Measurement, onGPU, peers } from "./sides.ts";
import { figure, printTable } from "./table.ts";
import { workloads as all, type Workload } from "./workloads.ts";

const labels: Record<string, string> = {
  chromium: "Chromium",
  firefox: "Firefox",
  cli: "CLI",
  numpy: "NumPy",
  numba: "Numba",
  jax: "JAX",
  go: "Plain Go",
};
const known = [...Object.keys(labels), "workers", "rest"];

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  options: { sides: text, paths: text, steps: text },
  allowPositionals: true,
});
const chosen = values.sides?.split(",") ?? known;
requireAmong(chosen, [...known, "gpu"]);
requireAmong(
  positionals,
  all.map(({ name }) => name),
);
const named = all.filter(({ name }) => positionals.length === 0 || positionals.includes(name));
const resized = (w: Workload): Workload => ({
  ...w,
  paths: Number(values.paths ?? w.paths),
  steps: Number(values.steps ?? w.steps),
});
const workloads = named.map(resized);
const sides = Object.keys(labels).filter((side) => chosen.includes(side));

function requireAmong(names: string[], allowed: string[]): void {
  const unknown = names.find((name) => !allowed.includes(name));
  if (unknown) throw new Error(`got ${unknown}, want one of ${allowed.join(", ")}`);
}

/** Limits this process, and all that it starts from now on, to some cores. */
function pin(cores: string): void {
  execFileSync("taskset", ["-apc", cores, `${process.pid}`]);
}

type Row = Record<string, Measurement | undefined>;

async function measure(): Promise<Row[]> {
  const rows: Row[] = workloads.map(() => ({}));
  for (const side of ["chromium", "firefox"] as const) {
    if (!sides.includes(side)) continue;
    console.error(`Timing ${labels[side]}`);
    for (const [i, measurement] of (await inBrowser(side, workloads)).entries()) rows[i][side] = measurement;
  }
  const chosenPeers = peers.filter((peer) => sides.includes(peer));
  for (const [i, workload] of workloads.entries()) {
    console.error(`Timing ${workload.name}`);
    if (sides.includes("cli")) rows[i].cli = await inCommand(workload);
    if (chosenPeers.length > 0) Object.assign(rows[i], await inPeers(workload, chosenPeers));
    if (sides.includes("go") && ["four-state", "bias-tracker"].includes(workload.name)) {
      rows[i].go = await inPlainGo(workload);
    }
  }
  return rows;
}

/** Monro's sides must agree bit for bit, and the others within five standard errors. */
function check({ name }: Workload, row: Row): void {
  const [[first, reference], ...others] = Object.entries(row) as [string, Measurement][];
  for (const [side, { estimates }] of others) {
    const slack = ["firefox", "cli"].includes(side) ? 0 : 5;
    for (const [i, { mean, stderr }] of estimates.entries()) {
      const expected = reference.estimates[i];
      if (Math.abs(mean - expected.mean) <= slack * Math.hypot(stderr, expected.stderr)) continue;
      console.error(`${name}: observable ${i + 1} is ${mean} in ${side}, but ${expected.mean} in ${first}`);
      process.exitCode = 1;
    }
  }
}

const rate = ({ paths }: Workload, m?: Measurement): number => (m ? (paths * m.steps) / m.seconds / 1e6 : Number.NaN);

const sizeOf = ({ paths, steps }: Workload): string => [paths, steps].map((n) => n.toLocaleString("en")).join(" × ");

function report(rows: Row[]): void {
  const ratios = workloads.map((w, i) => {
    const fastest = Math.max(...peers.map((peer) => rate(w, rows[i][peer]) || 0));
    const chromium = rate(w, rows[i].chromium);
    return [chromium / fastest, (100 * rate(w, rows[i].cli)) / chromium];
  });
  const means = [0, 1].map((j) => Math.exp(ratios.reduce((sum, r) => sum + Math.log(r[j]), 0) / ratios.length));
  const names = sides.map((side) => labels[side]);
  printTable(
    "Million path-steps a second:",
    ["Workload", "Paths × steps", ...names, "Chromium ÷ best peer", "CLI, % of Chromium"],
    [
      ...workloads.map((w, i) => [
        w.title,
        sizeOf(w),
        ...[...sides.map((side) => rate(w, rows[i][side])), ...ratios[i]].map(figure),
      ]),
      ["Geometric mean", "", ...sides.map(() => ""), ...means.map(figure)],
    ],
  );
  const compiling = sides.filter((side) => side !== "numpy" && side !== "go");
  printTable(
    "Milliseconds before the first step:",
    ["Workload", ...compiling.map((side) => labels[side])],
    workloads.map((w, i) => [w.title, ...compiling.map((side) => figure(1000 * (rows[i][side]?.compile ?? 0)))]),
  );
}

/** Two cores may share their arithmetic units, so two copies of a peer show what the machine allows. */
async function timeTwoCores(): Promise<void> {
  const workload = { ...all[1], paths: 8192 };
  const long = { ...workload, steps: 1e5 };
  const [[one], [two]] = [await inBrowser("chromium", [long], 1), await inBrowser("chromium", [long], 2)];
  const numba = async (): Promise<number> => (await inPeers(workload, ["numba"])).numba.seconds;
  const [alone, together] = [await numba(), await Promise.all([numba(), numba()])];
  printTable(
    `Two cores against one, on ${workload.title}:`,
    ["Side", "Speed-up"],
    [
      ["Two workers in Chromium", figure(one.seconds / two.seconds)],
      ["Two copies of Numba", figure(alone / together[0] + alone / together[1])],
    ],
  );
}

/** By default on the first three workloads, with enough paths to fill a large card. */
async function timeGPU(): Promise<void> {
  const rows: string[][] = [];
  for (const chosen of positionals.length > 0 ? named : all.slice(0, 3)) {
    console.error(`Timing ${chosen.name}`);
    const workload = resized({ ...chosen, paths: 2 ** 20, steps: 1e5 });
    const row = { gpu: await onGPU(workload), ...(await inPeers(workload, ["jax"], true)) };
    check(workload, row);
    const [ours, theirs] = Object.values(row).map((side) => rate(workload, side));
    rows.push([workload.title, sizeOf(workload), ...[ours, theirs, ours / theirs].map(figure)]);
  }
  const head = ["Workload", "Paths × steps", "Monro", "JAX, float32", "Ratio"];
  printTable("Million path-steps a second on the GPU:", head, rows);
}

console.log(`${cpus()[0].model}, ${new Date().toISOString().slice(0, 10)}.\n`);
if (chosen.includes("gpu")) await timeGPU();
if (chosen.includes("workers") && availableParallelism() > 1) await timeTwoCores();
if (process.platform === "linux") pin("0");
else console.log("Not pinned to one core: that needs Linux.\n");
if (sides.length > 0) {
  const rows = await measure();
  for (const [i, row] of rows.entries()) if (Object.keys(row).length > 1) check(workloads[i], row);
  report(rows);
}
if (chosen.includes("rest")) await timeTheRest(workloads.map(({ name }) => name));
