// Typesetting by KaTeX, with its fonts inside. It is loaded when the first formula is shown.

import katex from "katex";
import ams from "katex/dist/fonts/KaTeX_AMS-Regular.woff2";
import calligraphic from "katex/dist/fonts/KaTeX_Caligraphic-Regular.woff2";
import mainItalic from "katex/dist/fonts/KaTeX_Main-Italic.woff2";
import main from "katex/dist/fonts/KaTeX_Main-Regular.woff2";
import mathItalic from "katex/dist/fonts/KaTeX_Math-Italic.woff2";
import size1 from "katex/dist/fonts/KaTeX_Size1-Regular.woff2";
import size2 from "katex/dist/fonts/KaTeX_Size2-Regular.woff2";
import size3 from "katex/dist/fonts/KaTeX_Size3-Regular.woff2";
import size4 from "katex/dist/fonts/KaTeX_Size4-Regular.woff2";
import rules from "katex/dist/katex.min.css" with { type: "text" };

// Fonts go to the document, since a shadow root cannot declare any.
const fonts = [
  ["AMS", ams],
  ["Caligraphic", calligraphic],
  ["Main", main],
  ["Main", mainItalic, "italic"],
  ["Math", mathItalic, "italic"],
  ["Size1", size1],
  ["Size2", size2],
  ["Size3", size3],
  ["Size4", size4],
];
for (const [name, url, style = "normal"] of fonts) {
  document.fonts.add(new FontFace(`KaTeX_${name}`, `url(${url})`, { style }));
}

const sheet = new CSSStyleSheet();
sheet.replaceSync(rules.replace(/@font-face\{[^}]*\}/g, ""));

/** Fills an element with a formula. No command in it can make a link, load a file or set an attribute. */
export function typeset(element: HTMLElement, tex: string): void {
  const root = element.getRootNode() as Document | ShadowRoot;
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  const options = { throwOnError: false, trust: false, strict: false, maxSize: 10, maxExpand: 2000 };
  // `render` refuses a host page that has no doctype. Markup serves there, but a strict CSP would drop its styles.
  if (document.compatMode === "CSS1Compat") katex.render(tex, element, options);
  else element.innerHTML = katex.renderToString(tex, options);
}
