// Keeps a lab's keys from the page round it. From outside a shadow root, a slide deck cannot tell that the reader is
// typing, and would turn its page.

/** The page still gets Tab, and the keys of a presenter's remote control unless they move through a text or a slider. */
function isForPage({ key, target }: KeyboardEvent): boolean {
  if (key === "Tab") return true;
  return ["PageUp", "PageDown"].includes(key) && !(target as Element).closest("input, textarea, select, .editor");
}

export function keepKeys(root: ShadowRoot): void {
  for (const type of ["keydown", "keypress", "keyup"]) {
    root.addEventListener(type, (event) => isForPage(event as KeyboardEvent) || event.stopPropagation());
  }
}
