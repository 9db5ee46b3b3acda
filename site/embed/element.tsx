// <monro-lab>: a lab in any page, with its model written inside the element. See docs/site.md.

import { type JSX, render } from "preact";
import { useEffect } from "preact/hooks";
import { useLoaded, whenSeen } from "../app/hooks.ts";
import type { Settings } from "../app/lab/settings.ts";
import { useLab } from "../app/lab/useLab.ts";
import { loadPreset } from "../app/library.ts";
import { Workbench } from "../app/panels/Workbench.tsx";
import { followScheme } from "../app/theme.ts";
import { scheme } from "../figure/index.ts";
import rules from "./element.css?text";
import { keepKeys } from "./keys.ts";
import { settingsOf } from "./markup.ts";

const sheet = new CSSStyleSheet();
sheet.replaceSync(rules);

// Figures share one scheme a page, so the first element that names a theme sets it for all.
followScheme(() => document.querySelector("monro-lab[theme]")?.getAttribute("theme") ?? null);

async function read(element: HTMLElement): Promise<Settings> {
  // The parser adds an element to the page before it adds the text inside.
  if (document.readyState === "loading") await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  const preset = element.getAttribute("preset");
  return preset === null ? settingsOf(element) : settingsOf(element, (await loadPreset(preset)).text);
}

/** What each element showed when it left the page, for its return. */
const left = new WeakMap<HTMLElement, Settings>();

function Embedded({ element }: { element: HTMLElement }): JSX.Element {
  const { value: settings, error } = useLoaded(async () => left.get(element) ?? read(element), []);
  const lab = useLab(settings);
  useEffect(() => lab?.settings.subscribe((now) => left.set(element, now)), [lab]);
  return (
    <div class="embedded" data-scheme={scheme.value}>
      {error && <p class="fault">This lab did not open: {error}</p>}
      {lab && <Workbench lab={lab} level={2} />}
    </div>
  );
}

class MonroLab extends HTMLElement {
  readonly #root = this.attachShadow({ mode: "open" });
  #stopWaiting?: () => void;

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [sheet];
    keepKeys(this.#root);
  }

  connectedCallback(): void {
    this.#stopWaiting = whenSeen(this, () => render(<Embedded element={this} />, this.#root));
  }

  disconnectedCallback(): void {
    this.#stopWaiting?.();
    // An element that is only being moved is back by then, and goes on as it was.
    queueMicrotask(() => this.isConnected || render(null, this.#root));
  }
}

customElements.define("monro-lab", MonroLab);
