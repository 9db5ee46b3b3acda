// Opens a file that is chosen, or dropped anywhere on the page: a model, as a new draft, or a file of drafts.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { allowFiles, isArchive, isModelFile, readable } from "../files.ts";
import { asWritten } from "../lab/settings.ts";
import { messageOf } from "../lab/work.ts";
import { restoreArchive } from "../store/archive.ts";
import { openLab } from "../store/session.ts";

/** About the longest string that browsers can hold. */
const largestArchive = 500e6;

const news = signal("");
/** Counts the files of drafts that have been opened, so that a list of drafts can follow. */
export const archivesOpened = signal(0);

async function openArchive(file: File): Promise<void> {
  const text = await readable(file, largestArchive).text();
  try {
    const { added, present } = await restoreArchive(text);
    const others = present > 0 ? ` This browser has the other ${present} already.` : "";
    news.value = `Added ${added === 1 ? "1 draft" : `${added} drafts`} from ${file.name}.${others}`;
  } catch (error) {
    news.value = `${file.name} could not be restored: ${messageOf(error)}.`;
  }
  archivesOpened.value++;
}

export async function openFile(file: File): Promise<void> {
  try {
    if (isModelFile(file)) openLab({ ...asWritten(await readable(file).text()), options: { edit: true } }, true);
    else if (isArchive(file) || /\.json$/i.test(file.name)) await openArchive(file);
    else throw new Error(`${file.name} is no .sa file. To load a table, drop it on an open model.`);
  } catch (error) {
    news.value = messageOf(error);
  }
}

/** Takes drops for the whole page, and says what became of a file. */
export function FileDrop(): JSX.Element {
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const onDrop = (event: DragEvent): void => {
      const file = event.dataTransfer?.files[0];
      if (!file) return;
      event.preventDefault(); // or the browser would leave the page for the file
      void openFile(file);
    };
    const forget = (): void => {
      news.value = "";
    };
    addEventListener("dragover", allowFiles, { signal });
    addEventListener("drop", onDrop, { signal });
    addEventListener("popstate", forget, { signal });
    return () => listening.abort();
  }, []);
  return <div role="alert">{news.value && <p class="banner">{news.value}</p>}</div>;
}
