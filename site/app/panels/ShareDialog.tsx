// A lab as a link, and as markup for another page.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { markup } from "../../embed/markup.ts";
import { copyText } from "../clipboard.ts";
import { useLoaded } from "../hooks.ts";
import type { Lab } from "../lab/lab.ts";
import { encodeLink } from "../store/link.ts";
import { Dialog } from "../widgets/index.ts";

function Copyable({ label, text, rows }: { label: string; text: string; rows: number }): JSX.Element {
  const [outcome, setOutcome] = useState("");
  const copy = async (): Promise<void> => {
    try {
      await copyText(text);
      setOutcome("Copied.");
    } catch {
      setOutcome("The browser would not copy it. Select the text, and copy it yourself.");
    }
  };
  return (
    <div class="copyable">
      <h3>{label}</h3>
      <span class="note" role="status">
        {outcome}
      </span>
      <button type="button" aria-label={`Copy: ${label}`} onClick={copy}>
        Copy
      </button>
      <textarea
        readOnly
        rows={rows}
        aria-label={label}
        value={text}
        onFocus={(event) => event.currentTarget.select()}
      />
    </div>
  );
}

export function ShareDialog({ lab, onClose }: { lab: Lab; onClose(): void }): JSX.Element {
  const settings = lab.settings.peek();
  const { value: fragment, error } = useLoaded(() => encodeLink(settings), []);
  const page = location.href.replace(/[?#].*/s, "");
  const frame = `<iframe src="${page}?embed#${fragment}" sandbox="allow-scripts allow-downloads" title="Monro" width="100%" height="720"></iframe>`;
  return (
    <Dialog title="Share" onClose={onClose}>
      {error && <p class="fault">{error}</p>}
      {fragment && (
        <>
          <p class="note">
            The link itself holds the model, its parameters, the seed and the view. Nothing is uploaded.
          </p>
          <Copyable label="Link" text={`${page}#${fragment}`} rows={3} />
          <Copyable label="As a frame in your page" text={frame} rows={3} />
          <Copyable
            label="As an element in your page"
            text={markup(settings, new URL("monro-lab.js", page))}
            rows={5}
          />
        </>
      )}
    </Dialog>
  );
}
