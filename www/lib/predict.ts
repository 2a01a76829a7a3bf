// A trained model's answers about new images.

import type { TrainOptions } from "./classify.ts";
import { describe, openClassifier } from "./describe.ts";
import { demand, demandKeys } from "./error.ts";
import { batch } from "./images.ts";
import { run } from "./pool.ts";
import type { BatchOptions, FileId, ImageInput, Skipped } from "./types.ts";

/** What `train` gave, or a file that the page or the command saved. */
export type TrainedModel = Uint8Array | ArrayBuffer | Blob;

export interface ModelInfo extends Required<TrainOptions> {
  /** The classes, sorted. */
  labels: string[];
}

export interface Verdict {
  /** The likeliest class, or for a pair `same` or `different`. */
  label: string;
  /** Its probability, if all answers were equally likely beforehand. */
  score: number;
  /** Whether the score is below the threshold, or the image is unfamiliar. */
  unsure: boolean;
  /** Whether the image, or one of the pair, is like none of the classes. The score then means little. */
  unfamiliar?: boolean;
}

/** `index` is the place of the image or pair in the input. */
export type Prediction = Verdict & { file: FileId; index: number };
export type PairPrediction = Verdict & { a: FileId; b: FileId; index: number };

export interface PredictOptions<Result> extends BatchOptions<Result> {
  model: TrainedModel;
  /** An answer less likely than this is marked as unsure. The default is 0.75. */
  unsureBelow?: number;
}

export type PredictRequest = PredictOptions<Prediction> & { images: ImageInput[] };
export type PairsRequest = PredictOptions<void> & { pairs: [ImageInput, ImageInput][] };

export interface Predictions<Answer> {
  /** In input order. An unreadable image, or a pair that has one, gets none. */
  predictions: Answer[];
  skipped: Skipped[];
}

/** Gives each image's class, or says of each pair whether its images are of one class. */
export function predict(request: PredictRequest): Promise<Predictions<Prediction>>;
export function predict(request: PairsRequest): Promise<Predictions<PairPrediction>>;
export async function predict(request: PredictRequest | PairsRequest): Promise<Predictions<Verdict>> {
  demand(typeof request === "object" && request, "give { model, images } or { model, pairs }");
  demandKeys(request, "the request", ["model", "images", "pairs", "unsureBelow", "signal", "onProgress"]);
  const { unsureBelow = 0 } = request;
  demand(
    typeof unsureBelow === "number" && unsureBelow >= 0 && unsureBelow <= 1,
    "unsureBelow must be from 0 to 1",
  );
  return "pairs" in request ? judgePairs(request) : judgeImages(request);
}

async function judgeImages(request: PredictRequest): Promise<Predictions<Prediction>> {
  const { model, images, unsureBelow, signal } = request;
  demand(Array.isArray(images), "images must be a list");
  const { info, setups } = await openClassifier(model, signal);
  demand(info.kind === "images", "this model was trained on pairs: give pairs, not images");
  const { results, skipped } = await batch(images, request, async (image, file, lane, index) => {
    const description = await describe(image, info, { signal, lane });
    return { file, index, ...(await run("judge", [description, unsureBelow], { setups, signal, lane })) };
  });
  return { predictions: results, skipped };
}

/** Reads each image once, however many pairs it is in. Those without names are numbered as they first occur. */
async function judgePairs(request: PairsRequest): Promise<Predictions<PairPrediction>> {
  const { model, pairs, unsureBelow, signal, onProgress } = request;
  demand(
    Array.isArray(pairs) && pairs.every((pair) => Array.isArray(pair) && pair.length === 2),
    "pairs must be a list of [a, b]",
  );
  const { info, setups } = await openClassifier(model, signal);
  const read = new Map<ImageInput, { file: FileId; reading: Uint8Array }>();
  const { skipped } = await batch([...new Set(pairs.flat())], { onProgress }, async (image, file, lane) => {
    const description = await describe(image, info, { signal, lane });
    read.set(image, { file, reading: await run("readImage", [description], { setups, signal, lane }) });
  });
  const whole = pairs.flatMap((pair, index) => {
    const [a, b] = pair.map((image) => read.get(image));
    return a && b ? [{ a, b, index }] : [];
  });
  const readings = whole.map(({ a, b }): [Uint8Array, Uint8Array] => [a.reading, b.reading]);
  const verdicts = await run("judgePairs", [readings, unsureBelow], { setups, signal });
  const predictions = whole.map(({ a, b, index }, at) => ({
    a: a.file,
    b: b.file,
    index,
    ...(verdicts[at] as Verdict),
  }));
  return { predictions, skipped };
}

/** A model's classes, and how it was trained. */
export const inspectModel = async (model: TrainedModel): Promise<ModelInfo> =>
  (await openClassifier(model)).info;

/** `correction` is the class that a person has given instead. */
type Named = Verdict & { correction?: string } & ({ file: FileId } | { a: FileId; b: FileId });

function answers(predictions: Named[]) {
  demand(
    Array.isArray(predictions) && predictions.every((entry) => entry && typeof entry === "object"),
    "predictions must be a list of answers",
  );
  return predictions.map((entry) => [
    ("file" in entry ? [entry.file] : [entry.a, entry.b]).map(String),
    entry,
  ]);
}

/** The answers as CSV, as the command's `--out` writes it. With corrections, it also says whose each label is. */
export const predictionsCsv = async (predictions: Named[]): Promise<string> =>
  run("predictionsCsv", [answers(predictions), predictions.map(({ correction }) => correction)]);

/** For each answer, a safe path of its own in its class's folder, as the command's `--sort-into` gives it. */
export const sortedPaths = async (predictions: (Verdict & { file: FileId })[]): Promise<string[]> =>
  run("sortedPaths", [answers(predictions)]);
