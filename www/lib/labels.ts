import { demand, demandKeys } from "./error.ts";
import { bytesOf, sendable } from "./images.ts";
import { run } from "./pool.ts";
import type { Box, Cancellable, FileId, ImageInput, Skipped } from "./types.ts";

/** What a label file said that Likeness does not edit. Carry it along unchanged; it may be stored as JSON. */
export type Kept = readonly unknown[];

export interface Annotation {
  box: Box;
  label: string;
  /** Absent for a box that a person drew. */
  score?: number;
  /** Its exact shape, as polygons of `[x, y, x, y, ...]`. That of a turned box is its four corners. */
  outline?: number[][];
  kept?: Kept;
}

export interface LabelledImage {
  file: FileId;
  width: number;
  height: number;
  detections: Annotation[];
  kept?: Kept;
}

/** Images and their boxes. A result of `locate` is one. */
export interface Dataset {
  /** The classes, which take the free ids in this order. Labels that are not listed follow, as they are met. */
  labels?: string[];
  /** What is kept of each class, such as its id, by label. */
  classes?: Record<string, Kept>;
  images: LabelledImage[];
  kept?: Kept;
}

export type LabelFormat =
  | "coco"
  | "coco-rle"
  | "coco-folder"
  | "yolo"
  | "yolo-seg"
  | "yolo-obb"
  | "voc"
  | "cvat"
  | "labelme"
  | "label-studio"
  | "csv"
  | "masks"
  | "instance-masks"
  | "crops"
  | "cutouts";

export interface ExportOptions extends Cancellable {
  format: LabelFormat;
  /** YOLO only: adds the images, and sets this share of those that have no side yet aside for validation. */
  split?: number;
  /** Adds the images, where the format's readers look for them. Not for a format that is one file. */
  withImages?: boolean;
  /** The folder that images are named from; `""` for their whole paths. By default it is the data set's root. */
  root?: string;
  /** Gives the image of a `file`. Needed for `crops`, `cutouts`, a `split` and `withImages`. */
  source?: (file: FileId) => ImageInput | undefined;
}

/** A file by its path, with `/` between folders. */
export interface NamedFile {
  path: string;
  data: Blob;
}

function named<Image extends { file: FileId }>(images: Image[]) {
  demand(Array.isArray(images) && images.every(Boolean), "images must be a list of { file, width, height }");
  return images.map((image) => ({ ...image, file: String(image.file) }));
}

/** The files that hold a dataset in a format: the same bytes that the command writes. */
export async function exportLabels(dataset: Dataset, options: ExportOptions): Promise<NamedFile[]> {
  demandKeys(options, "the options", ["format", "split", "withImages", "root", "source", "signal"]);
  const { format, split, withImages = false, root, source, signal } = options ?? {};
  const plain = {
    labels: dataset?.labels ?? [],
    classes: dataset?.classes ?? {},
    images: named(dataset?.images),
    kept: dataset.kept,
  };
  const entries = await run("exportLabels", [plain, { format, split, withImages, root }], { signal });

  async function imageAt(index: number) {
    const { file } = dataset.images[index] as LabelledImage;
    const image = source?.(file);
    demand(image, `this export needs the image of ${file}`);
    return sendable(image);
  }

  const files: NamedFile[] = [];
  let crops: Uint8Array[] = [];
  for (const [index, { path, text, bytes, copy, crop }] of entries.entries()) {
    if (crop && crops.length === 0) {
      // The crops of one image are adjacent.
      let end = index;
      while (entries[end]?.crop?.[0] === crop[0]) end++;
      const wanted = entries.slice(index, end).flatMap((entry) => (entry.crop ? [entry.crop] : []));
      crops = await run("crops", [await imageAt(crop[0]), wanted], { signal });
    }
    const content = copy === undefined ? (text ?? bytes ?? crops.shift()) : await imageAt(copy);
    demand(
      !Object.hasOwn(content as object, "data"),
      "this export copies files, so it cannot take ImageData",
    );
    files.push({ path, data: new Blob([content as BlobPart]) });
    // Making a Blob stops a page for a moment, so a call to a worker lets it go now and then.
    if (files.length % 100 === 0) await run("ready", [], { signal });
  }
  return files;
}

/** Reads label files of any format onto images. What cannot be placed is listed in `skipped`. */
export async function importLabels(
  files: { path: string; data: Blob | Uint8Array | string }[],
  images: Omit<LabelledImage, "detections">[],
  options?: Cancellable,
): Promise<Dataset & { labels: string[]; skipped: Skipped[] }> {
  demand(
    Array.isArray(files) && files.every((file) => typeof file?.path === "string" && file.data !== undefined),
    "files must be a list of { path, data }",
  );
  demandKeys(options, "the options", ["signal"]);
  const contents = [];
  for (const { data } of files) contents.push(await bytesOf(new Blob([data as BlobPart])));
  return run("importLabels", [files.map(({ path }) => path), contents, named(images)], {
    signal: options?.signal,
  });
}

/** A format that `exportLabels` writes. */
export interface LabelFormatInfo {
  format: LabelFormat;
  /** Its name for people. */
  title: string;
  /** Whether an export is one file, rather than a folder. */
  oneFile: boolean;
  /** Whether it takes the option `split`. */
  takesSplit: boolean;
}

/** Every format that `exportLabels` writes. */
export const labelFormats = (): Promise<LabelFormatInfo[]> => run("labelFormats", []);

/** For each of a folder's paths, whether `importLabels` should be given the file. Masks are told from photos. */
export async function findLabels(paths: string[]): Promise<boolean[]> {
  demand(
    Array.isArray(paths) && paths.every((path) => typeof path === "string"),
    "paths must be a list of text",
  );
  return run("findLabels", [paths]);
}

/** The format that gives back the files which a dataset's `kept` came from, if it came from any. */
export const formatOf = (kept: Kept | undefined): Promise<LabelFormat | null> => run("formatOf", [kept]);
