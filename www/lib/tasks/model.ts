import { LikenessError } from "../error.ts";
import { bytesOf } from "../images.ts";
import * as wasm from "../wasm/likeness.js";

async function weightsOf(model: Blob | Uint8Array): Promise<Uint8Array> {
  const lost = (error: Error) =>
    Promise.reject(new LikenessError("model_missing", `the model: ${error.message}`));
  return model instanceof Blob ? bytesOf(model).catch(lost) : model;
}

export const loadModel = async (model: Blob | Uint8Array) => wasm.loadModel(await weightsOf(model));

export const loadOutlineModel = async (model: Blob | Uint8Array) =>
  wasm.loadOutlineModel(await weightsOf(model));

/** Does nothing, for a caller that wants only its set-ups run. */
export function ready(): void {}
