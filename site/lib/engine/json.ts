import { isRecord, refusal } from "../arguments.ts";
import { ModelError } from "../errors.ts";

/** Like JSON.stringify, but it takes bigints and typed arrays, and refuses what would be dropped or become null. */
export function toJSON(request: object): string {
  // A replacer would be called for each entry of a large table, and take three times as long.
  return JSON.stringify(plain(request, "options"));
}

/** A copy of a value that holds only what JSON can. */
export function plain(value: unknown, name: string): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number" && !Number.isFinite(value)) throw refusal(name, value, "a finite number");
  if (typeof value === "function") throw new ModelError(`${name}: got a function, which this call does not take`);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const list = Array.from(value as unknown[]);
    return list.every(Number.isFinite) ? list : list.map((entry) => plain(entry, name));
  }
  if (!isRecord(value)) throw refusal(name, value, "a number, text, a list or a plain object");
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, plain(entry, key)]));
}
