// Covers a model's descriptions and comments while the theory is hidden, since they tend to give it away.

import { type Extension, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { quoted } from "./declarations.ts";

/** Other strings are matched only so that a # in one starts no comment. */
const prose = new RegExp(`(?<=^|\\n)[^\\S\\n]*about\\b[^\\S\\n]*(["“”„].*)|${quoted.source}|#[^\\S\\n]*(\\S.*)`, "g");

/** Each description and comment, without its opening word or sign, and where it starts. */
function passagesOf(text: string): { from: number; words: string }[] {
  return [...text.matchAll(prose)].flatMap(({ 0: found, 1: about, 2: comment, index }) => {
    const words = about ?? comment;
    return words ? { from: index + found.length - words.length, words } : [];
  });
}

class Cover extends WidgetType {
  toDOM(): HTMLElement {
    const title = "Reveal the theory to see this.";
    return Object.assign(document.createElement("span"), { className: "code-covered", textContent: "hidden", title });
  }
}

const cover = Decoration.replace({ widget: new Cover() });

/** Covers the passages that `text` has, wherever edits or Undo put them. What the reader adds stays in sight. */
export function concealing(text: string): Extension {
  const secrets = new Set(passagesOf(text).map(({ words }) => words));
  const longestFirst = [...secrets].sort((a, b) => b.length - a.length);
  const covers = (doc: Text): DecorationSet =>
    Decoration.set(
      passagesOf(doc.toString()).flatMap(({ from, words }) => {
        const secret = secrets.has(words) ? words : longestFirst.find((secret) => words.startsWith(secret));
        return secret ? cover.range(from, from + secret.length) : [];
      }),
    );
  return StateField.define<DecorationSet>({
    create: ({ doc }) => covers(doc),
    update: (before, { docChanged, newDoc }) => (docChanged ? covers(newDoc) : before),
    provide: (field) => [
      EditorView.decorations.from(field),
      EditorView.atomicRanges.of(({ state }) => state.field(field)),
    ],
  });
}
