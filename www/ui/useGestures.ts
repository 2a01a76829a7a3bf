import type { Box, Point } from "likeness";
import { useRef, useState } from "preact/hooks";
import {
  cursorFor,
  dragged,
  FAR_CORNER,
  type Grip,
  gripAt,
  inside,
  rectOf,
  type Size,
  WHOLE,
} from "./boxes.ts";
import type { Viewport } from "./useViewport.ts";

/** What the user may do to the boxes of an image. Boxes are named by their index. */
export interface Editing {
  selected?: number;
  onSelect?(index: number | undefined): void;
  onDraw(box: Box): void;
  onChange(index: number, box: Box): void;
  onRemove(index: number): void;
}

interface Drag {
  /** Absent for a new box. */
  index?: number;
  from: Point;
  original: Box;
  grip: Grip;
  /** Absent until the pointer has moved further than a click does. */
  box?: Box;
}

const CLICK_PIXELS = 4;
const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const ZOOM_KEYS: Record<string, number> = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, "0": 0 };

const apart = (a: PointerEvent, b: PointerEvent) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
const areaOf = (box: Box) => rectOf(box).width * rectOf(box).height;

/** Mouse, touch and keys for drawing, moving and resizing boxes, and for zoom and pan. */
export function useGestures(size: Size, boxes: Box[], viewport: Viewport, editing: Editing) {
  const [drag, setDrag] = useState<Drag>();
  const [cursor, setCursor] = useState("crosshair");
  const pointers = useRef(new Map<number, PointerEvent>()).current;
  const { selected } = editing;
  const selectedBox = selected === undefined ? undefined : boxes[selected];
  const { unit, toImage } = viewport;

  const gripUnder = (event: PointerEvent) =>
    selectedBox && gripAt(selectedBox, toImage(event), (event.pointerType === "touch" ? 16 : 7) * unit);

  function smallestAt(point: Point): number | undefined {
    const under = [...boxes.entries()].filter(([, box]) => gripAt(box, point, CLICK_PIXELS * unit));
    return under.sort(([, a], [, b]) => areaOf(a) - areaOf(b))[0]?.[0];
  }

  function onPointerDown(event: PointerEvent) {
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    const from = toImage(event);
    const grip = gripUnder(event);
    if (pointers.size > 1 || event.button !== 0 || event.shiftKey) setDrag(undefined);
    else if (grip) setDrag({ index: selected, from, original: selectedBox as Box, grip });
    else setDrag({ from, original: [...from, ...from], grip: FAR_CORNER });
  }

  function onPointerMove(event: PointerEvent) {
    const before = pointers.get(event.pointerId);
    if (!before) return setCursor(cursorFor(gripUnder(event)));
    pointers.set(event.pointerId, event);
    const [x, y] = toImage(event);
    if (drag) {
      const by: Point = [x - drag.from[0], y - drag.from[1]];
      const moved = drag.box || Math.hypot(...by) > CLICK_PIXELS * unit;
      return moved ? setDrag({ ...drag, box: dragged(drag.original, drag.grip, by, size) }) : undefined;
    }
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    const share = unit / pointers.size;
    const shift: Point = [(event.clientX - before.clientX) * share, (event.clientY - before.clientY) * share];
    viewport.move(other ? apart(event, other) / (apart(before, other) || 1) : 1, [x, y], shift);
  }

  function onPointerCancel(event: PointerEvent) {
    pointers.delete(event.pointerId);
    setDrag(undefined);
  }

  function onPointerUp(event: PointerEvent) {
    onPointerCancel(event);
    if (!drag) return;
    if (!drag.box) editing.onSelect?.(smallestAt(drag.from));
    // The boxes can change during a drag, as when a search reaches the photo.
    else if (drag.index !== undefined) {
      if (selected !== undefined) editing.onChange(selected, drag.box);
    } else if (Math.min(rectOf(drag.box).width, rectOf(drag.box).height) > 1) editing.onDraw(drag.box);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey) return;
    const [arrow, zoom] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    const step = event.altKey ? 1 : Math.max(1, 8 * unit);
    const by: Point | undefined = arrow && [arrow[0] * step, arrow[1] * step];
    if (zoom !== undefined) viewport.move(zoom);
    else if (event.key.toLowerCase() === "b") editing.onDraw(middleOf(viewport.view, size));
    else if (selected !== undefined && selectedBox && by) {
      editing.onChange(selected, dragged(selectedBox, event.shiftKey ? FAR_CORNER : WHOLE, by, size));
    } else if (by && viewport.zoom > 1) viewport.move(1, undefined, [-6 * by[0], -6 * by[1]]);
    else if (selected !== undefined && ["Delete", "Backspace"].includes(event.key))
      editing.onRemove(selected);
    else return;
    event.preventDefault();
  }

  return {
    drag,
    cursor,
    handlers: { onPointerDown, onPointerMove, onPointerUp, onPointerCancel, onKeyDown },
  };
}

function middleOf([x0, y0, x1, y1]: Box, size: Size): Box {
  const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
  const half = Math.min(x1 - x0, y1 - y0) / 6;
  return inside([x - half, y - half, x + half, y + half], size);
}
