// The switches that settle how a table's file is read.

import type { JSX } from "preact";
import type { TableSwitches } from "../../lib/monro.ts";

type Choice = Exclude<keyof TableSwitches, "text">;

const yesOrNo = { true: "yes", false: "no" };

/** Each switch's label, the word for leaving it unset, and the words for its values. */
const choices: Record<Choice, [label: string, unset: string, values: Record<string, string>]> = {
  header: ["Header", "auto", yesOrNo],
  labels: ["Row labels", "auto", yesOrNo],
  decimal: ["Decimal mark", "auto", { point: "point", comma: "comma" }],
  missing: ["Missing cells", "refuse", { drop: "drop" }],
  totals: ["Totals", "refuse", { drop: "drop", keep: "keep" }],
};

const textLabel = "Text columns";

/** Rewords the switches that the engine names, such as `{ header: true }`, as the dialog shows them. */
export function reworded(message: string): string {
  return message
    .replace(/\{ (header|labels|decimal|missing|totals): "?(\w+)"? \}/g, (_, name: Choice, value: string) => {
      const [label, , values] = choices[name];
      return `“${label}: ${values[value]}”`;
    })
    .replace(/\{ text: \[([\d, ]+)\] \}/g, `“${textLabel}: $1”`);
}

interface SwitchesProps {
  switches: TableSwitches;
  onChange(switches: TableSwitches): void;
}

export function Switches({ switches, onChange }: SwitchesProps): JSX.Element {
  const choose = (name: string, word: string): void =>
    onChange({ ...switches, [name]: Object.hasOwn(yesOrNo, word) ? word === "true" : word || undefined });
  const listColumns = (typed: string): void =>
    onChange({ ...switches, text: typed.split(",").flatMap((column) => column.trim() || []) });
  return (
    <fieldset class="table-switches" aria-label="How to read the table">
      {Object.entries(choices).map(([name, [label, unset, values]]) => (
        <label key={name}>
          {label}
          <select
            name={name}
            value={String(switches[name as Choice] ?? "")}
            onChange={(event) => choose(name, event.currentTarget.value)}
          >
            {Object.entries({ "": unset, ...values }).map(([value, word]) => (
              <option key={value} value={value}>
                {word}
              </option>
            ))}
          </select>
        </label>
      ))}
      <label>
        {textLabel}
        <input
          type="text"
          name="text"
          placeholder="auto"
          title="Names or numbers, with commas between them. Every cell of these columns is a level."
          onInput={(event) => listColumns(event.currentTarget.value)}
        />
      </label>
    </fieldset>
  );
}
