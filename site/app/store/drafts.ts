// Drafts: a lab's settings in localStorage, one key each. See docs/site.md.

import { readSettings, type Settings } from "../lab/settings.ts";

const version = 1;
const prefix = "monro.draft.";

export interface Draft {
  id: string;
  title: string;
  /** When it was last written, in milliseconds since 1970. */
  saved: number;
  /** When more than its view last changed. */
  changed: number;
  /** Whether it began as a copy of a draft that two tabs had edited. */
  copy?: boolean;
  /** Without its large tables. */
  settings: Settings;
  /** The names of those tables, which tables.ts keeps. */
  tables: string[];
}

/** How much of a draft the browser took. */
export type Saved = "whole" | "without tables" | "full" | "denied";

export function newDraftId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(2)), (word) => word.toString(36)).join("");
}

/** The draft with this id; null if there is none that this version can read, or storage is denied. */
export function readDraft(id: string): Draft | null {
  try {
    const data = JSON.parse(localStorage.getItem(prefix + id) ?? "");
    if (data.version !== version) return null;
    const [title, saved] = [String(data.title), new Date(data.saved).getTime() || 0];
    const [changed, copy] = [Number(data.changed) || saved, data.copy === true || undefined];
    const tables = Array.from(data.tables ?? [], String);
    return { id, title, saved, changed, copy, settings: readSettings(data.settings), tables };
  } catch {
    return null;
  }
}

/** Every draft, the latest first; null if storage is denied. */
export function listDrafts(): Draft[] | null {
  try {
    const ids = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return ids.flatMap((key) => readDraft(key.slice(prefix.length)) ?? []).sort((a, b) => b.saved - a.saved);
  } catch {
    return null;
  }
}

export function writeDraft({ id, ...draft }: Draft): Saved {
  try {
    localStorage.setItem(prefix + id, JSON.stringify({ version, ...draft }));
    return "whole";
  } catch (error) {
    return error instanceof DOMException && error.name === "QuotaExceededError" ? "full" : "denied";
  }
}

let asked = false;

/** Asks the browser, once a visit, not to clear the site's storage by itself. */
export function askToKeep(): void {
  if (!asked) navigator.storage?.persist?.().catch(() => {});
  asked = true;
}

/** Whether anything is stored under this id, of whatever version. */
export const hasDraft = (id: string): boolean => localStorage.getItem(prefix + id) !== null;

export function deleteDraft(id: string): void {
  localStorage.removeItem(prefix + id);
}
