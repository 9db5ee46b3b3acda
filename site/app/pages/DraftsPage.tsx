// The drafts in this browser.

import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { save } from "../../export/save.ts";
import { useLoaded, useTitle } from "../hooks.ts";
import { archiveName, writeArchive } from "../store/archive.ts";
import { type Draft, deleteDraft, hasDraft, listDrafts, writeDraft } from "../store/drafts.ts";
import { sweepTables } from "../store/tables.ts";
import { archivesOpened, openFile } from "./FileDrop.tsx";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A deleted draft keeps its row, so that it can be brought back. */
function Row({ draft }: { draft: Draft }): JSX.Element {
  const [deleted, setDeleted] = useState(false);
  const toggle = (): void => {
    if (!deleted) deleteDraft(draft.id);
    setDeleted(!deleted || writeDraft(draft) !== "whole");
  };
  const action = deleted ? "Undo" : "Delete";
  return (
    <li>
      <span>
        {deleted ? <s>{draft.title}</s> : <a href={`#draft/${draft.id}`}>{draft.title}</a>}
        {draft.copy && <span class="note"> (copy)</span>}
      </span>
      <span class="note">{deleted ? "Deleted" : when.format(draft.saved)}</span>
      <button type="button" class="quiet" aria-label={`${action}: ${draft.title}`} onClick={toggle}>
        {action}
      </button>
    </li>
  );
}

export function DraftsPage(): JSX.Element {
  const drafts = useMemo(listDrafts, [archivesOpened.value]);
  const { value: kept } = useLoaded(async () => navigator.storage?.persisted?.(), []);
  // A deleted draft's tables wait for the next visit here, so that Undo brings them back too.
  useEffect(() => void (drafts && sweepTables(hasDraft)), []);
  useTitle("Drafts · Monro");
  const choose = async (input: HTMLInputElement): Promise<void> => {
    if (input.files?.[0]) await openFile(input.files[0]);
    input.value = "";
  };
  const saveAll = async (): Promise<void> => save(archiveName, [await writeArchive()], "application/json");
  const any = Boolean(drafts?.length);
  return (
    <div class="prose">
      <h1>Drafts</h1>
      <p>
        {drafts
          ? "Editing a model's text starts a draft. Drafts stay in this browser, and opening a preset or a link never changes one."
          : "This browser denies storage, so it can keep no drafts. A model's link, under Share, holds all of it."}
      </p>
      {drafts?.length === 0 && (
        <p>
          There are none yet. Start a <a href="#new">new model</a>, or edit one from the <a href="#gallery">gallery</a>.
        </p>
      )}
      <ul class="drafts">
        {drafts?.map((draft) => (
          <Row key={draft.id} draft={draft} />
        ))}
      </ul>
      {any && !kept && (
        <p class="note">
          This browser has not promised to keep drafts, and Safari clears them after a week without a visit.
        </p>
      )}
      <div class="controls">
        {any && (
          <button type="button" onClick={saveAll}>
            Save all as a file
          </button>
        )}
        <label>
          Open a model, or a file of drafts
          {/* With `accept`, iOS would grey out .sa files, whose type it does not know. */}
          <input type="file" onChange={(event) => choose(event.currentTarget)} />
        </label>
      </div>
    </div>
  );
}
