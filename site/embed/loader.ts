// The monro-lab.js of a hosted site. It loads the element of the build that is on the host now.
//
// A browser may keep this file long after a new build has removed the assets that it names, and a reload does not
// ask for it again. So it fetches itself past the cache, and follows that copy.

/** The element's module, from the build. */
declare const ELEMENT: string;

// Until the element is defined, the browser shows any bare text in it, which may give the theory away.
const sheet = new CSSStyleSheet();
sheet.replaceSync('monro-lab[theory="hidden"]:not(:defined) { visibility: hidden }');
document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];

const latest = await fetch(import.meta.url, { cache: "no-cache" })
  .then((response) => response.text())
  .catch(() => "");
await import(/"(\.\/assets\/[\w-]+\.js)"/.exec(latest)?.[1] ?? ELEMENT);

export {};
