import { demand } from "./error.ts";
import { batch, sendable } from "./images.ts";
import { modelSetups } from "./model.ts";
import { run, type Setup, setup } from "./pool.ts";
import type { BatchOptions, Box, Cancellable, FileId, ImageInput, Method, Point, Skipped } from "./types.ts";

/** A box that shows what to find, or what not to. */
export interface Example {
  image: ImageInput;
  /** By default, all that is visible of the image. */
  box?: Box;
  /** What its detections are called. The default is "object". */
  label?: string;
  /** Marks a look-alike that should not be given the label. */
  negative?: boolean;
}

export interface FinderOptions {
  /** The default is `learned` once `loadModel` has been called, and `classic` before. */
  method?: Method;
  /** The least score to report, in 0..1; 0 also gives the weak candidates. */
  minScore?: number;
  /** `paper` only: false leaves out boundary segments. */
  segments?: boolean;
  /** `paper` only: false leaves out keypoints. */
  keypoints?: boolean;
  /** `paper` only: false leaves out the elliptical prior. */
  prior?: boolean;
}

export interface LocateRequest extends FinderOptions, BatchOptions<SearchedImage> {
  examples: Example[];
  images: ImageInput[];
}

export interface Detection {
  box: Box;
  /** In 0..1, and comparable between images. */
  score: number;
  label: string;
}

export interface SearchedImage {
  file: FileId;
  width: number;
  height: number;
  /** Best first. */
  detections: Detection[];
}

export interface LocateResult {
  method: Method;
  /** The score from which a box means "found". */
  defaultMinScore: number;
  /** Every readable image, in input order. */
  images: SearchedImage[];
  skipped: Skipped[];
}

export interface ExplainRequest extends FinderOptions, Cancellable {
  examples: Example[];
  image: ImageInput;
}

/** What to draw over the example and the searched image at one stage of a search. */
export interface Step {
  title: string;
  caption: string;
  exampleSegments: [Point, Point][];
  exampleKeypoints: Point[];
  segments: [Point, Point][];
  keypoints: Point[];
  /** From the example to the searched image, with a strength in 0..1. */
  matches: { from: Point; to: Point; strength: number }[];
  /** The shape prior. The angle is in radians, clockwise. */
  ellipse: { centre: Point; radii: [number, number]; angle: number } | null;
  boxes: Box[];
  /** Evidence in 0..1, row by row, stretched over the whole image. */
  heat: { width: number; height: number; values: number[] } | null;
}

export interface Explanation {
  /** The index of the example that the matches start from. */
  example: number;
  steps: Step[];
}

async function finderSetups(request: FinderOptions & { examples: Example[] }): Promise<Setup[]> {
  const { examples, method, minScore, segments = true, keypoints = true, prior = true } = request ?? {};
  demand(
    Array.isArray(examples) && examples.every(Boolean) && examples.some((example) => !example.negative),
    "examples must be a list of { image, box, label }, with at least one that is not negative",
  );
  const sent = examples.map(async (example) => ({ ...example, image: await sendable(example.image) }));
  const finder = setup("prepareFinder", await Promise.all(sent), {
    method,
    minScore,
    segments,
    keypoints,
    prior,
  });
  return [...(await modelSetups(method)), finder];
}

/** Finds objects like the examples in each image. An unreadable image is listed in `skipped`. */
export async function locate(request: LocateRequest): Promise<LocateResult> {
  const setups = await finderSetups(request);
  const { images, signal } = request;
  demand(Array.isArray(images), "images must be a list");
  const finder = await run("describeFinder", [], { setups, signal });
  const { results, skipped } = await batch(images, request, async (image, file, lane) => ({
    file,
    ...(await run("find", [await sendable(image)], { setups, signal, lane })),
  }));
  return { ...finder, images: results, skipped };
}

/** The stages of the search of one image, for drawing. */
export async function explain(request: ExplainRequest): Promise<Explanation> {
  const setups = await finderSetups(request);
  return run("explain", [await sendable(request.image)], { setups, signal: request.signal });
}
