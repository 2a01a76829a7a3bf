import type { LikenessError } from "../error.ts";
import { bytesOf, type Sendable } from "../images.ts";
import type { Box } from "../types.ts";
import { checkSizes, Picture, previewFile, sizeOfFile } from "../wasm/likeness.js";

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

async function read(file: Blob | Uint8Array): Promise<Uint8Array> {
  checkSizes(file instanceof Blob ? file.size : file.length, 0);
  return file instanceof Blob ? bytesOf(file) : file;
}

const isForeign = (error: unknown) => (error as LikenessError).code === "unsupported_format";

/** Decodes an image, which the caller must free. */
export async function open(image: Sendable): Promise<Picture> {
  if ("data" in image) {
    checkSizes(0, image.data.length / 4);
    return Picture.fromRgba(image.width, image.height, image.data as Uint8Array);
  }
  const bytes = await read(image);
  try {
    return Picture.decode(bytes);
  } catch (error) {
    if (!isForeign(error) || !globalThis.createImageBitmap) throw error;
    // HEIC and AVIF, where the browser has a decoder.
    const bitmap = await createImageBitmap(new Blob([bytes as BlobPart])).catch(() => Promise.reject(error));
    return fromBitmap(bitmap);
  }
}

function fromBitmap(bitmap: ImageBitmap): Picture {
  const { width, height } = bitmap;
  checkSizes(0, width * height);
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

/** Gives a file to `ofFile`, which may decode it at a reduced size. Pixels and foreign formats go to `ofPicture`. */
export async function withFile<Result>(
  image: Sendable,
  ofFile: (bytes: Uint8Array) => Result,
  ofPicture: (picture: Picture) => Result,
): Promise<Result> {
  try {
    if (!("data" in image)) return ofFile(await read(image));
  } catch (error) {
    if (!isForeign(error)) throw error;
  }
  return withPicture(image, ofPicture);
}

export const sizeOf = (image: Sendable) =>
  withFile(
    image,
    (bytes) => {
      const [width = 0, height = 0] = sizeOfFile(bytes);
      return { width, height };
    },
    ({ width, height }) => ({ width, height }),
  );

export function preview(
  image: Sendable,
  box: Box | undefined,
  longest: number,
): Promise<{ width: number; height: number; bytes: Uint8Array }> {
  const ofPicture = (picture: Picture) => ({
    width: picture.width,
    height: picture.height,
    bytes: picture.preview(box, longest),
  });
  return box
    ? withPicture(image, ofPicture)
    : withFile(image, (bytes) => previewFile(bytes, longest), ofPicture);
}
