import type { ClassSize, Evaluation, Protocol, TrainOptions } from "../classify.ts";
import type { Sendable } from "../images.ts";
import type { ClassDifference, Spot, Word } from "../insight.ts";
import type { ModelInfo, Verdict } from "../predict.ts";
import * as wasm from "../wasm/likeness.js";
import { withFile } from "./picture.ts";

export { checkLesson, placeInClasses, predictionsCsv, sortedPaths } from "../wasm/likeness.js";

/** Each class's size, and the descriptions of all images, class after class. */
export interface Described {
  classes: ClassSize[];
  descriptions: Uint8Array[];
}

/** Set by `openClassifier`, which the pool runs before the tasks that use it. */
let classifier: wasm.Classifier;

export const describeImage = (image: Sendable, options: TrainOptions) =>
  withFile(
    image,
    (bytes) => wasm.describeFile(bytes, options),
    (picture) => wasm.describePicture(picture, options),
  );

function withCollection<Result>(
  images: Described,
  use: (collection: wasm.Collection) => Result,
  extra = false,
) {
  const collection = new wasm.Collection(images.classes, images.descriptions, extra);
  try {
    return use(collection);
  } finally {
    collection.free();
  }
}

const lessonOf = (collection: wasm.Collection) => ({
  classes: collection.sizes() as ClassSize[],
  conflicts: collection.conflicts() as number[][],
});

export const train = (images: Described, options: TrainOptions) =>
  withCollection(images, (collection) => ({ model: collection.train(options), ...lessonOf(collection) }));

export const correct = (images: Described, renamed: [string, string | null][]) =>
  withCollection(
    images,
    (collection) => ({ model: classifier.corrected(collection, renamed), ...lessonOf(collection) }),
    true,
  );

type Evaluated = Omit<Evaluation, "files" | "skipped">;

export const evaluate = (
  images: Described,
  options: TrainOptions,
  protocol?: Protocol,
  heldOut?: Described,
) =>
  withCollection(
    images,
    (collection): Evaluated => ({
      ...(heldOut
        ? withCollection(heldOut, (test) => collection.evaluateOn(test, options), true)
        : collection.evaluate(options, protocol)),
      conflicts: collection.conflicts(),
    }),
  );

export const classDifference: (a: Uint8Array[], b: Uint8Array[]) => Omit<ClassDifference, "skipped"> =
  wasm.classDifference;

export function openClassifier(file: Uint8Array): void {
  const next = new wasm.Classifier(file);
  classifier?.free();
  classifier = next;
}

export const inspectClassifier = (): ModelInfo => ({ ...classifier.options(), labels: classifier.labels() });

export const readImage = (description: Uint8Array) => classifier.read(description);

export const judge = (description: Uint8Array, unsureBelow?: number): Verdict =>
  classifier.judge(classifier.read(description), unsureBelow);

export const judgePairs = (pairs: [Uint8Array, Uint8Array][], unsureBelow?: number): Verdict[] =>
  pairs.map(([a, b]) => classifier.judgePair(a, b, unsureBelow));

export const spots = (description: Uint8Array): Spot[] => classifier.spots(description);

export const words = (images: Described) =>
  withCollection(images, (collection) => ({
    labels: (collection.sizes() as ClassSize[]).map(({ label }) => label),
    words: classifier.words(collection) as Word[],
  }));
