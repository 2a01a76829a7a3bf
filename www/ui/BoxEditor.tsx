import { type Box, preview } from "likeness";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { inside, rectOf } from "./boxes.ts";
import { IconButton } from "./Icon.tsx";
import { type Photo, useBlobUrl } from "./photo.ts";
import { type Editing, useGestures } from "./useGestures.ts";
import { useTask } from "./useTask.ts";
import { useViewport, type Viewport } from "./useViewport.ts";

interface ShownBox {
  box: Box;
  caption?: string;
  colour?: string;
  /** A class for the box's look. */
  kind?: string;
}

interface Props extends Editing {
  photo: Photo;
  boxes: ShownBox[];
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
  const { drag, cursor, handlers } = useGestures(
    photo,
    boxes.map(({ box }) => box),
    viewport,
    editing,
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
        aria-label={`${photo.file.name}. ${HELP}`}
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
          {boxes.map((shown, index) => (
            <Outline
              key={index}
              {...shown}
              box={(drag?.index === index && drag.box) || shown.box}
              selected={index === editing.selected}
              unit={viewport.unit}
            />
          ))}
          {drag?.box && drag.index === undefined && <Outline box={drag.box} unit={viewport.unit} />}
        </svg>
      </div>
      {zoomable && (
        <div class="zoom">
          <IconButton icon="minus" label="Zoom out (-)" onClick={() => viewport.move(1 / 1.5)} />
          <IconButton icon="fit" label="Fit (0)" onClick={() => viewport.move(0)} />
          <IconButton icon="plus" label="Zoom in (+)" onClick={() => viewport.move(1.5)} />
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
      return preview(photo.file, { box, signal });
    },
    [photo, wanted, ...box],
  );
  const url = useBlobUrl(detail?.blob);
  return url ? <image href={url} {...rectOf(box)} preserveAspectRatio="none" /> : null;
}

function Outline({
  box,
  caption,
  colour,
  kind = "",
  selected,
  unit,
}: ShownBox & { selected?: boolean; unit: number }) {
  const [x0, y0, x1, y1] = box;
  const corners = selected ? [x0, x1].flatMap((cx) => [y0, y1].map((cy) => ({ cx, cy }))) : [];
  return (
    <g class={`outline ${kind} ${selected ? "selected" : ""}`} style={{ color: colour }}>
      <rect class="halo" {...rectOf(box)} />
      <rect {...rectOf(box)} />
      {corners.map((corner, index) => (
        <circle key={index} {...corner} r={4.5 * unit} />
      ))}
      {caption && (
        <text transform={`translate(${x0} ${y0}) scale(${unit})`} x="5" y={y0 < 20 * unit ? 16 : -7}>
          {caption}
        </text>
      )}
    </g>
  );
}
