// Where a pointer is, in a figure's own pixels.

import type { Point } from "./primitives.ts";

/** A pointer's place in an element, which the page round it may have scaled, as a slide deck does. */
export function pointIn(element: HTMLElement, { clientX, clientY }: MouseEvent): Point {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [((clientX - left) * element.offsetWidth) / width, ((clientY - top) * element.offsetHeight) / height];
}
