import { LikenessError } from "../error.ts";
import type { Sendable } from "../images.ts";
import type { Detection, Example, Explanation, FinderOptions } from "../locate.ts";
import type { Method } from "../types.ts";
import { Finder } from "../wasm/likeness.js";
import { withPicture } from "./picture.ts";

export type SentExample = Omit<Example, "image"> & { image: Sendable };

/** Set by `prepareFinder`, which the pool runs before any other task here. */
let finder: Finder;

export async function prepareFinder(examples: SentExample[], options: FinderOptions): Promise<void> {
  const next = new Finder(options);
  for (const [index, { image, box, label = "object", negative = false }] of examples.entries()) {
    await withPicture(image, (picture) => next.addExample(picture, { box, label, negative })).catch(
      (error) => {
        next.free();
        throw error.code
          ? new LikenessError(error.code, `example ${index + 1}: ${error.message}`, index)
          : error;
      },
    );
  }
  finder?.free();
  finder = next;
}

export const describeFinder = (): { method: Method; defaultMinScore: number } => ({
  method: finder.method,
  defaultMinScore: finder.defaultMinScore,
});

export const find = (image: Sendable) =>
  withPicture(image, (picture) => ({
    width: picture.width,
    height: picture.height,
    detections: finder.find(picture) as Detection[],
  }));

export const explain = (image: Sendable) =>
  withPicture(image, (picture): Explanation => finder.explain(picture));
