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

type Crop = [image: number, box: Box, outline: number[][] | null];

/** A file of an export. It has one of the four kinds of content; images are named by index. */
interface Entry {
  path: string;
  text?: string;
  bytes?: Uint8Array;
  copy?: number;
  crop?: Crop;
}

export const exportLabels: (dataset: object, options: object) => Entry[] = wasm.exportLabels;

export const crops = (image: Sendable, wanted: Crop[]) =>
  withPicture(image, (picture) => wanted.map(([, box, outline]) => wasm.crop(picture, box, outline)));
