// One step of an explanation on a canvas: the example on the left, the searched photo on the right.

import type { Box, Point, Step } from "likeness";
import { rectOf } from "../../ui/boxes.ts";

interface Panel {
  bitmap: ImageBitmap;
  /** The part of the full-size image that the bitmap shows. */
  region: Box;
}

type Context = CanvasRenderingContext2D;
type Place = (point: Point) => Point;

const [WIDTH, HEIGHT, EXAMPLE_WIDTH, GAP] = [2000, 1000, 560, 60];
const [SEGMENT, KEYPOINT, PRIOR, RESULT] = ["#7db9ff", "#ffe066", "#ffb740", "#35e0c2"];

/** Draws a panel in the middle of a column, and gives the mapping from its image to the canvas. */
function paintPanel(context: Context, { bitmap, region }: Panel, left: number, room: number) {
  const { x, y, width, height } = rectOf(region);
  const scale = Math.min(room / width, HEIGHT / height);
  const frame = [
    left + (room - width * scale) / 2,
    (HEIGHT - height * scale) / 2,
    width * scale,
    height * scale,
  ] as const;
  context.drawImage(bitmap, ...frame);
  context.fillStyle = "#0004";
  context.fillRect(...frame);
  const place: Place = ([across, down]) => [frame[0] + (across - x) * scale, frame[1] + (down - y) * scale];
  return { place, scale, frame };
}

function stroke(context: Context, colour: string, width: number, trace: () => void) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.beginPath();
  trace();
  context.stroke();
}

function line(context: Context, colour: string, from: Point, to: Point) {
  stroke(context, colour, 3, () => {
    context.moveTo(...from);
    context.lineTo(...to);
  });
}

const dot = (context: Context, colour: string, at: Point, radius = 4) =>
  stroke(context, colour, radius, () => context.arc(...at, radius / 2, 0, 2 * Math.PI));

function heatMap({ width, height, values }: NonNullable<Step["heat"]>): OffscreenCanvas {
  const pixels = Uint8ClampedArray.from(values.flatMap((value) => [255, 60 + 170 * value, 40, 220 * value]));
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d")?.putImageData(new ImageData(pixels, width, height), 0, 0);
  return canvas;
}

export function paintStep(canvas: HTMLCanvasElement, example: Panel, target: Panel, step: Step): void {
  [canvas.width, canvas.height] = [WIDTH, HEIGHT];
  const context = canvas.getContext("2d") as Context;
  const left = paintPanel(context, example, 0, EXAMPLE_WIDTH).place;
  const {
    place: right,
    scale,
    frame,
  } = paintPanel(context, target, EXAMPLE_WIDTH + GAP, WIDTH - EXAMPLE_WIDTH - GAP);
  if (step.heat) context.drawImage(heatMap(step.heat), ...frame);
  for (const [from, to] of step.exampleSegments) line(context, SEGMENT, left(from), left(to));
  for (const [from, to] of step.segments) line(context, SEGMENT, right(from), right(to));
  for (const point of [...step.exampleKeypoints.map(left), ...step.keypoints.map(right)])
    dot(context, KEYPOINT, point);
  for (const { from, to, strength } of step.matches) {
    // The hue goes round the example's middle, so that each end of a match shows where the other is.
    const [x, y] = left(from);
    const colour = `hsl(${Math.atan2(y - HEIGHT / 2, x - EXAMPLE_WIDTH / 2)}rad 95% 68%)`;
    context.globalAlpha = 0.05 + 0.25 * strength;
    line(context, colour, [x, y], right(to));
    context.globalAlpha = 0.4 + 0.6 * strength;
    for (const end of [left(from), right(to)]) dot(context, colour, end, 8);
  }
  context.globalAlpha = 1;
  if (step.ellipse) {
    const { centre, radii, angle } = step.ellipse;
    stroke(context, PRIOR, 5, () =>
      context.ellipse(...right(centre), radii[0] * scale, radii[1] * scale, angle, 0, 2 * Math.PI),
    );
  }
  for (const [rank, box] of step.boxes.entries()) {
    const { x, y, width, height } = rectOf(box);
    stroke(context, RESULT, rank === 0 ? 7 : 3, () =>
      context.rect(...right([x, y]), width * scale, height * scale),
    );
  }
}
