// Learning classes from labelled images.

import { classSizes, describeClasses } from "./describe.ts";
import { fileId } from "./images.ts";
import { modelSetups } from "./model.ts";
import { run } from "./pool.ts";
import type { BatchOptions, FileId, ImageInput, Method, Skipped } from "./types.ts";

/** Each class's images, by its label. An index into them counts as in `Object.values(classes).flat()`. */
export type Classes = Record<string, ImageInput[]>;

export type Descriptor = "dflow" | "dfield" | "concat";

/** `folds` holds images out. `leave-one-out`, for `paper` with `nearest`, is optimistic. */
export type Protocol = "folds" | "leave-one-out";

export interface TrainOptions {
  /** Which class an image is of (the default), or whether a pair is of one class. */
  kind?: "images" | "pairs";
  /** The default is `learned` once `loadModel` has been called, and `classic` before. */
  method?: Method;
  /** `paper` only. The default is `dflow`. */
  descriptor?: Descriptor;
  /** `paper` only. The default is `nearest`. */
  learner?: "nearest" | "svm";
  /** `paper` pairs only: the bins in each channel, from 2 to 32. The default is 16. */
  bins?: number;
  /** `paper` images only: the radius of a disc, from 5 to 10. The default is 7. */
  radius?: number;
}

export interface TrainRequest extends TrainOptions, BatchOptions<never> {
  classes: Classes;
}

export interface ClassSize {
  label: string;
  images: number;
}

export interface Training extends Required<Pick<TrainOptions, "kind" | "method">> {
  /** A file that `predict`, the page and the command all read. */
  model: Uint8Array;
  /** How many different images each class has. */
  classes: ClassSize[];
  /** How many copies of images were left out. */
  duplicates: number;
  skipped: Skipped[];
}

export interface Mistake {
  /** The index of the image, or of the pair's two. */
  images: number[];
  truth: string;
  label: string;
  score: number;
}

/** Shares are in 0..1, and count every class equally. */
export interface Evaluation extends Omit<Training, "model" | "classes"> {
  protocol: Protocol;
  /** Whether the model had seen the images that it was tried on. */
  optimistic: boolean;
  /** The balanced accuracy. */
  accuracy: number;
  /** Its 95% interval. */
  interval: [number, number];
  chance: number;
  /** The mean score of the answers, which calibration keeps near the accuracy. */
  confidence: number;
  labels: string[];
  /** For each true label, how often each label was given. */
  confusion: number[][];
  /** Surest first. */
  mistakes: Mistake[];
  /** Every image that was given, by index. */
  files: FileId[];
}

async function prepare(request: TrainRequest, protocol?: Protocol) {
  const { classes, kind = "images", descriptor, learner, bins, radius, signal } = request ?? {};
  const sizes = classSizes(classes);
  const best = (await modelSetups(request.method)).length > 0 ? "learned" : "classic";
  const given = Object.entries({ descriptor, learner, bins, radius }).filter(
    ([, value]) => value !== undefined,
  );
  const asked = { ...Object.fromEntries(given), kind, method: request.method ?? best };
  const options: Required<TrainOptions> = await run("checkLesson", [sizes, asked, protocol], { signal });
  return { options, ...(await describeClasses(classes, options, request)) };
}

/** Learns two or more classes. An unreadable image is listed in `skipped`. */
export async function train(request: TrainRequest): Promise<Training> {
  const { options, images, places, skipped } = await prepare(request);
  const { model, classes } = await run("train", [images, options], { signal: request.signal });
  const duplicates = classes.reduce((left, { images }) => left - images, places.length);
  return { model, kind: options.kind, method: options.method, classes, duplicates, skipped };
}

/** Measures how well `train` does on images that it has not seen. Each class needs four. */
export async function evaluate(request: TrainRequest & { protocol?: Protocol }): Promise<Evaluation> {
  const { options, images, places, skipped } = await prepare(request, request?.protocol);
  const result = await run("evaluate", [images, options, request.protocol], { signal: request.signal });
  const mistakes = result.mistakes.map((mistake) => ({
    ...mistake,
    images: mistake.images.map((image) => places[image] as number),
  }));
  return { ...result, mistakes, files: Object.values(request.classes).flat().map(fileId), skipped };
}
