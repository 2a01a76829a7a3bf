import type { Sendable } from "../images.ts";
import type { MeasuredImage, Measurement } from "../measure.ts";
import type { Outlined, OutlineOptions, Prompt } from "../outline.ts";
import type { Scale } from "../project.ts";
import type { Outline } from "../types.ts";
import * as wasm from "../wasm/likeness.js";
import { open, withPicture } from "./picture.ts";

/** An image, and a number that stands for it if it can never change. */
export interface KnownImage {
  image: Sendable;
  id?: number;
}

/** Another image is kept beside the newest only if that one has at most this many pixels. */
const MOST_PIXELS = 16e6;

/** The outliners of the last two images, such as the one on screen and the next. The newest is last. */
const recent = new Map<number | string, wasm.Outliner>();

function keyOf({ image, id }: KnownImage): number | string {
  if (id !== undefined) return id;
  if (!("data" in image)) return `${wasm.fingerprint(image as Uint8Array)}`;
  return `${image.width} ${image.height} ${wasm.fingerprint(image.data as Uint8Array)}`;
}

async function outlinerOf(known: KnownImage): Promise<wasm.Outliner> {
  const key = keyOf(known);
  let outliner = recent.get(key);
  if (!outliner) {
    for (const [oldKey, old] of recent) {
      if (recent.size === 1 && old.pixels <= MOST_PIXELS) break;
      old.free();
      recent.delete(oldKey);
    }
    outliner = new wasm.Outliner(await open(known.image));
  }
  recent.delete(key);
  recent.set(key, outliner);
  return outliner;
}

export const prepareOutlines = async (image: KnownImage, options: OutlineOptions) =>
  (await outlinerOf(image)).prepare(options);

export const batchPrompts = async (
  image: KnownImage,
  prompts: Prompt[],
  options: OutlineOptions,
): Promise<number[][]> => (await outlinerOf(image)).batches(prompts, options);

export const outline = async (
  image: KnownImage,
  prompts: Prompt[],
  options: OutlineOptions,
): Promise<Outlined[]> => (await outlinerOf(image)).outline(prompts, options);

export const measure = (image: Sendable, outlines: (Outline | null | undefined)[], scale?: Scale) =>
  withPicture(image, (picture): (Measurement | null)[] => wasm.measure(picture, outlines, scale));

export const measurementsCsv = (images: MeasuredImage[]) => wasm.measurementsCsv(images);
