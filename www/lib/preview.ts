import { demand, demandKeys } from "./error.ts";
import { sendable } from "./images.ts";
import { run } from "./pool.ts";
import type { Box, Cancellable, ImageInput } from "./types.ts";

export interface PreviewOptions extends Cancellable {
  /** The most pixels on a side. Small images are not enlarged. The default is 2048. */
  longest?: number;
  /** The part to show. By default, all. */
  box?: Box;
}

export interface Preview {
  /** The size of the whole, upright image, to which boxes refer. */
  width: number;
  height: number;
  /** A PNG or JPEG in sRGB. */
  blob: Blob;
}

/** An image as Likeness sees it (upright, in sRGB), in a form that any browser can show. */
export async function preview(image: ImageInput, options?: PreviewOptions): Promise<Preview> {
  demandKeys(options, "the options", ["longest", "box", "signal"]);
  const { longest = 2048, box, signal } = options ?? {};
  demand(longest >= 1, "longest must be at least 1");
  const { bytes, ...size } = await run("preview", [await sendable(image), box, Math.min(longest, 2 ** 30)], {
    signal,
  });
  return {
    ...size,
    blob: new Blob([bytes as BlobPart], { type: bytes[0] === 0xff ? "image/jpeg" : "image/png" }),
  };
}
