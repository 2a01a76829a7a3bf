// The images of Compare, with their boxes and masks, on their way to a worker.

import { sendable } from "./images.ts";
import type { Side } from "./tasks/compare.ts";
import type { Box, ImageInput, Mask } from "./types.ts";

/** An error calls the image by its file's name, or else by `role`. */
export async function side(role: string, image: ImageInput, box?: Box, mask?: Mask): Promise<Side> {
  const name = role && image instanceof File ? image.name : role;
  const masks = [mask ?? []].flat().map(async (marks) => ({
    name: marks instanceof File ? `the mask ${marks.name}` : `the mask of ${name || "an image"}`,
    image: await sendable(marks),
  }));
  return { name, box, masks: await Promise.all(masks), image: await sendable(image) };
}
