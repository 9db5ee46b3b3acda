// What a model's text declares. Unlike the engine's check, this answers at once, and for a text that is half typed.

export interface Declaration {
  keyword: string;
  /** While it is being retyped, it may be empty, or no good as a name. */
  name: string;
  /** Where the name starts and ends, with the spaces round it. */
  from: number;
  to: number;
  /** All that follows the name, without spaces, comments or a slider's range. */
  value: string;
  comment: string;
}

export const word = /[\p{L}_][\p{L}\p{M}\p{N}_]*/u;
export const quoted = /["“”„](?:\\.|[^"”\\\n])*["”]?/;

const head =
  /(?<=^|\n)[^\S\n]*(?:(param|step|let|chain|noise|state|average)([^\S\n][^=~[(#\n]*)(?=[=~[(])|(run)(?=\s))/g;
const token = new RegExp(`${quoted.source}|#.*|[()[\\]\\n]|(?<=\\s)in\\b`, "g");
/** A whole word that is neither called nor part of a number, as the e of 1e-3 is. */
const nameRead = new RegExp(`(?<![\\p{L}\\p{M}\\p{N}_.])${word.source}(?![\\p{L}\\p{M}\\p{N}_(])`, "gu");

/** Reads the rest of a statement, which goes on inside brackets, and after an operator or a comma. */
function readValue(rest: string): Pick<Declaration, "value" | "comment"> {
  let [value, comment, piece] = ["", "", ""];
  let [depth, at] = [0, 0];
  let inRange = false;
  for (const { 0: found, index } of `${rest}\n`.matchAll(token)) {
    const between = rest.slice(at, index).replace(/\s+/g, "");
    at = index + found.length;
    piece = between || piece;
    if (!inRange) value += between;
    if (found === "\n" && depth <= 0 && !/[-+*/^,=]$/.test(piece)) break;
    if (found.startsWith("#")) comment += found;
    else if (found !== "\n") {
      depth += Number("([".includes(found)) - Number(")]".includes(found));
      inRange ||= found === "in" && depth === 0;
      piece = found;
      if (!inRange) value += found;
    }
  }
  return { value, comment };
}

/** The names that a text declares, in order. Each setting of a `run` statement counts as one, with that keyword. */
export function declarations(text: string): Declaration[] {
  const heads = [...text.matchAll(head)];
  return heads.flatMap(({ 0: found, 1: keyword, 2: name = "", index }, i) => {
    const to = index + found.length;
    const read = { from: to - name.length, to, ...readValue(text.slice(to, heads[i + 1]?.index)) };
    if (keyword) return [{ ...read, keyword, name: name.trim() }];
    return read.value.split(/,(?=\w+=[^=])/).map((setting) => {
      const [name] = setting.split("=");
      return { ...read, keyword: "run", name, value: setting.slice(name.length) };
    });
  });
}

/** Those that can be set: each `param`, and each step size that reads neither k nor any declared value. */
export function parametersAmong(all: readonly Declaration[]): Declaration[] {
  const names = new Set(["k", ...all.map(({ name }) => name)]);
  const readsName = (value: string): boolean => [...value.matchAll(nameRead)].some(([name]) => names.has(name));
  return all.filter(({ keyword, value }) => keyword === "param" || (keyword === "step" && !readsName(value)));
}
