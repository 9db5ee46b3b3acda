/** A number that the engine could not compute, or that is not finite, is `null`. */
export type Maybe = number | null;

/** A column of a table. */
export interface Column {
  /** Its name in the header. */
  name?: string;
  /** For a column of text, the texts that the cells' numbers 1, 2, … stand for. */
  levels?: string[];
}

/** A matrix, with what is known of its columns. */
export interface TableValue {
  rows: number[][];
  /** One for each column. Absent if none has a name or levels. */
  columns?: Column[];
}

/** A parameter's value. Text is any constant expression of the language, such as `"1/3"`. */
export type Setting = number | number[] | number[][] | TableValue | string;

/** A model's text, with values that replace those of its parameters. */
export interface Source {
  text: string;
  set?: Record<string, Setting>;
}

/** A stretch of a model's text. Lines and columns count from 1; `start` and `end` are UTF-16 offsets. */
export interface Span {
  start: number;
  end: number;
  line: number;
  column: number;
}

/** An error or a notice. It has a span when a place in the text caused it. */
export interface Problem {
  message: string;
  span?: Span;
}

export interface Param {
  name: string;
  value: number | number[] | number[][];
  /** Of a matrix that is a table with names or levels. */
  columns?: Column[];
  /** The slider's ends. */
  range?: [number, number];
  log: boolean;
  /** Where the text writes the value. */
  span: Span;
}

/** The `check` verb's answer for a good model. A bad one fails with a {@link Problem}. */
export interface CheckResult {
  title: string;
  about: string;
  params: Param[];
  /** A step size is constant when it does not read k. */
  steps: { name: string; constant: boolean }[];
  /** `shape` is [] for a scalar, [n] for a vector and [rows, columns] for a matrix. */
  states: { name: string; shape: number[] }[];
  chains: { name: string; size: number }[];
  observables: { name: string; label: string }[];
  /** Every name that the text defines, with the keyword that defines it. */
  names: { name: string; kind: string }[];
  /** One line a statement. `symbol` is the TeX of the name that it defines. */
  latex: { kind: string; name: string; symbol: string; tex: string }[];
  run: { paths: number; steps: number; seed: string };
  notices: Problem[];
}

/** An entry of the `presets` verb's list. */
export interface Preset {
  name: string;
  group: string;
  title: string;
  about: string;
  text: string;
}

/** The `table` verb's answer: the numbers of a CSV or similar text, and what was skipped. */
export interface Table extends TableValue {
  notes: string[];
}

/** An entry of the `reference` verb's list. */
export interface ReferenceEntry {
  name: string;
  kind: "statement" | "keyword" | "law" | "function" | "constant";
  group: string;
  usage: string;
  help: string;
}
