// Callers' images on their way to the workers, one at a time or in batches.

import { demand, type ErrorCode, LikenessError, messageOf } from "./error.ts";
import { inNode } from "./host.ts";
import { poolSize } from "./pool.ts";
import type { BatchOptions, FileId, ImageInput, Pixels, Skipped } from "./types.ts";

/** An image in a form that can be posted to a worker. */
export type Sendable = Uint8Array | Blob | Pixels;

export async function bytesOf(blob: Blob): Promise<Uint8Array> {
  try {
    return new Uint8Array(await blob.arrayBuffer());
  } catch (error) {
    throw new LikenessError("io", `the file cannot be read; was it moved or changed? (${messageOf(error)})`);
  }
}

export async function sendable(image: ImageInput): Promise<Sendable> {
  if (image instanceof Uint8Array) return image;
  if (image instanceof ArrayBuffer) return new Uint8Array(image);
  // Node cannot post a Blob that is backed by a file.
  if (image instanceof Blob) return inNode ? bytesOf(image) : image;
  demand(
    image?.data?.BYTES_PER_ELEMENT === 1 && Number.isInteger(image.width) && Number.isInteger(image.height),
    "an image must be a file's bytes (Uint8Array, Blob) or ImageData",
  );
  return { width: image.width, height: image.height, data: image.data };
}

export const fileId = (image: unknown, index: number): FileId => (image instanceof File ? image.name : index);

/** Failures that are no fault of one image, and so end a batch. */
const FATAL: (ErrorCode | undefined)[] = [
  "aborted",
  "unavailable",
  "model_missing",
  "damaged_model",
  undefined,
];

/** The lane that last had each image, since that worker may still hold its features. */
const lastLane = new WeakMap<object, number>();

/** Takes the first waiting item that is not another lane's, or else the last of all. */
function take(waiting: number[], items: object[], lane: number): number | undefined {
  const place = waiting.findIndex((index) => (lastLane.get(items[index] as object) ?? lane) === lane);
  return waiting.splice(place, 1)[0];
}

/**
 * Runs `work` on each item, with one in flight for each worker, so that other calls never wait long and memory
 * does not grow with the batch. Results keep the input's order; an item that fails is skipped.
 */
export async function batch<Item extends object, Result>(
  items: Item[],
  { onProgress }: BatchOptions<Result>,
  work: (item: Item, file: FileId, lane: number, index: number) => Promise<Result>,
): Promise<{ results: Result[]; skipped: Skipped[] }> {
  const outcomes: { result?: Result; skipped?: Skipped }[] = [];
  const waiting = items.map((_, index) => index);
  let done = 0;
  let failed = false;

  async function attempt(index: number, lane: number) {
    const item = items[index] as Item;
    const file = fileId(item, index);
    try {
      const result = await work(item, file, lane, index);
      lastLane.set(item, lane);
      return { result };
    } catch (error) {
      const { code, message } = error as LikenessError;
      if (FATAL.includes(code)) throw error;
      return { skipped: { file, code, message } };
    }
  }

  async function drain(lane: number) {
    for (let index = take(waiting, items, lane); index !== undefined; index = take(waiting, items, lane)) {
      outcomes[index] = await attempt(index, lane);
      if (failed) return;
      onProgress?.({ done: ++done, total: items.length, index, ...outcomes[index] });
    }
  }

  await Promise.all(Array.from({ length: poolSize() }, (_, lane) => drain(lane))).catch((error) => {
    failed = true;
    throw error;
  });
  return {
    results: outcomes.flatMap(({ result }) => (result === undefined ? [] : [result])),
    skipped: outcomes.flatMap(({ skipped }) => skipped ?? []),
  };
}
