import type { Box, Point } from "likeness";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import {
  areaOf,
  clamp,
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

/** A click, a tap, or a key pressed at the keyboard's crosshair. */
export interface Tap {
  /** How near counts as on a thing. */
  reach: number;
  /** With Shift. */
  adds: boolean;
  /** With Alt, the right button, or X. */
  removes: boolean;
  /** The part of the image that is on screen. */
  view: Box;
}

/** Another use of the pointer than handling boxes. Places are in the image's pixels. */
export interface Tool {
  /** For screen readers. */
  help: string;
  /** Whether a drag draws a box. Otherwise it pans. */
  drawsBoxes?: boolean;
  tap(at: Point, how: Tap): void;
  hover?(at?: Point, view?: Box): void;
  /** Takes over a drag that starts here. It is told each place, and nothing if the drag is called off. */
  grab?(at: Point, reach: number): ((to: Point | undefined, isLast: boolean) => void) | undefined;
  /** Gives true if it has a use for the key. `by` is an arrow's step. */
  press?(event: KeyboardEvent, by: Point | undefined): boolean;
  overlay(unit: number): ComponentChildren;
}

/** What the user may do to the boxes of an image. Boxes are named by their index. */
export interface Editing {
  selected?: number;
  tool?: Tool;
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
/** Pixels of the screen within which a handle can be taken. */
const REACH = { mouse: 7, touch: 16 };
const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const ZOOM_KEYS: Record<string, number> = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, "0": 0 };

const apart = (a: PointerEvent, b: PointerEvent) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** Mouse, touch and keys for drawing, moving and resizing boxes, and for zoom and pan. */
export function useGestures(size: Size, boxes: { box: Box }[], viewport: Viewport, editing: Editing) {
  const [drag, setDrag] = useState<Drag>();
  const [cursor, setCursor] = useState("crosshair");
  const pointers = useRef(new Map<number, PointerEvent>()).current;
  /** Where Space acts for a tool, once the keyboard is in use. */
  const [aim, setAim] = useState<Point>();
  /** A press that is a tool's tap unless it moves, and the tool's hold on it. */
  const press = useRef<{
    down: PointerEvent;
    hasMoved: boolean;
    follow?: ReturnType<NonNullable<Tool["grab"]>>;
  }>(undefined);
  const { selected, tool } = editing;
  const selectedBox = selected === undefined || tool ? undefined : boxes[selected]?.box;
  const { unit, toImage } = viewport;
  const view = inside(viewport.view, size);

  const reachOf = (event: PointerEvent) => (event.pointerType === "touch" ? REACH.touch : REACH.mouse) * unit;
  const gripUnder = (event: PointerEvent) =>
    selectedBox && gripAt(selectedBox, toImage(event), reachOf(event));
  const within = ([x, y]: Point): Point => [clamp(x, 0, size.width), clamp(y, 0, size.height)];

  function smallestAt(point: Point): number | undefined {
    const under = [...boxes.entries()].filter(([, { box }]) => gripAt(box, point, CLICK_PIXELS * unit));
    return under.sort(([, a], [, b]) => areaOf(a.box) - areaOf(b.box))[0]?.[0];
  }

  function onPointerDown(event: PointerEvent) {
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    const from = toImage(event);
    const grip = gripUnder(event);
    const isPlain = pointers.size === 1 && event.button === 0 && !event.shiftKey;
    press.current?.follow?.(undefined, true);
    const follow = isPlain ? tool?.grab?.(from, reachOf(event)) : undefined;
    const mayTap = tool && pointers.size === 1 && event.button !== 1;
    press.current = mayTap ? { down: event, hasMoved: false, follow } : undefined;
    setAim(undefined);
    if (!isPlain || (tool && !tool.drawsBoxes)) setDrag(undefined);
    else if (grip) setDrag({ index: selected, from, original: selectedBox as Box, grip });
    else setDrag({ from, original: [...from, ...from], grip: FAR_CORNER });
  }

  function onPointerMove(event: PointerEvent) {
    const before = pointers.get(event.pointerId);
    const [x, y] = toImage(event);
    if (!before) {
      tool?.hover?.(gripAt(view, [x, y], 0) && [x, y], view);
      return setCursor(cursorFor(gripUnder(event)));
    }
    pointers.set(event.pointerId, event);
    if (press.current) {
      press.current.hasMoved ||= apart(event, press.current.down) > CLICK_PIXELS;
      if (!press.current.hasMoved) return;
      if (press.current.follow) return press.current.follow(within([x, y]), false);
    }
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
    press.current?.follow?.(undefined, true);
    press.current = undefined;
    setDrag(undefined);
  }

  function onPointerUp(event: PointerEvent) {
    const pressed = press.current;
    onPointerCancel(event);
    if (pressed?.hasMoved) pressed.follow?.(within(toImage(event)), true);
    else if (pressed) {
      const [adds, removes] = [event.shiftKey, event.altKey || event.button === 2];
      return tool?.tap(within(toImage(pressed.down)), { reach: reachOf(event), adds, removes, view });
    }
    if (!drag) return;
    if (!drag.box) editing.onSelect?.(smallestAt(drag.from));
    // The boxes can change during a drag, as when a search reaches the photo.
    else if (drag.index !== undefined) {
      if (selected !== undefined) editing.onChange(selected, drag.box);
    } else if (Math.min(rectOf(drag.box).width, rectOf(drag.box).height) > 1) editing.onDraw(drag.box);
  }

  /** Arrows move a tool's crosshair, and Space taps there. */
  function aimOrTap(event: KeyboardEvent, by: Point | undefined): boolean {
    if (!tool || !(by || event.key === " " || event.key === "x")) return false;
    const [x0, y0, x1, y1] = viewport.view;
    const [x, y] = aim ?? [(x0 + x1) / 2, (y0 + y1) / 2];
    const at = within([x + (by?.[0] ?? 0), y + (by?.[1] ?? 0)]);
    setAim(at);
    if (by && !gripAt(viewport.view, at, -8 * unit)) viewport.move(1, undefined, [-by[0], -by[1]]);
    if (by) tool.hover?.(at, view);
    else if (!event.repeat)
      tool.tap(at, { reach: REACH.mouse * unit, adds: event.shiftKey, removes: event.key === "x", view });
    return true;
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey) return;
    const [arrow, zoom] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    const step = event.altKey ? 1 : Math.max(1, 8 * unit);
    const by: Point | undefined = arrow && [arrow[0] * step, arrow[1] * step];
    const chosen = boxes[selected ?? -1];
    if (zoom !== undefined) viewport.move(zoom);
    else if (event.key === "f" && chosen) viewport.frame(chosen.box);
    else if (tool?.press?.(event, by) || aimOrTap(event, by)) {
      // The tool has had it.
    } else if (event.key.toLowerCase() === "b") {
      if (!event.repeat) editing.onDraw(middleOf(viewport.view, size));
    } else if (selected !== undefined && selectedBox && by) {
      editing.onChange(selected, dragged(selectedBox, event.shiftKey ? FAR_CORNER : WHOLE, by, size));
    } else if (by && viewport.zoom > 1) viewport.move(1, undefined, [-6 * by[0], -6 * by[1]]);
    else if (selected !== undefined && ["Delete", "Backspace"].includes(event.key))
      editing.onRemove(selected);
    else return;
    event.preventDefault();
  }

  return {
    drag,
    aim: tool && aim,
    cursor,
    handlers: {
      onPointerDown,
      onPointerMove,
      onPointerUp,
      onPointerCancel,
      onKeyDown,
      onPointerLeave: () => tool?.hover?.(),
      onContextMenu: (event: Event) => tool && event.preventDefault(),
    },
  };
}

function middleOf([x0, y0, x1, y1]: Box, size: Size): Box {
  const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
  const half = Math.min(x1 - x0, y1 - y0) / 6;
  return inside([x - half, y - half, x + half, y + half], size);
}
