// The images of Compare, with their boxes and masks, on their way to a worker.

import { sendable } from "./images.ts";
import type { Side } from "./tasks/compare.ts";
import type { Box, ImageInput, Mask } from "./types.ts";

/** Which pixels of an image count. */
export interface Part {
  box?: Box;
  mask?: Mask;
}

type Size = { width: number; height: number };

/** The same part of another image, if that has the same shape to within a pixel of the smaller. */
export function samePart({ box, mask }: Part, from: Size, to: Size): Part | undefined {
  const misfit = Math.abs(from.width * to.height - from.height * to.width);
  if (misfit > Math.max(from.width, from.height, to.width, to.height)) return undefined;
  const [x, y] = [to.width / from.width, to.height / from.height];
  return { box: box && [box[0] * x, box[1] * y, box[2] * x, box[3] * y], mask };
}

/** An error calls the image by its file's name, or else by `role`. */
export async function side(role: string, image: ImageInput, box?: Box, mask?: Mask): Promise<Side> {
  const name = role && image instanceof File ? image.name : role;
  const masks = [mask ?? []].flat().map(async (marks) => ({
    name: marks instanceof File ? `the mask ${marks.name}` : `the mask of ${name || "an image"}`,
    image: await sendable(marks),
  }));
  return { name, box, masks: await Promise.all(masks), image: await sendable(image) };
}
