// Learning classes from labelled images.

import { classSizes, describeClasses, openClassifier } from "./describe.ts";
import { demand, demandKeys } from "./error.ts";
import { fileId } from "./images.ts";
import { modelSetups } from "./model.ts";
import { run } from "./pool.ts";
import type { TrainedModel } from "./predict.ts";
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

/** Adds `classes` to all that the model `from` knows, by its own method. An image that it knew takes its new class. */
export interface CorrectionRequest extends BatchOptions<never> {
  from: TrainedModel;
  classes: Classes;
  /** New names for some of its classes. A name in use merges the two, and null removes the class. */
  rename?: Record<string, string | null>;
}

export interface EvaluateRequest extends TrainRequest {
  protocol?: Protocol;
  /** Images to test on, instead of a protocol. Their indices follow those of `classes`. */
  heldOut?: Classes;
}

/** What an image's folders say of it. */
export interface Placement {
  label: string;
  /** Whether it is in a folder such as `test` or `val`. */
  heldOut: boolean;
  /** Whether the label is a name such as `images`, for want of a better one. */
  vague: boolean;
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
  /** For each image that is in more than one class, the indices of its copies. */
  conflicts: number[][];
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
  protocol: Protocol | "split";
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

const BATCH = ["classes", "signal", "onProgress"] as const;
const TRAINING = ["kind", "method", "descriptor", "learner", "bins", "radius", ...BATCH] as const;

const indices = (among: number[], places: number[]) => among.map((image) => places[image] as number);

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

async function learn(request: TrainRequest) {
  // One request may serve both `evaluate` and `train`.
  demandKeys(request as EvaluateRequest, "the request", [...TRAINING, "protocol", "heldOut"]);
  const { options, images, ...rest } = await prepare(request);
  return { options, ...rest, ...(await run("train", [images, options], { signal: request.signal })) };
}

async function correct(request: CorrectionRequest) {
  demandKeys(request, "a request with from", ["from", "rename", ...BATCH]);
  const { from, classes, rename = {}, signal } = request;
  const { info, setups } = await openClassifier(from, signal);
  const { images, ...rest } = await describeClasses(classes, info, request);
  return {
    options: info,
    ...rest,
    ...(await run("correct", [images, Object.entries(rename)], { setups, signal })),
  };
}

/** Learns two or more classes, or adds to a model. An unreadable image is listed in `skipped`. */
export async function train(request: TrainRequest | CorrectionRequest): Promise<Training> {
  const adds = (request as CorrectionRequest | undefined)?.from !== undefined;
  const { model, options, classes, conflicts, places, skipped } = await (adds
    ? correct(request as CorrectionRequest)
    : learn(request));
  return {
    model,
    kind: options.kind,
    method: options.method,
    classes,
    duplicates: classes.reduce((left, { images }) => left - images, places.length),
    conflicts: conflicts.map((copies) => indices(copies, places)),
    skipped,
  };
}

/** Measures how well `train` does on images that it has not seen. Without `heldOut`, each class needs four. */
export async function evaluate(request: EvaluateRequest): Promise<Evaluation> {
  demandKeys(request, "the request", [...TRAINING, "protocol", "heldOut"]);
  const { classes, heldOut, protocol, signal, onProgress } = request ?? {};
  demand(!heldOut || !protocol, "give heldOut or a protocol, not both");
  const [first = 0, later = 0] = [classes, heldOut ?? {}].map((side) =>
    classSizes(side).reduce((sum, { images }) => sum + images, 0),
  );
  const total = first + later;
  const counting = (from: number): BatchOptions<never> => ({
    signal,
    onProgress: (step) => onProgress?.({ ...step, done: from + step.done, index: from + step.index, total }),
  });
  const { options, images, ...own } = await prepare({ ...request, ...counting(0) }, protocol);
  const test = heldOut && (await describeClasses(heldOut, options, counting(first)));
  const result = await run("evaluate", [images, options, protocol, test?.images], { signal });
  const places = [...own.places, ...(test?.places ?? []).map((place) => first + place)];
  const skipped = (test?.skipped ?? []).map(({ file, ...why }) => ({
    file: typeof file === "number" ? first + file : file,
    ...why,
  }));
  return {
    ...result,
    mistakes: result.mistakes.map((mistake) => ({ ...mistake, images: indices(mistake.images, places) })),
    conflicts: result.conflicts.map((copies) => indices(copies, places)),
    files: [classes, heldOut ?? {}].flatMap((side) => Object.values(side).flat()).map(fileId),
    skipped: [...own.skipped, ...skipped],
  };
}

/** The class of each image, from its path with `/` between the names, as the command finds it; null if it has none. */
export async function placeInClasses(paths: string[]): Promise<(Placement | null)[]> {
  demand(
    Array.isArray(paths) && paths.every((path) => typeof path === "string"),
    "paths must be a list of strings",
  );
  return run("placeInClasses", [paths]);
}
