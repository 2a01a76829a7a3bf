import { bytesOf } from "../images.ts";
import type { ProjectRecords } from "../review.ts";
import * as wasm from "../wasm/likeness.js";

export { projectRecords } from "../wasm/likeness.js";

export async function digest(file: Blob | Uint8Array): Promise<string> {
  wasm.checkSizes(file instanceof Blob ? file.size : file.length, 0);
  return wasm.digest(file instanceof Blob ? await bytesOf(file) : file);
}

export function projectOf({ method, scale, threshold, labels, records }: ProjectRecords): string {
  const review = new wasm.Review(JSON.stringify(labels), threshold);
  try {
    for (const record of records) review.restore(record);
    return review.toProject(JSON.stringify([method, scale]));
  } finally {
    review.free();
  }
}
