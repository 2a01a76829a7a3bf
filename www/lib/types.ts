import type { ErrorCode } from "./error.ts";

/** `[x0, y0, x1, y1]` in pixels of the full-size, upright image. */
export type Box = [x0: number, y0: number, x1: number, y1: number];

export type Point = [x: number, y: number];

/** An object's shape as polygons, each `[x, y, x, y, ...]`, as in COCO. A hole is joined to its rim by a seam. */
export type Outline = number[][];

/** RGBA pixels, row by row. `ImageData` is one. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8ClampedArray | Uint8Array;
}

/** An image file's bytes, or decoded pixels. */
export type ImageInput = Uint8Array | ArrayBuffer | Blob | Pixels;

/** Marks the pixels to ignore: white on black, or paint on transparency. Several add up. */
export type Mask = ImageInput | ImageInput[];

/** `paper` is as published, `classic` needs no weights, and `learned` needs the model. */
export type Method = "paper" | "classic" | "learned";

/** A `File`'s name, or else the image's index in its batch. */
export type FileId = string | number;

/** An image that a batch passed over, and why. */
export interface Skipped {
  file: FileId;
  code: ErrorCode;
  message: string;
}

export interface Cancellable {
  /** Aborting rejects the call at once, with the code `aborted`. */
  signal?: AbortSignal;
}

/** Reported once for each image of a batch, in the order in which they finish. */
export interface Progress<Result> {
  done: number;
  total: number;
  /** The image's place in the input. */
  index: number;
  /** Absent if the image was skipped. */
  result?: Result;
  skipped?: Skipped;
}

export interface BatchOptions<Result> extends Cancellable {
  onProgress?: (progress: Progress<Result>) => void;
}
