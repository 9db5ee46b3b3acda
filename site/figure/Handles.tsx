// The grips by which a window is resized and moved.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Range, Window } from "./description.ts";
import type { Frame } from "./pen.ts";
import { pointIn } from "./pointer.ts";
import { clamp } from "./primitives.ts";
import { numeral, plain } from "./text.ts";

type Part = "start" | "whole" | "end";

/** The narrowest that a window can be dragged, and the move of one key press, in pixels. */
const notch = 12;

const keyMoves: Record<string, number> = { ArrowLeft: -notch, ArrowDown: -notch, ArrowRight: notch, ArrowUp: notch };

/** The pixels of a window's ends after one part of it has moved by `shift`, within the plot. */
function moved([start, end]: Range, part: Part, shift: number, { box }: Frame): Range {
  if (part === "start") return [Math.max(box.left, Math.min(start + shift, end - notch)), end];
  if (part === "end") return [start, Math.min(box.right, Math.max(end + shift, start + notch))];
  const allowed = clamp(shift, box.left - start, box.right - end);
  return [start + allowed, end + allowed];
}

/** How far across its plot the pointer on a grip is. */
const across = (event: PointerEvent & { currentTarget: HTMLElement }): number =>
  pointIn(event.currentTarget.parentElement as HTMLElement, event)[0];

export function Handles({ window, frame }: { window: Window; frame: Frame }): JSX.Element {
  const { box, x } = frame;
  const inside = (value: number): number => clamp(x.to(value), box.left, box.right);
  const [start, end] = [inside(window.range[0]), inside(window.range[1])];
  const drag = useRef<{ from: number; ends: Range } | null>(null);

  const grip = (part: Part, left: number, width: number): JSX.Element => {
    const change = (ends: Range, shift: number): void => {
      const [low, high] = moved(ends, part, shift, frame);
      window.onChange?.([
        part === "end" ? window.range[0] : x.from(low),
        part === "start" ? window.range[1] : x.from(high),
      ]);
    };
    return (
      <div
        class={`figure-grip figure-grip-${part}`}
        style={{
          left: `${left}px`,
          width: `${width}px`,
          top: `${box.top}px`,
          height: part === "whole" ? undefined : `${box.bottom - box.top}px`,
        }}
        role="slider"
        tabIndex={0}
        aria-label={`${plain(window.label ?? "Window")}: ${part === "whole" ? "position" : part}`}
        aria-valuemin={x.domain[0]}
        aria-valuemax={x.domain[1]}
        aria-valuenow={window.range[part === "end" ? 1 : 0]}
        aria-valuetext={window.range.map((value) => plain(numeral(value, 3))).join(" to ")}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          drag.current = { from: across(event), ends: [start, end] };
        }}
        onPointerMove={(event) => drag.current && change(drag.current.ends, across(event) - drag.current.from)}
        onLostPointerCapture={() => {
          drag.current = null;
        }}
        onKeyDown={(event) => {
          const shift = keyMoves[event.key];
          if (!shift) return;
          event.preventDefault();
          change([start, end], shift);
        }}
      />
    );
  };

  return (
    <>
      {grip("start", start - 7, 14)}
      {grip("whole", start + 7, Math.max(0, end - start - 14))}
      {grip("end", end - 7, 14)}
    </>
  );
}
