import { demand, demandKeys, LikenessError } from "./error.ts";
import { inNode, read, setting } from "./host.ts";
import { bytesOf } from "./images.ts";
import { run, type Setup, setup } from "./pool.ts";
import type { Cancellable, Method } from "./types.ts";

/** A network's weights, packed by `likeness model install` or as published: bytes, an address, or in Node a path. */
export type ModelSource = Uint8Array | ArrayBuffer | Blob | URL | string;

type Task = "loadModel" | "loadOutlineModel";

const loaded: Partial<Record<Task, Setup>> = {};

async function load(task: Task, source: ModelSource, options?: Cancellable): Promise<void> {
  demandKeys(options, "the options", ["signal"]);
  const isPlace = (typeof source === "string" && source !== "") || source instanceof URL;
  demand(
    isPlace || source instanceof Uint8Array || source instanceof ArrayBuffer || source instanceof Blob,
    "the model must be bytes (Uint8Array, ArrayBuffer, Blob), an address or a path",
  );
  // A Blob reaches each worker without being copied on this thread.
  const blob = new Blob([(isPlace ? await read(source) : source) as BlobPart]);
  const candidate = setup(task, inNode ? await bytesOf(blob) : blob);
  await run("ready", [], { setups: [candidate], signal: options?.signal });
  loaded[task] = candidate;
}

/** Makes the `learned` method available, and the default. The source is DINOv2-small. */
export const loadModel = (source: ModelSource, options?: Cancellable): Promise<void> =>
  load("loadModel", source, options);

/** Makes outlines available. The source is SAM 2.1 tiny. */
export const loadOutlineModel = (source: ModelSource, options?: Cancellable): Promise<void> =>
  load("loadOutlineModel", source, options);

/** In Node, a setting stands in for the call that loads. */
async function setupsOf(task: Task, settingName: string): Promise<Setup[]> {
  const named = setting(settingName);
  if (!loaded[task] && named) await load(task, named);
  return loaded[task] ? [loaded[task]] : [];
}

/** What a worker must have run before it uses `method`. */
export async function modelSetups(method: Method | undefined): Promise<Setup[]> {
  if (method && method !== "learned") return [];
  const setups = await setupsOf("loadModel", "LIKENESS_MODEL");
  if (!setups.length && method)
    throw new LikenessError("model_missing", "the learned method needs the model: call loadModel first");
  return setups;
}

/** What a worker must have run before it outlines. */
export async function segmenterSetups(): Promise<Setup[]> {
  const setups = await setupsOf("loadOutlineModel", "LIKENESS_OUTLINE_MODEL");
  if (!setups.length)
    throw new LikenessError("model_missing", "outlines need their model: call loadOutlineModel first");
  return setups;
}
