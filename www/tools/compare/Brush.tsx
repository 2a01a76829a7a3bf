// Painting over the pixels to ignore.

import type { Box, Pixels, Point } from "likeness";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { rectOf } from "../../ui/boxes.ts";
import { type Photo, useBlobUrl } from "../../ui/photo.ts";

/** Points in pixels of the image. */
export type Stroke = Point[];

/** The brush's width, as a share of the image's longer side. */
const WIDTH = 0.07;
const MASK_SIDE = 1024;

const longerSide = ({ width, height }: Photo) => Math.max(width, height);
const pathOf = (stroke: Stroke) => `M${stroke[0]} L${stroke.join(" ")} l0.01 0`;

/** The strokes as white paint on transparency. */
export function maskOf(strokes: Stroke[], photo: Photo): Pixels {
  const scale = Math.min(1, MASK_SIDE / longerSide(photo));
  const [width = 1, height = 1] = [photo.width, photo.height].map((side) =>
    Math.max(1, Math.round(side * scale)),
  );
  const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.scale(scale, scale);
  Object.assign(context, {
    strokeStyle: "#fff",
    lineWidth: WIDTH * longerSide(photo),
    lineCap: "round",
    lineJoin: "round",
  });
  for (const stroke of strokes) context.stroke(new Path2D(pathOf(stroke)));
  return context.getImageData(0, 0, width, height);
}

interface Props {
  photo: Photo;
  box?: Box;
  strokes: Stroke[];
  onStrokes(strokes: Stroke[]): void;
  children: ComponentChildren;
}

export function Brush({ photo, box, strokes, onStrokes, children }: Props) {
  const [wet, setWet] = useState<Stroke>();
  function extend(event: PointerEvent, stroke: Stroke) {
    const toImage = (event.currentTarget as SVGSVGElement).getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toImage);
    setWet([...stroke, [x, y]]);
  }
  function start(event: PointerEvent) {
    if (event.button !== 0) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    extend(event, []);
  }
  function finish() {
    if (wet) onStrokes([...strokes, wet]);
    setWet(undefined);
  }
  return (
    <div class="box-picker">
      <svg
        class="brush"
        viewBox={`0 0 ${photo.width} ${photo.height}`}
        role="img"
        aria-label={`${photo.file.name}. Drag to paint over what to ignore.`}
        onPointerDown={start}
        onPointerMove={(event) => wet && extend(event, wet)}
        onPointerUp={finish}
        onPointerCancel={() => setWet(undefined)}
      >
        <image
          href={useBlobUrl(photo.blob)}
          width={photo.width}
          height={photo.height}
          preserveAspectRatio="none"
        />
        {children}
        <path
          d={[...strokes, ...(wet ? [wet] : [])].map(pathOf).join(" ")}
          stroke-width={WIDTH * longerSide(photo)}
        />
        <g class="outline">{box && <rect {...rectOf(box)} />}</g>
      </svg>
    </div>
  );
}
