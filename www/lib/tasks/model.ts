import { LikenessError } from "../error.ts";
import { bytesOf } from "../images.ts";
import * as wasm from "../wasm/likeness.js";

export async function loadModel(model: Blob | Uint8Array): Promise<void> {
  const lost = (error: Error) =>
    Promise.reject(new LikenessError("model_missing", `the model: ${error.message}`));
  wasm.loadModel(model instanceof Blob ? await bytesOf(model).catch(lost) : model);
}

/** Does nothing, for a caller that wants only its set-ups run. */
export function ready(): void {}
