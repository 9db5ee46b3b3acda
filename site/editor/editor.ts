// The text editor: CodeMirror, behind the few calls that a lab makes. It is loaded when it is first shown.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import type { Problem, ReferenceEntry, Span } from "../lib/monro.ts";
import { concealing } from "./conceal.ts";
import { modelLanguage } from "./language.ts";

export interface Editor {
  /** Replaces the text, as a step that can be undone. */
  setText(text: string): void;
  /** Turns on highlighting, completion and help. */
  setLanguage(reference: readonly ReferenceEntry[]): void;
  /** Covers the descriptions and comments that the text now has, or shows them again. */
  conceal(on: boolean): void;
  /** Underlines an error, and notices, in the present text. */
  underline(error: Problem | null, notices: readonly Problem[]): void;
  select(span: Span): void;
  destroy(): void;
}

interface Options {
  text: string;
  onChange(text: string): void;
  /** Called on Ctrl-Enter. */
  onRun(): void;
}

export function createEditor(parent: HTMLElement, { text, onChange, onRun }: Options): Editor {
  const language = new Compartment();
  const covers = new Compartment();
  const run = (): boolean => {
    onRun();
    return true;
  };
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      language.of([]),
      covers.of([]),
      lineNumbers(),
      highlightSpecialChars(),
      history(),
      bracketMatching(),
      closeBrackets(),
      keymap.of([{ key: "Mod-Enter", run }, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The model's text", tabindex: "0" }),
      // A dropped file is for the lab to open, not text to insert.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    ],
  });

  const within = ({ start, end }: Span): { from: number; to: number } => ({
    from: Math.min(start, view.state.doc.length),
    to: Math.min(end, view.state.doc.length),
  });
  const diagnostics = (problems: readonly Problem[], severity: Diagnostic["severity"]): Diagnostic[] =>
    problems.flatMap(({ span, message }) => (span ? { ...within(span), message, severity } : []));

  return {
    setText(text) {
      const { doc } = view.state;
      if (text !== doc.toString()) view.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
    },
    setLanguage: (reference) => view.dispatch({ effects: language.reconfigure(modelLanguage(reference)) }),
    conceal: (on) => view.dispatch({ effects: covers.reconfigure(on ? concealing(view.state.doc.toString()) : []) }),
    underline(error, notices) {
      const all = [...diagnostics(error ? [error] : [], "error"), ...diagnostics(notices, "warning")];
      view.dispatch(setDiagnostics(view.state, all));
    },
    select(span) {
      const { from, to } = within(span);
      view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
      view.focus();
    },
    destroy: () => view.destroy(),
  };
}
