// The geometry of editing a box.

import type { Box, Point } from "likeness";

export interface Size {
  width: number;
  height: number;
}

/** Which of a box's four edges follow the pointer. */
export type Grip = [x0: 0 | 1, y0: 0 | 1, x1: 0 | 1, y1: 0 | 1];

export const WHOLE: Grip = [1, 1, 1, 1];
export const FAR_CORNER: Grip = [0, 0, 1, 1];

export const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(most, value));

/** A box as the attributes of an SVG `rect` or `image`. */
export const rectOf = ([x0, y0, x1, y1]: Box) => ({ x: x0, y: y0, width: x1 - x0, height: y1 - y0 });

/** The box with its gripped edges moved, on whole pixels, inside the image. */
export function dragged([x0, y0, x1, y1]: Box, grip: Grip, [dx, dy]: Point, { width, height }: Size): Box {
  function span(
    low: number,
    high: number,
    lowMoves: number,
    highMoves: number,
    by: number,
    limit: number,
  ): Point {
    const step = lowMoves && highMoves ? clamp(by, -low, limit - high) : by;
    const a = clamp(Math.round(low + lowMoves * step), 0, limit);
    const b = clamp(Math.round(high + highMoves * step), 0, limit);
    const start = Math.min(a, b, limit - 1);
    return [start, Math.max(a, b, start + 1)];
  }
  const [left, right] = span(x0, x1, grip[0], grip[2], dx, width);
  const [top, bottom] = span(y0, y1, grip[1], grip[3], dy, height);
  return [left, top, right, bottom];
}

/** The part of a box that lies in the image, on whole pixels. */
export const inside = (box: Box, size: Size) => dragged(box, FAR_CORNER, [0, 0], size);

/** The edges of `box` that lie within `reach` of a point: all four if it is merely inside, none if outside. */
export function gripAt([x0, y0, x1, y1]: Box, [x, y]: Point, reach: number): Grip | undefined {
  if (x < x0 - reach || x > x1 + reach || y < y0 - reach || y > y1 + reach) return undefined;
  const inward = Math.min(reach, (x1 - x0) / 4, (y1 - y0) / 4);
  const grip = [x < x0 + inward, y < y0 + inward, x > x1 - inward, y > y1 - inward].map(Number) as Grip;
  return grip.includes(1) ? grip : WHOLE;
}

/** Polygons, each `[x, y, x, y, ...]`, as an SVG path. */
export const pathOf = (outline: number[][]) => outline.map((polygon) => `M${polygon.join(" ")}Z`).join("");

export const cornersOf = ([x0, y0, x1, y1]: Box) => [[x0, y0, x1, y0, x1, y1, x0, y1]];

export const areaOf = ([x0, y0, x1, y1]: Box) => (x1 - x0) * (y1 - y0);

export function cursorFor(grip: Grip | undefined): string {
  if (!grip) return "crosshair";
  if (grip === WHOLE) return "move";
  return `${grip[1] ? "n" : grip[3] ? "s" : ""}${grip[0] ? "w" : grip[2] ? "e" : ""}-resize`;
}
