// Every draft in one file, and back. See docs/site.md.

import { readSettings, type Settings } from "../lab/settings.ts";
import { messageOf } from "../lab/work.ts";
import { hasDraft, listDrafts, newDraftId } from "./drafts.ts";
import { Keeper, substance, wholeOf } from "./keeper.ts";

const format = "monro drafts";
const version = 1;

export const archiveName = "monro-drafts.json";

interface Entry {
  id: string;
  title: string;
  saved: number;
  /** With its large tables. */
  settings: Settings;
}

function storedEntries(): Promise<Entry[]> {
  const entries = (listDrafts() ?? []).map(async (draft) => {
    const { id, title, saved } = draft;
    return { id, title, saved, settings: (await wholeOf(draft)).settings };
  });
  return Promise.all(entries);
}

export async function writeArchive(): Promise<string> {
  return JSON.stringify({ format, version, drafts: await storedEntries() });
}

function readArchive(text: string): Entry[] {
  let data: { format?: unknown; version?: unknown; drafts?: unknown } | null;
  try {
    data = JSON.parse(text);
  } catch {
    throw new Error("it is not JSON, or is cut short");
  }
  if (data?.format !== format || !Array.isArray(data.drafts)) throw new Error("it is no file of Monro's drafts");
  if (data.version !== version) throw new Error(`it is in format ${data.version}, and this Monro reads ${version}`);
  return data.drafts.map((entry, i) => {
    try {
      const settings = readSettings(entry?.settings);
      return {
        id: String(entry.id),
        title: String(entry.title),
        saved: new Date(entry.saved).getTime() || 1,
        settings,
      };
    } catch (error) {
      throw new Error(`draft ${i + 1} is damaged: ${messageOf(error)}`);
    }
  });
}

const contentOf = ({ settings }: Entry): string => JSON.stringify(substance.map((name) => settings[name]));

/** Adds the file's drafts that this browser lacks, and changes none that it has. It rejects with the cause. */
export async function restoreArchive(text: string): Promise<{ added: number; present: number }> {
  const entries = readArchive(text);
  const present = new Set((await storedEntries()).map(contentOf));
  const lacking = entries.filter((entry) => !present.has(contentOf(entry)));
  for (const [added, { id, title, saved, settings }] of lacking.entries()) {
    const keeper = new Keeper({ id: /^\w{1,40}$/.test(id) && !hasDraft(id) ? id : newDraftId() });
    await keeper.write(settings, title, saved);
    if (keeper.outcome.peek() !== "whole") {
      throw new Error(`this browser's storage took only ${added} of its ${lacking.length} new drafts whole`);
    }
  }
  return { added: lacking.length, present: entries.length - lacking.length };
}
