// The geometry of editing an outline: polygons, each `[x, y, x, y, ...]`.

import type { Box, Outline, Point } from "likeness";
import { clamp } from "./boxes.ts";

export type { Outline };

/** A polygon's index, and a vertex's within it. */
export type Vertex = [polygon: number, vertex: number];

export const verticesOf = (polygon: number[]) =>
  Array.from({ length: polygon.length / 2 }, (_, at) => polygon.slice(2 * at, 2 * at + 2) as Point);

export const pointAt = (outline: Outline, [polygon, vertex]: Vertex) =>
  outline[polygon]?.slice(2 * vertex, 2 * vertex + 2) as Point;

export const allVertices = (outline: Outline) =>
  outline.flatMap((polygon, index) => verticesOf(polygon).map((_, vertex): Vertex => [index, vertex]));

export const following = (outline: Outline, [polygon, vertex]: Vertex): Vertex => [
  polygon,
  (vertex + 1) % ((outline[polygon]?.length ?? 2) / 2),
];

export const distance = ([ax, ay]: Point, [bx, by]: Point) => Math.hypot(ax - bx, ay - by);

export function boundsOf(outline: Outline): Box {
  const points = outline.flatMap(verticesOf);
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** By the even-odd rule. */
export function contains(outline: Outline, [x, y]: Point): boolean {
  return outline.some((polygon) => {
    const points = verticesOf(polygon);
    const crosses = ([ax, ay]: Point, index: number) => {
      const [bx, by] = points.at(index - 1) as Point;
      return ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay);
    };
    return points.filter(crosses).length % 2 === 1;
  });
}

function nearest(outline: Outline, reach: number, away: (vertex: Vertex) => number): Vertex | undefined {
  const near = allVertices(outline).map((vertex) => ({ vertex, gap: away(vertex) }));
  return near.filter(({ gap }) => gap <= reach).sort((a, b) => a.gap - b.gap)[0]?.vertex;
}

export const vertexNear = (outline: Outline, at: Point, reach: number) =>
  nearest(outline, reach, (vertex) => distance(pointAt(outline, vertex), at));

/** The vertex at which the nearest edge starts. */
export const edgeNear = (outline: Outline, at: Point, reach: number) =>
  nearest(outline, reach, (vertex) => {
    const [[ax, ay], [bx, by]] = [pointAt(outline, vertex), pointAt(outline, following(outline, vertex))];
    const [dx, dy] = [bx - ax, by - ay];
    const along = clamp(((at[0] - ax) * dx + (at[1] - ay) * dy) / (dx * dx + dy * dy || 1), 0, 1);
    return distance([ax + along * dx, ay + along * dy], at);
  });

/** The two sides of a hole's seam share their ends, which move and go together so that it stays shut. */
function replaced(outline: Outline, vertex: Vertex, by: Point[]): Outline {
  const old = pointAt(outline, vertex);
  const points = verticesOf(outline[vertex[0]] as number[]);
  return outline.with(
    vertex[0],
    points.flatMap((point) => (distance(point, old) === 0 ? by : [point])).flat(),
  );
}

export const withVertexMoved = (outline: Outline, vertex: Vertex, to: Point) =>
  replaced(outline, vertex, [to]);

/** A polygon that is left with under three vertices goes too. */
export const withoutVertex = (outline: Outline, vertex: Vertex) =>
  replaced(outline, vertex, []).filter(({ length }) => length >= 6);

export const withVertexAfter = (outline: Outline, [polygon, vertex]: Vertex, at: Point) =>
  outline.with(polygon, (outline[polygon] as number[]).toSpliced(2 * vertex + 2, 0, ...at));
