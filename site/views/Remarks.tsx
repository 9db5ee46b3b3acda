// What the engine has to say of the run on show, beside the theory that is drawn with it.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { auditRun, type Remark } from "../lib/monro.ts";
import type { Subject } from "./curves.ts";

/** A run is compared once it has rested for this many milliseconds, so that a moving one loses no time. */
const resting = 300;

interface RemarksProps {
  subject: Subject;
  /** Whether the figure draws asymptotes as well as exact curves. */
  asymptotes?: boolean;
}

/** Says where the run contradicts an exact curve, or has not reached an asymptote. */
export function Remarks({ subject: { run, theory, names }, asymptotes }: RemarksProps): JSX.Element {
  const [found, setFound] = useState({ run, theory, remarks: [] as Remark[] });
  useEffect(() => {
    if (!run || !theory) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    const compare = (): Promise<void> =>
      auditRun(run, theory, { signal }).then(
        (remarks) => setFound({ run, theory, remarks }),
        // The lab reports an engine that fails.
        () => undefined,
      );
    const timer = setTimeout(compare, resting);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [run, theory]);

  // A remark names its step, so it stays true while the same paths go on.
  const samePaths = run && found.theory === theory && found.run?.seed === run.seed && found.run.paths === run.paths;
  const shown = found.remarks.filter(
    ({ observable, kind, k }) =>
      samePaths &&
      k <= (run.k.at(-1) ?? 0) &&
      names.includes(observable) &&
      (asymptotes || kind === "contradicts" || kind === "few paths"),
  );
  return (
    <div class="remarks" role="status">
      {shown.map(({ observable, kind, text }) => (
        <p key={`${observable} ${kind}`} class={kind === "contradicts" ? "problem" : "note"}>
          {text}
        </p>
      ))}
    </div>
  );
}
