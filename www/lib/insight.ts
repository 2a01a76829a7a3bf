// What tells classes apart, in the paper's terms.

import type { Classes } from "./classify.ts";
import type { ChannelFlow } from "./compare.ts";
import { describe, describeClasses, openClassifier } from "./describe.ts";
import { demandKeys } from "./error.ts";
import { run } from "./pool.ts";
import type { TrainedModel } from "./predict.ts";
import type { BatchOptions, Box, Cancellable, ImageInput, Skipped } from "./types.ts";

export interface Word {
  /** For each class, the mean share of an image's edge points that are this word. */
  shares: number[];
  /** The discs most like the word. `image` is an index into the classes' images. */
  patches: { image: number; box: Box }[];
}

export interface Vocabulary {
  /** The classes, in the order of each word's `shares`. */
  labels: string[];
  words: Word[];
  skipped: Skipped[];
}

/** Where a word falls on an image. */
export interface Spot {
  word: number;
  box: Box;
}

export interface ClassDifference {
  /** A sentence such as "B is darker than A." */
  summary: string;
  /** The flows between the classes' mean histograms, but for `field`: the mean DField of their pairs. */
  channels: ChannelFlow[];
  skipped: Skipped[];
}

/** The 30 visual words of a `paper` model of images, as these classes use them. */
export async function visualWords(
  request: BatchOptions<never> & { model: TrainedModel; classes: Classes },
): Promise<Vocabulary> {
  demandKeys(request, "the request", ["model", "classes", "signal", "onProgress"]);
  const { model, classes, signal } = request ?? {};
  const { info, setups } = await openClassifier(model, signal);
  const { images, places, skipped } = await describeClasses(classes, info, request);
  const { labels, words } = await run("words", [images], { setups, signal });
  for (const patch of words.flatMap(({ patches }) => patches)) patch.image = places[patch.image] as number;
  return { labels, words, skipped };
}

/** Where the words of a `paper` model of images fall on one image. */
export async function findWords(
  request: Cancellable & { model: TrainedModel; image: ImageInput },
): Promise<Spot[]> {
  demandKeys(request, "the request", ["model", "image", "signal"]);
  const { model, image, signal } = request ?? {};
  const { info, setups } = await openClassifier(model, signal);
  return run("spots", [await describe(image, info, { signal })], { setups, signal });
}

/** How the images `a` must change to become like the images `b`. */
export async function classDifference(
  request: BatchOptions<never> & { a: ImageInput[]; b: ImageInput[] },
): Promise<ClassDifference> {
  demandKeys(request, "the request", ["a", "b", "signal", "onProgress"]);
  const { a, b, signal } = request ?? {};
  const { images, skipped } = await describeClasses({ a, b }, { method: "classic" }, request ?? {});
  const ofA = images.descriptions.splice(0, images.classes[0]?.images);
  return { ...(await run("classDifference", [ofA, images.descriptions], { signal })), skipped };
}
