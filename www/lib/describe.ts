// What Classify keeps of each image, measured once for any number of models.

import type { Classes, TrainOptions } from "./classify.ts";
import { demand } from "./error.ts";
import { batch, bytesOf, sendable } from "./images.ts";
import { modelSetups } from "./model.ts";
import { type RunOptions, run, setup } from "./pool.ts";
import type { TrainedModel } from "./predict.ts";
import type { BatchOptions, ImageInput } from "./types.ts";

/** The core refuses a larger model, so no more of a file than that is read. */
const MOST_MODEL_BYTES = 128 * 2 ** 20;

/** A Blob cannot change, so training again after a correction measures only the new images. */
const known = new WeakMap<object, Map<string, Uint8Array>>();

export async function describe(
  image: ImageInput,
  options: TrainOptions,
  where: RunOptions,
): Promise<Uint8Array> {
  const { method, bins, radius } = options;
  const recipe = method === "paper" ? `${bins} ${radius}` : `${method}`;
  const kept = known.get(image) ?? new Map<string, Uint8Array>();
  const description =
    kept.get(recipe) ??
    (await run("describeImage", [await sendable(image), options], {
      ...where,
      setups: await modelSetups(method),
    }));
  if (image instanceof Blob) known.set(image, kept.set(recipe, description));
  return description;
}

export function classSizes(classes: Classes) {
  demand(
    classes &&
      typeof classes === "object" &&
      !Array.isArray(classes) &&
      Object.values(classes).every(Array.isArray),
    "classes must be an object from each label to a list of images",
  );
  return Object.entries(classes).map(([label, images]) => ({ label, images: images.length }));
}

/** Describes the readable images. `places` holds the index of each among all the images, class after class. */
export async function describeClasses(
  classes: Classes,
  options: TrainOptions,
  { signal, onProgress }: BatchOptions<never>,
) {
  const sizes = classSizes(classes);
  const owners = sizes.flatMap(({ label, images }) => Array<string>(images).fill(label));
  const { results, skipped } = await batch<ImageInput, { index: number; description: Uint8Array }>(
    Object.values(classes).flat(),
    { onProgress: ({ result: _, ...progress }) => onProgress?.(progress) },
    async (image, _file, lane, index) => ({
      index,
      description: await describe(image, options, { signal, lane }),
    }),
  );
  const readable = (label: string) => results.filter(({ index }) => owners[index] === label);
  const images = {
    classes: sizes.map(({ label }) => ({ label, images: readable(label).length })),
    descriptions: results.map(({ description }) => description),
  };
  return { images, places: results.map(({ index }) => index), skipped };
}

/** How a model was trained, and what a worker must run before it uses the model. */
export async function openClassifier(model: TrainedModel, signal?: AbortSignal) {
  demand(
    model instanceof Uint8Array || model instanceof ArrayBuffer || model instanceof Blob,
    "model must be the bytes of a trained model",
  );
  const bytes =
    model instanceof Blob ? await bytesOf(model.slice(0, MOST_MODEL_BYTES + 1)) : new Uint8Array(model);
  const setups = [setup("openClassifier", bytes)];
  return { info: await run("inspectClassifier", [], { setups, signal }), setups };
}
