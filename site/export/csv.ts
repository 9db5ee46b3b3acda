// Writes tables as CSV (RFC 4180), for spreadsheets, pandas and R.

import { type Source, scalarParameters } from "./provenance.ts";

export type Field = string | number | null | undefined;

export interface Table {
  columns: readonly string[];
  rows: readonly (readonly Field[])[];
  /** For each row, whether it is of the pinned run. */
  pinned?: readonly boolean[];
}

/** A spreadsheet would run text that starts like a formula, unless an apostrophe comes first. */
function field(value: Field): string {
  if (typeof value !== "string") return Number.isFinite(value) ? `${value}` : "";
  const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const line = (fields: readonly Field[]): string => fields.map(field).join(",");

/** Primes any name that an earlier column has taken. */
function distinct(names: readonly string[]): string[] {
  const taken = new Set<string>();
  for (let name of names) {
    while (taken.has(name)) name += "′";
    taken.add(name);
  }
  return [...taken];
}

/** How many fields are written before the page gets a turn. */
const slice = 20_000;

/**
 * The table, as the parts of a file. Every row ends with its own seed, back end and scalar parameters, so that files can
 * be stacked, and with what is missing if the export is partial. The first row also has the command. The byte order mark
 * tells Excel that the text is UTF-8.
 */
export async function csv({ columns, rows, pinned }: Table, source: Source): Promise<BlobPart[]> {
  const sources = [source, source.pinned ?? source];
  const scalars = sources.map((one) => new Map(scalarParameters(one)));
  const names = [...new Set(scalars.flatMap((values) => [...values.keys()]))];
  const mark = source.partial ? [source.partial] : [];
  const header = distinct([...columns, "seed", "backend", ...names, ...mark.map(() => "partial"), "command"]);
  const [present, earlier] = sources.map(({ seed, backend }, i) =>
    line([seed, backend, ...names.map((name) => scalars[i].get(name)), ...mark]),
  );
  const record = (row: readonly Field[], i: number): string =>
    `${line(row)},${pinned?.[i] ? earlier : present},${i === 0 ? field(source.command) : ""}\r\n`;
  const parts: BlobPart[] = [`\ufeff${line(header)}\r\n`];
  const count = Math.ceil(slice / columns.length);
  for (let first = 0; first < rows.length; first += count) {
    if (first > 0) await new Promise((resolve) => setTimeout(resolve));
    const lines = rows.slice(first, first + count).map((row, i) => record(row, first + i));
    parts.push(new Blob([lines.join("")]));
  }
  return parts;
}
