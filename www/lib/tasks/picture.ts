import type { LikenessError } from "../error.ts";
import { bytesOf, type Sendable } from "../images.ts";
import type { Box } from "../types.ts";
import { Picture } from "../wasm/likeness.js";

/** Browsers limit a canvas's area, so a bitmap is read in strips of this many pixels. */
const STRIP_PIXELS = 4_000_000;

/** Decodes an image for the time that `use` takes. */
export async function withPicture<Result>(
  image: Sendable,
  use: (picture: Picture) => Result | Promise<Result>,
): Promise<Result> {
  const picture = await open(image);
  try {
    return await use(picture);
  } finally {
    picture.free();
  }
}

async function open(image: Sendable): Promise<Picture> {
  if ("data" in image) return Picture.fromRgba(image.width, image.height, image.data as Uint8Array);
  const bytes = image instanceof Blob ? await bytesOf(image) : image;
  try {
    return Picture.decode(bytes);
  } catch (error) {
    if ((error as LikenessError).code !== "unsupported_format" || !globalThis.createImageBitmap) throw error;
    // HEIC and AVIF, where the browser has a decoder.
    const bitmap = await createImageBitmap(new Blob([bytes as BlobPart])).catch(() => Promise.reject(error));
    return fromBitmap(bitmap);
  }
}

function fromBitmap(bitmap: ImageBitmap): Picture {
  const { width, height } = bitmap;
  const rgba = new Uint8Array(width * height * 4);
  const rows = Math.min(height, Math.floor(STRIP_PIXELS / width));
  const context = new OffscreenCanvas(width, rows).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.globalCompositeOperation = "copy";
  for (let top = 0; top < height; top += rows) {
    context.drawImage(bitmap, 0, -top);
    rgba.set(context.getImageData(0, 0, width, Math.min(rows, height - top)).data, top * width * 4);
  }
  bitmap.close();
  return Picture.fromRgba(width, height, rgba);
}

export const preview = (image: Sendable, box: Box | undefined, longest: number) =>
  withPicture(image, (picture) => ({
    width: picture.width,
    height: picture.height,
    bytes: picture.preview(box, longest) as Uint8Array<ArrayBuffer>,
  }));
