import { demand, demandKeys } from "./error.ts";
import { sendable } from "./images.ts";
import { segmenterSetups } from "./model.ts";
import { poolSize, run } from "./pool.ts";
import type { KnownImage } from "./tasks/outline.ts";
import type { Box, Cancellable, ImageInput, Outline, Point } from "./types.ts";

/** What is known of one object: a tight box, points on and off it, or both. */
export interface Prompt {
  box?: Box;
  points?: { at: Point; inside: boolean }[];
}

export interface OutlineOptions {
  /** The part of the image that the user sees. Clicks are first read at that scale. By default, all of it. */
  view?: Box;
  /** Answer clicks without the closer look at small objects: for a preview under the pointer. */
  quick?: boolean;
}

export interface OutlineRequest extends OutlineOptions, Cancellable {
  image: ImageInput;
  prompts: Prompt[];
  onProgress?: (progress: { done: number; total: number }) => void;
}

export interface Outlined {
  /** The prompt's box, within the image, or else the outline's bounds. */
  box: Box;
  /** Empty if nothing was found. */
  outline: Outline;
  /** The number of pixels that it covers. */
  area: number;
}

/** A task encodes at most this many crops, so that it soon gives way to a click or a cancellation. */
const CROPS_IN_A_TASK = 4;

const ids = new WeakMap<Blob, number>();
let lastId = 0;

async function known(image: ImageInput): Promise<KnownImage> {
  if (!(image instanceof Blob)) return { image: await sendable(image) };
  if (!ids.has(image)) ids.set(image, ++lastId);
  return { id: ids.get(image), image: await sendable(image) };
}

/** The worker that holds each image's encodings. */
const homes = new WeakMap<object, number>();
let lastHome = 0;

/** Images take turns between two workers, so that encoding the next one does not hold up clicks on this one. */
function homeOf(image: object): number {
  const lane = homes.get(image) ?? 1 - lastHome;
  homes.set(image, lane);
  lastHome = lane;
  return lane;
}

/** Encodes an image ahead, which takes seconds, so that clicks on it are answered at once. */
export async function prepareOutlines(
  request: Pick<OutlineRequest, "image" | "view" | "signal">,
): Promise<void> {
  demandKeys(request, "the request", ["image", "view", "signal"]);
  const { image, view, signal } = request ?? {};
  const [sent, setups] = [await known(image), await segmenterSetups()];
  await run("prepareOutlines", [sent, { view }], { setups, signal, lane: homeOf(image) });
}

/** The exact shape of each prompt's object, in order. Workers remember the last images that they encoded. */
export async function outline(request: OutlineRequest): Promise<{ outlines: Outlined[] }> {
  demandKeys(request, "the request", ["image", "prompts", "view", "quick", "signal", "onProgress"]);
  const { image, prompts, view, quick = false, signal, onProgress } = request ?? {};
  demand(Array.isArray(prompts), "prompts must be a list of { box } or { points }");
  for (const prompt of prompts) demandKeys(prompt, "a prompt", ["box", "points"]);
  const [sent, setups] = [await known(image), await segmenterSetups()];
  const [options, home] = [{ view, quick }, homeOf(image)];
  const batches =
    prompts.length > CROPS_IN_A_TASK
      ? await run("batchPrompts", [sent, prompts, options], { setups, signal, lane: home })
      : [prompts.map((_, index) => index)];

  const outlines: Outlined[] = [];
  let done = 0;
  async function drain(lane: number) {
    while (batches.length) {
      const indices = batches.splice(0, CROPS_IN_A_TASK).flat();
      const some = indices.map((index) => prompts[index] as Prompt);
      const found = await run("outline", [sent, some, options], { setups, signal, lane });
      for (const [place, index] of indices.entries()) outlines[index] = found[place] as Outlined;
      done += indices.length;
      onProgress?.({ done, total: prompts.length });
    }
  }
  // Clicks all need the encoding of the whole view, which only one worker has.
  const workers = prompts.every((prompt) => prompt?.box) ? poolSize() : 1;
  await Promise.all(Array.from({ length: workers }, (_, offset) => drain(home + offset))).finally(() =>
    batches.splice(0),
  );
  return { outlines };
}
