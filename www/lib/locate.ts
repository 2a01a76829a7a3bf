import { demand, demandKeys } from "./error.ts";
import { batch, bytesOf, sendable } from "./images.ts";
import { modelSetups, segmenterSetups } from "./model.ts";
import { run, type Setup, setup } from "./pool.ts";
import type { TrainingImage } from "./tasks/locate.ts";
import type {
  BatchOptions,
  Box,
  Cancellable,
  FileId,
  ImageInput,
  Method,
  Outline,
  Point,
  Skipped,
} from "./types.ts";

/** A box that shows what to find, or what not to. */
export interface Example {
  image: ImageInput;
  /** By default, all that is visible of the image. */
  box?: Box;
  /** What its detections are called. The default is "object". */
  label?: string;
  /** Marks a look-alike that should not be given the label. */
  negative?: boolean;
  /** Which part of the box is the object: polygons, each `[x, y, x, y, ...]`. */
  outline?: Outline;
}

/** An image in which every object has a box, so that whatever has none is background. */
export interface LabelledExample {
  image: ImageInput;
  boxes: Omit<Example, "image">[];
}

/** What a search learns from: any number of examples and labelled images, or else a detector. */
export interface LocateTraining {
  examples?: Example[];
  labelled?: LabelledExample[];
  /** What `learnDetector`, the page or the command saved. It sets the method. */
  detector?: Uint8Array | ArrayBuffer | Blob;
}

/** A number of objects for each label. */
export type Counts = Record<string, number>;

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

export interface LocateRequest extends LocateTraining, FinderOptions, BatchOptions<SearchedImage> {
  images: ImageInput[];
  /** Gives each detection its outline too. It needs `loadOutlineModel`. */
  outlines?: boolean;
}

export interface Detection {
  box: Box;
  /** In 0..1, and comparable between images. */
  score: number;
  label: string;
  /** With `outlines`. */
  outline?: Outline;
}

export interface SearchedImage {
  file: FileId;
  width: number;
  height: number;
  /** Best first. */
  detections: Detection[];
  /** From the default threshold on, whatever `minScore` is. */
  counts: Counts;
}

export interface LocateResult {
  method: Method;
  /** The score from which a box means "found". */
  defaultMinScore: number;
  /** Every readable image, in input order. */
  images: SearchedImage[];
  /** Of all the images together. */
  counts: Counts;
  skipped: Skipped[];
}

export interface ExplainRequest extends LocateTraining, FinderOptions, Cancellable {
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

const BOX_KEYS = ["box", "label", "negative", "outline"] as const;
const KEYS = ["examples", "labelled", "method", "signal"] as const;
const SEARCH_KEYS = [...KEYS, "detector", "minScore", "segments", "keypoints", "prior"] as const;

const isWanted = (box: { negative?: boolean }) => !box.negative;

/** Each image once, with all its boxes, so that it is sent and decoded once. */
async function byImage(examples: Example[], labelled: LabelledExample[]): Promise<TrainingImage[]> {
  const images = new Map<ImageInput, Omit<TrainingImage, "image">>();
  function entry(image: ImageInput) {
    const known = images.get(image) ?? { examples: [] };
    images.set(image, known);
    return known;
  }
  const plain = ({ box, label = "object", negative = false, outline }: Omit<Example, "image">) => ({
    box,
    label,
    negative,
    outline,
  });
  for (const [index, example] of examples.entries())
    entry(example.image).examples.push([index, plain(example)]);
  for (const { image, boxes } of labelled)
    entry(image).boxes = [...(entry(image).boxes ?? []), ...boxes.map(plain)];
  return Promise.all([...images].map(async ([image, rest]) => ({ ...rest, image: await sendable(image) })));
}

async function finderSetups(request: LocateTraining & FinderOptions): Promise<Setup[]> {
  const { examples = [], labelled = [], detector, method, minScore } = request ?? {};
  const { segments = true, keypoints = true, prior = true } = request ?? {};
  const options = { method, minScore, segments, keypoints, prior };
  demand(
    Array.isArray(examples) && examples.every(Boolean),
    "examples must be a list of { image, box, label }",
  );
  demand(
    Array.isArray(labelled) && labelled.every((one) => Array.isArray(one?.boxes) && one.boxes.every(Boolean)),
    "labelled must be a list of { image, boxes }",
  );
  for (const example of examples) demandKeys(example, "an example", ["image", ...BOX_KEYS]);
  for (const one of labelled) {
    demandKeys(one, "a labelled image", ["image", "boxes"]);
    for (const box of one.boxes) demandKeys(box, "a box", BOX_KEYS);
  }
  if (detector) {
    demand(examples.length + labelled.length === 0, "give a detector or what to learn from, but not both");
    const file = await bytesOf(new Blob([detector as BlobPart]));
    return [...(await modelSetups(method)), setup("prepareFinder", file, options)];
  }
  demand(
    examples.some(isWanted) || labelled.some(({ boxes }) => boxes.some(isWanted)),
    "examples must be a list of { image, box, label }, with at least one that is not negative",
  );
  return [...(await modelSetups(method)), setup("prepareFinder", await byImage(examples, labelled), options)];
}

/** Finds objects like the examples in each image. An unreadable image is listed in `skipped`. */
export async function locate(request: LocateRequest): Promise<LocateResult> {
  demandKeys(request, "the request", [...SEARCH_KEYS, "images", "outlines", "onProgress"]);
  const setups = await finderSetups(request);
  const { images, outlines = false, signal } = request;
  if (outlines) setups.push(...(await segmenterSetups()));
  demand(Array.isArray(images), "images must be a list");
  const finder = await run("describeFinder", [], { setups, signal });
  const { results, skipped } = await batch(images, request, async (image, file, lane) => ({
    file,
    ...(await run("find", [await sendable(image), outlines], { setups, signal, lane })),
  }));
  const counts = new Map<string, number>();
  for (const [label, count] of results.flatMap((image) => Object.entries(image.counts)))
    counts.set(label, (counts.get(label) ?? 0) + count);
  return { ...finder, images: results, counts: Object.fromEntries(counts), skipped };
}

/** Learns a detector, as a file that `locate`, the page and the command can search with. It holds no pixels. */
export async function learnDetector(
  request: Omit<LocateTraining, "detector"> & Pick<FinderOptions, "method"> & Cancellable,
): Promise<Uint8Array> {
  demandKeys(request, "the request", KEYS);
  return run("saveDetector", [], { setups: await finderSetups(request), signal: request.signal });
}

/** A CSV file with a row for each image, a column for each label, and totals. */
export async function countsCsv(images: Pick<SearchedImage, "file" | "counts">[]): Promise<string> {
  demand(Array.isArray(images) && images.every(Boolean), "images must be a list of { file, counts }");
  return run("countsCsv", [images.map(({ file, counts }) => [String(file), counts])]);
}

/** The stages of the search of one image, for drawing. */
export async function explain(request: ExplainRequest): Promise<Explanation> {
  demandKeys(request, "the request", [...SEARCH_KEYS, "image"]);
  const setups = await finderSetups(request);
  return run("explain", [await sendable(request.image)], { setups, signal: request.signal });
}
