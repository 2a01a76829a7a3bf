import { demandKeys } from "./error.ts";
import { sendable } from "./images.ts";
import { run } from "./pool.ts";
import type { Scale } from "./project.ts";
import type { Cancellable, ImageInput, Outline, Point } from "./types.ts";

export interface MeasureRequest extends Cancellable {
  image: ImageInput;
  outlines: (Outline | null | undefined)[];
  /** By default, lengths are in pixels. */
  scale?: Scale;
}

export interface Measurement {
  /** Without the holes, in square units. */
  area: number;
  /** Round the holes too. */
  perimeter: number;
  /** The sides of the smallest turned box: what callipers would read. */
  length: number;
  width: number;
  /** Of the ellipse that has the object's second moments. */
  axes: [major: number, minor: number];
  /** Of the major axis, in degrees anticlockwise from level, from 0 up to 180. */
  angle: number;
  /** The centroid, in pixels whatever the unit. */
  centre: Point;
  /** The mean, in 0..255. */
  colour: [red: number, green: number, blue: number];
  unit: string;
}

export interface MeasuredImage {
  file: string;
  objects: { label: string; measurement?: Measurement | null }[];
}

/** Measures each outline. One that is absent or covers no pixel gives `null`. This needs no model. */
export async function measure(request: MeasureRequest): Promise<{ measurements: (Measurement | null)[] }> {
  demandKeys(request, "the request", ["image", "outlines", "scale", "signal"]);
  const { image, outlines, scale, signal } = request ?? {};
  demandKeys(scale, "the scale", ["length", "unit"]);
  return { measurements: await run("measure", [await sendable(image), outlines, scale], { signal }) };
}

/** A CSV table with a row for each object. */
export const measurementsCsv = (images: MeasuredImage[], options?: Cancellable): Promise<string> =>
  run("measurementsCsv", [images], { signal: options?.signal });
