// Facts, as a list.

import type { JSX } from "preact";
import { numeral, Rich } from "../../figure/index.ts";
import type { Maybe } from "../../lib/monro.ts";
import { type Fact, mostShown } from "./facts.ts";

/** Lists stop here, so that no model can make them slow to draw. */
export const longestList = 60;

function Matrix({ rows }: { rows: readonly (readonly Maybe[])[] }): JSX.Element {
  const size = Math.max(rows.length, rows[0]?.length ?? 0) > mostShown ? mostShown / 2 : mostShown;
  const cut = rows.length > size || rows[0]?.length > size;
  return (
    <>
      <table class="matrix">
        <tbody>
          {rows.slice(0, size).map((row, i) => (
            <tr key={i}>
              {row.slice(0, size).map((value, j) => (
                <td key={j}>
                  <Rich text={numeral(value, row.length > 4 ? 2 : undefined)} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {cut && <span class="note">{`The corner of ${rows.length} × ${rows[0].length}`}</span>}
    </>
  );
}

export function Facts({ facts, notes = true }: { facts: readonly Fact[]; notes?: boolean }): JSX.Element {
  return (
    <dl class="facts">
      {facts.slice(0, longestList).map(({ label, value, note }, i) => (
        <div key={i}>
          <dt>
            <Rich text={label} />
          </dt>
          <dd>
            {typeof value === "object" && "matrix" in value ? <Matrix rows={value.matrix} /> : <Rich text={value} />}
            {notes && note && (
              <span class="note">
                <Rich text={note} />
              </span>
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}
