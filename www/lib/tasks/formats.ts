import type { Sendable } from "../images.ts";
import type { Box } from "../types.ts";
import * as wasm from "../wasm/likeness.js";
import { withPicture } from "./picture.ts";

export {
  findLabels,
  formatOf,
  importLabels,
  labelFormats,
  readProject,
  writeProject,
} from "../wasm/likeness.js";

/** A file of an export. It has one of the three kinds of content; images are named by index. */
interface Entry {
  path: string;
  text?: string;
  copy?: number;
  crop?: [image: number, box: Box];
}

export const exportLabels: (dataset: object, options: object) => Entry[] = wasm.exportLabels;

export const crops = (image: Sendable, boxes: Box[]) =>
  withPicture(image, (picture) => boxes.map((box) => wasm.crop(picture, box)));
