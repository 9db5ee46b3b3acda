// What every export carries, so that its numbers can be made again.

import { createContext } from "preact";
import type { Model } from "../app/view.ts";
import type { RunResult } from "../lib/results/run.ts";

export interface Provenance {
  /** The model's title. */
  title: string;
  /** The model's text, with the values in force written in. */
  model: string;
  /** The value in force of every parameter. */
  parameters: Readonly<Record<string, unknown>>;
  /** The names of the parameters that the reader has set. */
  changed: readonly string[];
  seed: string;
  paths: number;
  /** The steps taken so far. */
  steps: number;
  backend: "cpu" | "gpu";
}

/** Provenance, with the shell commands that give the exported numbers. */
export interface Source extends Provenance {
  command: string;
}

/** Gives the figures below it the provenance of what they show, at the moment of export. */
export const ProvenanceContext = createContext<(() => Provenance) | null>(null);

export function provenanceOf({ text, set, seed, paths, backend, checked }: Model, run: RunResult | null): Provenance {
  const changed = checked.params.filter(({ name }) => Object.hasOwn(set, name));
  const model = changed.reduceRight(
    (text, { span, value }) => text.slice(0, span.start) + JSON.stringify(value) + text.slice(span.end),
    text,
  );
  return {
    title: checked.title,
    model,
    parameters: Object.fromEntries(checked.params.map(({ name, value }) => [name, value])),
    changed: changed.map(({ name }) => name),
    seed,
    paths,
    steps: run?.k.at(-1) ?? 0,
    backend: backend ?? "cpu",
  };
}

/** A file name's stem: the words of a title, in any alphabet, joined by hyphens. */
export function stem(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["model"];
  return [...words.join("-")].slice(0, 60).join("");
}

export const modelFileName = ({ title }: Provenance): string => `${stem(title)}.sa`;

/** Quotes a word for a POSIX shell, unless it needs none. */
function quote(word: string): string {
  return /^[\p{L}\p{N}_.,:=+/-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The verbs that simulate, and so take a seed. */
const samples = ([verb, ...options]: readonly string[]): boolean => verb !== "theory" && !options.includes("--exact");

/** A longer value is too long for a command line, and is left to the model's file. */
const longestSetting = 1000;

/** One call of the command line. Its own options win over those of the run. */
function commandLine(provenance: Provenance, call: readonly string[]): string {
  const [verb, ...options] = call;
  const { changed, parameters, paths, steps, seed } = provenance;
  const swept = options.filter((_, i) => options[i - 1] === "--over").map((axis) => axis.split("=")[0]);
  const settings = changed
    .filter((name) => !swept.includes(name))
    .map((name) => `${name}=${JSON.stringify(parameters[name])}`)
    .flatMap((setting) => (setting.length <= longestSetting ? ["--set", setting] : []));
  const flags = { ...(verb === "run" && { paths, steps }), ...(samples(call) && { seed }) };
  const run = Object.entries(flags).flatMap(([name, value]) =>
    options.includes(`--${name}`) ? [] : [`--${name}`, `${value}`],
  );
  return ["monro", verb, modelFileName(provenance), ...settings, ...run, ...options].map(quote).join(" ");
}

/** Adds the commands for some calls, each a verb and its own options. */
export function sourceOf(provenance: Provenance, calls: readonly (readonly string[])[] = [["run"]]): Source {
  return { ...provenance, command: calls.map((call) => commandLine(provenance, call)).join("\n") };
}

/** The model's text, followed by its command as a comment. */
export function modelFile({ model, command }: Source): string {
  return `${model.trimEnd()}\n\n# ${command}\n`;
}

export function scalarParameters({ parameters }: Provenance): [string, number][] {
  return Object.entries(parameters).filter((entry): entry is [string, number] => typeof entry[1] === "number");
}
