// Drawing a polygon by hand, and editing the vertices of the selected outline. It needs no model.

import type { Job, Point } from "likeness";
import { useLayoutEffect, useState } from "preact/hooks";
import { gripAt, pathOf } from "../../ui/boxes.ts";
import * as polygons from "../../ui/polygons.ts";
import type { Tap } from "../../ui/useGestures.ts";
import { edit, pen } from "./edits.ts";
import { select, selection, toolInHand } from "./selection.ts";
import { outlinedAt } from "./shapes.ts";
import type { EditorTool } from "./tool.ts";
import { colourOf } from "./work.ts";

const HELP =
  "Arrows move the crosshair, Space sets a vertex, Enter closes the polygon. " +
  "With an outline selected, [ and ] choose a vertex, arrows move it, I adds one, Delete removes it.";

export function usePolygonTool(view: Job.PhotoView): EditorTool {
  const [draft, setDraft] = useState<Point[]>([]);
  const [pointer, setPointer] = useState<Point>();
  const [dragged, setDragged] = useState<polygons.Outline>();
  const [chosen, choose] = useState<polygons.Vertex>();
  useLayoutEffect(() => setDraft([]), [view.file, toolInHand.value]);
  const selected = selection.value;
  useLayoutEffect(() => choose(undefined), [view.file, !selected]);
  const outline = draft.length > 0 ? undefined : selected?.shown.outline;
  const vertex = outline && chosen && polygons.pointAt(outline, chosen)?.length ? chosen : undefined;

  function reshape(next: polygons.Outline, kept?: polygons.Vertex) {
    if (!selected) return;
    const { target } = selected;
    const outcome = edit(
      next.length > 0 ? { reshape: { target, outline: next } } : { outline: [[target, null]] },
    );
    select(outcome.target ?? target);
    choose(kept);
  }

  /** A polygon that starts in the selected box becomes its outline, or a further piece of it. */
  function closeDraft() {
    if (draft.length < 3) return;
    const piece = draft.flat();
    if (selected) reshape([...(selected.shown.outline ?? []), piece]);
    else {
      const box = polygons.boundsOf([piece]);
      select(edit({ draw: { file: view.file, box, class: pen.value, outline: [piece] } }).target);
    }
    setDraft([]);
  }

  function tap(at: Point, { reach, adds, removes }: Tap) {
    if (draft.length > 0) {
      const isAtAnEnd = [draft[0], draft.at(-1)].some((end) => polygons.distance(end as Point, at) <= reach);
      if (removes) setDraft(draft.slice(0, -1));
      else if (!isAtAnEnd || draft.length < 3) setDraft([...draft, at]);
      else closeDraft();
      return;
    }
    const [near, edge] = outline
      ? [polygons.vertexNear(outline, at, reach), polygons.edgeNear(outline, at, reach)]
      : [];
    if (outline && near) return removes ? reshape(polygons.withoutVertex(outline, near)) : choose(near);
    if (removes) return;
    if (outline && edge) return reshape(polygons.withVertexAfter(outline, edge, at), [edge[0], edge[1] + 1]);
    const joinsSelected = selected && (adds || (!outline && gripAt(selected.shown.box, at, reach)));
    const other = joinsSelected ? undefined : outlinedAt(view, at);
    if (!joinsSelected) select(other);
    choose(undefined);
    if (!other) setDraft([at]);
  }

  function grab(at: Point, reach: number) {
    if (!outline) return undefined;
    const [near, edge] = [polygons.vertexNear(outline, at, reach), polygons.edgeNear(outline, at, reach)];
    if (!near && !edge) return undefined;
    const held: polygons.Vertex = near ?? [edge?.[0] as number, (edge?.[1] as number) + 1];
    const start = near ? outline : polygons.withVertexAfter(outline, edge as polygons.Vertex, at);
    return (to: Point | undefined, isLast: boolean) => {
      const next = to && polygons.withVertexMoved(start, held, to);
      setDragged(isLast ? undefined : next);
      if (isLast && next) reshape(next, held);
    };
  }

  const removeVertex = () => outline && vertex && reshape(polygons.withoutVertex(outline, vertex));

  function pressOnDraft(key: string): boolean {
    if (key === "Enter") closeDraft();
    else if (key === "Escape") setDraft([]);
    else if (key === "Backspace" || key === "Delete") setDraft(draft.slice(0, -1));
    else return false;
    return true;
  }

  function press({ key, repeat }: KeyboardEvent, by: Point | undefined): boolean {
    if (draft.length > 0) return pressOnDraft(key);
    if (!outline) return false;
    if (key === "[" || key === "]") {
      const all = polygons.allVertices(outline);
      const place = all.findIndex((other) => String(other) === String(vertex));
      choose(all.at(key === "]" ? (place + 1) % all.length : Math.max(place, 0) - 1));
      return true;
    }
    if (!vertex) return false;
    const [[x, y], next] = [
      polygons.pointAt(outline, vertex),
      polygons.pointAt(outline, polygons.following(outline, vertex)),
    ];
    if (by)
      reshape(
        polygons.withVertexMoved(outline, vertex, [Math.max(0, x + by[0]), Math.max(0, y + by[1])]),
        vertex,
      );
    else if (key === "i")
      reshape(polygons.withVertexAfter(outline, vertex, [(x + next[0]) / 2, (y + next[1]) / 2]), [
        vertex[0],
        vertex[1] + 1,
      ]);
    else if (key === "Delete" || key === "Backspace") repeat || removeVertex();
    else if (key === "Escape") choose(undefined);
    else return false;
    return true;
  }

  function overlay(unit: number) {
    const shape = dragged ?? selected?.shown.outline;
    const points = draft.length > 0 ? draft : (shape?.flatMap(polygons.verticesOf) ?? []);
    const marked = vertex && !dragged && outline && polygons.pointAt(outline, vertex);
    return (
      <g class="outline editing" style={{ color: colourOf(selected?.shown.class ?? pen.value ?? 0) }}>
        {shape && <path class="line" d={pathOf(shape)} />}
        {draft.length > 0 && (
          <path class="line" d={`M${[...draft, ...(pointer ? [pointer] : [])].join(" ")}`} />
        )}
        <path class="vertices" d={points.map((point) => `M${point}h0`).join("")} />
        {marked && <circle cx={marked[0]} cy={marked[1]} r={6 * unit} />}
      </g>
    );
  }

  const bar =
    draft.length > 0 ? (
      <>
        <button type="button" disabled={draft.length < 3} onClick={closeDraft}>
          Close the polygon
        </button>
        <button type="button" onClick={() => setDraft([])}>
          Discard
        </button>
      </>
    ) : vertex ? (
      <button type="button" onClick={removeVertex}>
        Delete the vertex
      </button>
    ) : (
      <span class="muted hint">
        {outline
          ? "Drag a vertex, or an edge to add one."
          : "Click round an object, or on an outline to edit it."}
      </span>
    );

  return { help: HELP, tap, grab, press, overlay, bar, hover: draft.length > 0 ? setPointer : undefined };
}
