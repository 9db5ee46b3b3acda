// A theory's assumptions: what its predictions need, what one further result lacks, and what the papers' theorems ask.

import type { JSX } from "preact";
import { Rich } from "../../figure/index.ts";
import type { Assumption } from "../../lib/monro.ts";
import { Icon } from "../widgets/index.ts";
import { scripted } from "./facts.ts";
import { longestList } from "./lists.tsx";

type Status = Assumption["status"];

/** In the order that a reader should see them. */
const statuses = ["fails", "unknown", "holds"] as const;
const icons = { holds: "check", fails: "close", unknown: "question" } as const;
const verbs = { holds: ["holds", "hold"], fails: ["fails", "fail"], unknown: ["unknown", "unknown"] };
/** A prediction stands without a theorem's conditions, so one that is not met is no failure. */
const verdicts = { holds: "met", fails: "not met", unknown: "not known" };

function grouped(assumptions: readonly Assumption[]): Record<"needed" | "notes" | "theorems", Assumption[]> {
  const ordered = statuses.flatMap((status) => assumptions.filter((each) => each.status === status));
  const needs = ordered.filter(({ role }) => role === "needed");
  const isNote = ({ scope, status }: Assumption): boolean => Boolean(scope) && status !== "holds";
  return {
    needed: needs.filter((each) => !isNote(each)),
    notes: needs.filter(isNote),
    theorems: ordered.filter(({ role }) => role === "theorem"),
  };
}

/** How many of the assumptions have each status that any has. */
const counted = (assumptions: readonly Assumption[]): [Status, number][] =>
  statuses.flatMap((status): [Status, number][] => {
    const count = assumptions.filter((each) => each.status === status).length;
    return count > 0 ? [[status, count]] : [];
  });

const mark = (status: Status, text: string): JSX.Element => (
  <span key={status} class={`status ${status}`}>
    <Icon name={icons[status]} />
    {text}
  </span>
);

const neutral = (text: string): JSX.Element => <span class="status neutral">{text}</span>;

/** Counts what the predictions need, by status. */
export function Tally({ assumptions }: { assumptions: readonly Assumption[] }): JSX.Element {
  const counts = counted(grouped(assumptions).needed);
  if (counts.length === 0) return mark("holds", "none fails");
  return <>{counts.map(([status, count]) => mark(status, `${count} ${verbs[status][Number(count > 1)]}`))}</>;
}

function List({ of, label }: { of: Assumption[]; label(status: Status): JSX.Element }): JSX.Element {
  return (
    <ul class="assumptions">
      {of.slice(0, longestList).map(({ name, status, detail, state, cure }, i) => (
        <li key={i}>
          {label(status)}
          <div>
            <strong>
              <Rich text={scripted(name)} />
            </strong>{" "}
            {state && <code>{state}</code>}
            <p class="note">
              <Rich text={scripted(detail)} />
            </p>
            {cure && (
              <p class="cure">
                <strong>Cure:</strong> {cure}
              </p>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}

export function Assumptions({ assumptions }: { assumptions: readonly Assumption[] }): JSX.Element {
  const { needed, notes, theorems } = grouped(assumptions);
  const tally = counted(theorems).map(([status, count]) => `${count} ${verdicts[status]}`);
  return (
    <div>
      <section class="needed">
        <h3>What the predictions need</h3>
        {needed.length === 0 && <p class="note">Nothing that they need was found to fail.</p>}
        <List of={needed} label={(status) => mark(status, status)} />
      </section>
      {notes.length > 0 && (
        <section>
          <h3>Notes on further results</h3>
          <List of={notes} label={() => neutral("note")} />
        </section>
      )}
      {theorems.length > 0 && (
        <details class="theorems">
          <summary>
            What the papers' theorems also assume <span class="note">{tally.reverse().join(", ")}</span>
          </summary>
          <p class="note">The papers prove their results under these. The predictions here do not rest on them.</p>
          <List of={theorems} label={(status) => neutral(verdicts[status])} />
        </details>
      )}
    </div>
  );
}
