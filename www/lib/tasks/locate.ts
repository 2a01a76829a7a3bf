import { LikenessError } from "../error.ts";
import type { Sendable } from "../images.ts";
import type { Counts, Detection, Example, Explanation, FinderOptions } from "../locate.ts";
import type { Method } from "../types.ts";
import { countsTable, Finder } from "../wasm/likeness.js";
import { withPicture } from "./picture.ts";

type Boxed = Omit<Example, "image">;

/** An image with its examples, each by its index, and with all its objects if it is wholly labelled. */
export interface TrainingImage {
  image: Sendable;
  examples: [number, Boxed][];
  boxes?: Boxed[];
}

/** Set by `prepareFinder`, which the pool runs before any other task here. */
let finder: Finder;
/** The indices of the finder's boxes among the caller's examples, in the order in which it was given them. */
let indices: (number | undefined)[] = [];

function replace(next: Finder, order: typeof indices): void {
  finder?.free();
  [finder, indices] = [next, order];
}

/** From a detector's file, or from what there is to learn. */
export async function prepareFinder(
  source: Uint8Array | TrainingImage[],
  options: FinderOptions,
): Promise<void> {
  if (source instanceof Uint8Array) return replace(Finder.fromDetector(source, options), []);
  const next = new Finder(options);
  const order: typeof indices = [];
  for (const { image, examples, boxes } of source) {
    let index = examples[0]?.[0];
    await withPicture(image, (picture) => {
      for (const [place, example] of examples) {
        index = place;
        next.addExample(picture, example);
        order.push(place);
      }
      index = undefined;
      if (boxes) next.addLabelled(picture, boxes);
      order.push(...(boxes ?? []).map(() => undefined));
    }).catch((error) => {
      next.free();
      const which = index === undefined ? "a labelled image" : `example ${index + 1}`;
      throw error.code ? new LikenessError(error.code, `${which}: ${error.message}`, index) : error;
    });
  }
  replace(next, order);
}

export const saveDetector = (): Uint8Array => finder.detector();

export const countsCsv = (images: [string, Counts][]): string => countsTable(images);

export const describeFinder = (): { method: Method; defaultMinScore: number } => ({
  method: finder.method,
  defaultMinScore: finder.defaultMinScore,
});

export const find = (image: Sendable, outlines: boolean) =>
  withPicture(image, (picture) => ({
    width: picture.width,
    height: picture.height,
    ...(finder.search(picture, outlines) as { detections: Detection[]; counts: Counts }),
  }));

export const explain = (image: Sendable) =>
  withPicture(image, (picture): Explanation => {
    const { example, steps } = finder.explain(picture);
    return { example: indices[example] ?? 0, steps };
  });
