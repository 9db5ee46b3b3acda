// Draws values on a grid: as coloured cells with a colour bar, or as a contour.

import { interpolateYlGnBu } from "d3-scale-chromatic";
import type { Contour, Heat, Range } from "./description.ts";
import { Extent } from "./extent.ts";
import { clipped, type Frame, strokeOf } from "./pen.ts";
import { type Box, clamp, corners, type Point, type Primitive } from "./primitives.ts";
import { cellEdges, isNumber, makeScale, widen } from "./scale.ts";

function extentOf(heat: Heat): Extent {
  const extent = new Extent(false);
  for (const row of heat.values) extent.add(row);
  return extent;
}

/** The values at the two ends of the colour bar. */
export function colorDomain(heat: Heat): Range {
  const extent = extentOf(heat);
  return widen(false, heat.domain ?? (extent.empty ? [0, 1] : [extent.low, extent.high]), 0);
}

/** The colour at a fraction of the way along the colour bar. */
function shade(fraction: number): string {
  return interpolateYlGnBu(0.05 + 0.75 * clamp(fraction, 0, 1));
}

/** An outline of the cell's own colour hides the seams that anti-aliasing leaves between cells. */
const solid = (color: string) => ({ fill: color, stroke: color, width: 1 });

/** The value of the nearest finished cell, which lends its colour to one that is still being computed. */
function standIn({ values }: Heat, i: number, j: number): number | null {
  for (let reach = 1; reach < Math.max(values.length, values[j].length); reach++) {
    for (let n = j - reach; n <= j + reach; n++) {
      const stride = Math.abs(n - j) === reach ? 1 : 2 * reach;
      for (let m = i - reach; values[n] && m <= i + reach; m += stride) {
        const value = values[n][m];
        if (value !== undefined) return value;
      }
    }
  }
  return null;
}

export function heatMarks(heat: Heat, frame: Frame): Primitive[] {
  // With no cell done, each would search the whole grid for a colour.
  if (heat.values.every((row) => row.every((value) => value === undefined))) return [];
  const xs = cellEdges(frame.x.log, heat.x).map(frame.x.to);
  const ys = cellEdges(frame.y.log, heat.y).map(frame.y.to);
  const fraction = makeScale(false, colorDomain(heat), [0, 1]).to;
  return heat.values.flatMap((row, j) =>
    row.flatMap((own, i) => {
      const value = own === undefined ? standIn(heat, i, j) : own;
      if (!isNumber(value)) return [];
      const [left, right, bottom, top] = [xs[i], xs[i + 1], ys[j], ys[j + 1]];
      return clipped([corners({ left, top, right, bottom })], solid(shade(fraction(value))), frame);
    }),
  );
}

/** A point on each end of the colour bar that some value lies beyond. */
export function colorTips(heat: Heat, box: Box): Primitive[] {
  const { low, high } = extentOf(heat);
  const fraction = makeScale(false, colorDomain(heat), [0, 1]).to;
  const tip = (y: number, reach: number, end: number): Primitive => ({
    kind: "path",
    lines: [
      [
        [box.left, y],
        [(box.left + box.right) / 2, y + reach],
        [box.right, y],
      ],
    ],
    fill: shade(end),
  });
  return [
    ...(fraction(low) < -0.01 ? [tip(box.bottom, 7, 0)] : []),
    ...(fraction(high) > 1.01 ? [tip(box.top, -7, 1)] : []),
  ];
}

/** The colours of a heat map, rising through a box. */
export function colorStrip(box: Box): Primitive[] {
  const slices = 96;
  const height = (box.bottom - box.top) / slices;
  return Array.from({ length: slices }, (_, i) => ({
    kind: "path",
    lines: [corners({ ...box, bottom: box.bottom - i * height, top: box.bottom - (i + 1) * height })],
    ...solid(shade((i + 0.5) / slices)),
  }));
}

/** Joins segments that share an end into polylines, so that dashes run on across cells. */
function join(segments: Point[][]): Point[][] {
  const same = (p?: Point, q?: Point): boolean => p?.[0] === q?.[0] && p?.[1] === q?.[1];
  const lines: Point[][] = [];
  for (let line of segments) {
    for (let i = lines.length - 1; i >= 0; i--) {
      const other = lines[i];
      if (same(other.at(-1), line[0])) line = [...other, ...line.slice(1)];
      else if (same(line.at(-1), other[0])) line = [...line, ...other.slice(1)];
      else continue;
      lines.splice(i, 1);
    }
    lines.push(line);
  }
  return lines;
}

/** Marching squares, in the units of the data. Each segment keeps the higher values on the same hand. */
export function contourLines(layer: Contour, logX: boolean, logY: boolean): Point[][] {
  const between = (log: boolean, a: number, b: number, t: number): number =>
    log && a > 0 && b > 0 ? a * (b / a) ** t : a + t * (b - a);
  const node = (i: number, j: number) => ({
    x: layer.x[i],
    y: layer.y[j],
    height: (layer.values[j][i] ?? Number.NaN) - layer.level,
  });
  const segments: Point[][] = [];
  for (let j = 1; j < layer.y.length; j++) {
    for (let i = 1; i < layer.x.length; i++) {
      const square = [node(i - 1, j - 1), node(i, j - 1), node(i, j), node(i - 1, j)];
      if (!square.every(({ height }) => isNumber(height))) continue;
      const rising: Point[] = [];
      const falling: Point[] = [];
      square.forEach((p, side) => {
        const q = square[(side + 1) % 4];
        if (p.height < 0 === q.height < 0) return;
        const [low, high] = p.height < 0 ? [p, q] : [q, p];
        const t = low.height / (low.height - high.height);
        (low === p ? rising : falling).push([between(logX, low.x, high.x, t), between(logY, low.y, high.y, t)]);
      });
      segments.push(...rising.map((start, n) => [start, falling[n]]));
    }
  }
  return join(segments);
}

export function contourMarks(layer: Contour, frame: Frame): Primitive[] {
  const lines = contourLines(layer, frame.x.log, frame.y.log).map((line) =>
    line.map(([x, y]): Point => [frame.x.to(x), frame.y.to(y)]),
  );
  const stroke = strokeOf(layer, frame);
  const halo = { stroke: frame.theme.paper, width: (stroke.width ?? 0) + 2, opacity: 0.85 };
  return [clipped(lines, halo, frame), clipped(lines, stroke, frame)];
}
