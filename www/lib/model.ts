import { demand, LikenessError } from "./error.ts";
import { inNode, read, setting } from "./host.ts";
import { bytesOf } from "./images.ts";
import { run, type Setup, setup } from "./pool.ts";
import type { Cancellable, Method } from "./types.ts";

let model: Setup | undefined;

/**
 * Makes the `learned` method available, and the default. The source is DINOv2-small, packed by
 * `likeness model install` or as published: its bytes, its address, or in Node its path.
 */
export async function loadModel(
  source: Uint8Array | ArrayBuffer | Blob | URL | string,
  options?: Cancellable,
): Promise<void> {
  demand(source, "the model must be bytes, an address or a path");
  const isPlace = typeof source === "string" || source instanceof URL;
  // A Blob reaches each worker without being copied on this thread.
  const blob = new Blob([(isPlace ? await read(source) : source) as BlobPart]);
  const candidate = setup("loadModel", inNode ? await bytesOf(blob) : blob);
  await run("ready", [], { setups: [candidate], signal: options?.signal });
  model = candidate;
}

/** What a worker must have run before it uses `method`. In Node, LIKENESS_MODEL stands in for `loadModel`. */
export async function modelSetups(method: Method | undefined): Promise<Setup[]> {
  if (method && method !== "learned") return [];
  const named = setting("LIKENESS_MODEL");
  if (!model && named) await loadModel(named);
  if (!model && method)
    throw new LikenessError("model_missing", "the learned method needs the model: call loadModel first");
  return model ? [model] : [];
}
