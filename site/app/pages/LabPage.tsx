// The page of one lab, opened from a preset, a link or a draft.

import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useLoaded, useTitle } from "../hooks.ts";
import { ShareDialog } from "../panels/ShareDialog.tsx";
import { Workbench } from "../panels/Workbench.tsx";
import type { Saved } from "../store/drafts.ts";
import type { Keeper } from "../store/keeper.ts";
import { Session } from "../store/session.ts";

const keepIt = "Keep it by its link, under Share, or download it, under Export.";

const warnings: Record<Exclude<Saved, "whole">, string> = {
  "without tables": "This browser did not keep this draft's large tables. After a reload, they must be loaded again.",
  full: `This browser's storage is full, so the draft is not saved. ${keepIt}`,
  denied: `This browser denies storage, so the draft is not saved. ${keepIt}`,
};

export function Trouble({ message }: { message: string }): JSX.Element {
  return (
    <div class="trouble" role="alert">
      <h1>This model did not open</h1>
      <p>{message}</p>
    </div>
  );
}

/** Says how this page stands to another tab that has changed its draft. */
function OtherTab({ keeper }: { keeper: Keeper }): JSX.Element | null {
  if (keeper.behind.value) {
    return (
      <p class="banner">
        Another tab has changed this draft. An edit here will go into a copy.{" "}
        <button type="button" class="link" onClick={() => location.reload()}>
          Open the newer version
        </button>
      </p>
    );
  }
  if (!keeper.copied.value) return null;
  return (
    <p class="banner">
      Another tab had changed this draft, so your edit went into a copy. Both are in <a href="#drafts">Drafts</a>.
    </p>
  );
}

function OpenLab({ session }: { session: Session }): JSX.Element {
  const { lab } = session;
  const [sharing, setSharing] = useState(false);
  const outcome = session.keeper.outcome.value;
  useTitle(`${lab.title.value} · Monro`);
  useLayoutEffect(() => {
    session.start();
    return () => session.close();
  }, [session]);
  return (
    <>
      <div role="status">
        {outcome && outcome !== "whole" && <p class="banner">{warnings[outcome]}</p>}
        <OtherTab keeper={session.keeper} />
      </div>
      <Workbench lab={lab}>
        {outcome === "whole" && !session.keeper.behind.value && <span class="note saved">Saved in Drafts</span>}
        <button type="button" class="quiet" onClick={() => setSharing(true)}>
          Share
        </button>
      </Workbench>
      {sharing && <ShareDialog lab={lab} onClose={() => setSharing(false)} />}
    </>
  );
}

export function LabPage({ fragment }: { fragment: string }): JSX.Element {
  const { value: session, error } = useLoaded(() => Session.open(fragment), []);
  if (error) return <Trouble message={error} />;
  return session ? <OpenLab session={session} /> : <p class="placeholder busy">Opening…</p>;
}
