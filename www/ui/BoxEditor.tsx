import { preview } from "likeness";
import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { inside, rectOf } from "./boxes.ts";
import { readable } from "./database.ts";
import { IconButton } from "./Icon.tsx";
import { type Photo, useBlobUrl } from "./photo.ts";
import { Caption, Handled, type Shape, Shapes } from "./Shapes.tsx";
import { type Editing, useGestures } from "./useGestures.ts";
import { useTask } from "./useTask.ts";
import { useViewport, type Viewport } from "./useViewport.ts";

interface Props extends Editing {
  photo: Photo;
  boxes: Shape[];
  /** Whether the wheel zooms, and buttons for zoom are shown. Keys and pinching always work. */
  zoomable?: boolean;
  /** SVG over the photo, in its pixels. */
  children?: ComponentChildren;
}

const HELP = "Drag or press B to draw a box. Arrows move it, Shift and arrows resize it, Delete removes it.";

/** An image that fills its parent, on which boxes are drawn and changed. Give each photo its own `key`. */
export function BoxEditor({ photo, boxes, zoomable, children, ...editing }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const viewport = useViewport(element, photo);
  const { drag, aim, cursor, handlers } = useGestures(photo, boxes, viewport, editing);
  const [{ selected, tool }, { unit }] = [editing, viewport];
  const chosen = selected === undefined ? undefined : boxes[selected];
  const moved = drag?.index === undefined ? undefined : drag.box;
  // A tool shows the selected outline in its own way.
  const showsHandles = !tool || !chosen?.outline;
  const layer = useMemo(
    () => <Shapes shapes={boxes.filter((shape) => shape !== chosen || (shape.outline && !tool))} />,
    [boxes, chosen, !tool],
  );
  const { x, y, width, height } = rectOf(viewport.view);
  function onWheel(event: WheelEvent) {
    event.preventDefault();
    viewport.move(2 ** (-event.deltaY / (event.ctrlKey ? 100 : 400)), viewport.toImage(event));
  }
  return (
    <div class="box-editor">
      <div
        ref={element}
        role="application"
        aria-label={`${photo.file.name}. ${tool?.help ?? HELP}`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes keys of its own
        tabIndex={0}
        style={{ cursor }}
        onWheel={zoomable ? onWheel : undefined}
        {...handlers}
      >
        <svg viewBox={`${x} ${y} ${width} ${height}`} aria-hidden="true">
          <image
            href={useBlobUrl(photo.blob)}
            width={photo.width}
            height={photo.height}
            preserveAspectRatio="none"
          />
          <Detail photo={photo} viewport={viewport} />
          {children}
          {layer}
          {chosen && showsHandles && <Handled {...chosen} box={moved ?? chosen.box} unit={unit} />}
          {boxes.map((shape, index) => shape.caption && <Caption key={index} {...shape} unit={unit} />)}
          {drag?.box && drag.index === undefined && <Shapes shapes={[{ box: drag.box }]} />}
          {tool?.overlay(unit)}
          {aim && (
            <path
              class="aim"
              d={`M${aim[0] - 9 * unit} ${aim[1]}h${18 * unit}M${aim[0]} ${aim[1] - 9 * unit}v${18 * unit}`}
            />
          )}
        </svg>
      </div>
      {zoomable && (
        <div class="zoom">
          {chosen && (
            <IconButton
              icon="search"
              label="Zoom to the selected box (F)"
              onClick={() => viewport.frame(chosen.box)}
            />
          )}
          <IconButton icon="minus" repeats label="Zoom out (-)" onClick={() => viewport.move(1 / 1.5)} />
          <IconButton icon="fit" label="Fit (0)" onClick={() => viewport.move(0)} />
          <IconButton icon="plus" repeats label="Zoom in (+)" onClick={() => viewport.move(1.5)} />
        </div>
      )}
    </div>
  );
}

/** The part in view at full sharpness, once zooming into a large photo has paused. */
function Detail({ photo, viewport }: { photo: Photo; viewport: Viewport }) {
  const box = inside(viewport.view, photo);
  const wanted = viewport.zoom > 1.5 && Math.max(photo.width, photo.height) > 2048;
  const detail = useTask(
    async (signal) => {
      if (!wanted) return undefined;
      await new Promise((resolve) => setTimeout(resolve, 250));
      return preview(readable(photo.file), { box, signal });
    },
    [photo, wanted, ...box],
  );
  const url = useBlobUrl(detail?.blob);
  return url ? <image href={url} {...rectOf(box)} preserveAspectRatio="none" /> : null;
}
