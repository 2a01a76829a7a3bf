// Distances among many images, each analysed once.

import { demand, demandKeys } from "./error.ts";
import { batch, sendable } from "./images.ts";
import { type RunOptions, run } from "./pool.ts";
import { rowsOf } from "./rows.ts";
import { type Part, samePart, side } from "./sides.ts";
import type { Digest } from "./tasks/compare.ts";
import type { BatchOptions, FileId, ImageInput, Skipped } from "./types.ts";

export interface MatrixRequest extends BatchOptions<{ file: FileId }> {
  images: ImageInput[];
  /** Bins in each channel. The default is 32. */
  bins?: number;
}

export interface RankRequest extends MatrixRequest, Part {
  reference: ImageInput;
  /** Whether the reference's `box` and `mask` apply to every image of its shape too. */
  linked?: boolean;
}

export interface Standing {
  /** 1 for the nearest. */
  rank: number;
  distance: number;
  /** How the image differs, with the reference as A. */
  summary: string;
}

export interface Ranking {
  /** Every readable image, in input order. `index` is its place in the input. */
  images: (Standing & { file: FileId; index: number })[];
  skipped: Skipped[];
}

export interface DistanceMatrix {
  /** Every readable image, in input order. */
  files: FileId[];
  distances: number[][];
  skipped: Skipped[];
}

const BATCH = ["images", "bins", "signal", "onProgress"] as const;

/** A Blob cannot change, so its digest serves for any later reference. */
const known = new WeakMap<object, { bins?: number; digest: Digest }>();

async function digestOf(image: ImageInput, bins: number | undefined, options: RunOptions, part: Part = {}) {
  const keeps = image instanceof Blob && !part.box && !part.mask;
  const kept = known.get(image);
  if (keeps && kept && kept.bins === bins) return kept.digest;
  const digest = await run("digestImage", [await side("", image, part.box, part.mask), bins], options);
  if (keeps) known.set(image, { bins, digest });
  return digest;
}

const sizeOf = async (image: ImageInput, options: RunOptions) =>
  run("sizeOf", [await sendable(image)], options);

type Select = (image: ImageInput, options: RunOptions) => Promise<Part | undefined>;

function analyse({ images, bins, signal, onProgress }: MatrixRequest, select?: Select) {
  return batch(images, { onProgress }, async (image, file, lane, index) => ({
    file,
    index,
    digest: await digestOf(image, bins, { signal, lane }, await select?.(image, { signal, lane })),
  }));
}

/** Measures each image's distance from a reference. An unreadable image is listed in `skipped`. */
export async function rank(request: RankRequest): Promise<Ranking> {
  demand(Array.isArray(request?.images), "images must be a list");
  demandKeys(request, "the request", ["reference", "box", "mask", "linked", ...BATCH]);
  const { reference, box, mask, linked, bins, signal } = request;
  const origin = await digestOf(reference, bins, { signal }, { box, mask });
  const shape = linked && (box || mask) ? await sizeOf(reference, { signal }) : undefined;
  const select: Select = async (image, options) =>
    shape && samePart({ box, mask }, shape, await sizeOf(image, options));
  const { results, skipped } = await analyse(request, select);
  const standings = await run("rank", [origin, results.map(({ digest }) => digest)], { signal });
  const images = results.map(({ file, index }, at) => ({ file, index, ...(standings[at] as Standing) }));
  return { images, skipped };
}

async function analyseForMatrix(request: MatrixRequest) {
  demand(Array.isArray(request?.images), "images must be a list");
  const { images, bins, signal } = request;
  await run("checkMatrixSize", [images.length], { signal });
  // Wrong options are the caller's mistake, not a reason to skip every image.
  await digestOf({ width: 1, height: 1, data: Uint8Array.of(0, 0, 0, 255) }, bins, { signal });
  const { results, skipped } = await analyse(request);
  return { results, digests: results.map(({ digest }) => digest), skipped };
}

/** The distance between every two of at most 5,000 images. */
export async function distanceMatrix(request: MatrixRequest): Promise<DistanceMatrix> {
  demandKeys(request, "the request", BATCH);
  const { results, digests, skipped } = await analyseForMatrix(request);
  const flat = await run("distanceMatrix", [digests], { signal: request.signal });
  return { files: results.map(({ file }) => file), distances: rowsOf(flat, results.length), skipped };
}

/** That matrix as a CSV file, made in a worker. `names` may say what to call each image. */
export async function exportMatrix(
  request: MatrixRequest & { names?: string[] },
): Promise<{ data: Blob; skipped: Skipped[] }> {
  demandKeys(request, "the request", ["names", ...BATCH]);
  const { results, digests, skipped } = await analyseForMatrix(request);
  const names = results.map(({ file, index }) => String(request.names?.[index] ?? file));
  return { data: await run("matrixFile", [names, digests], { signal: request.signal }), skipped };
}

/** A ranking or a matrix as CSV, as the command's `--out` writes it. */
export async function distancesCsv(result: Ranking | DistanceMatrix): Promise<string> {
  demand(
    result && ("images" in result || "distances" in result),
    "give the result of rank or distanceMatrix",
  );
  if ("images" in result)
    return run("rankingCsv", [result.images.map(({ file }) => String(file)), result.images]);
  const flat = new Float64Array(result.files.length ** 2);
  for (const [index, row] of result.distances.entries()) flat.set(row, index * result.files.length);
  return run("matrixCsv", [result.files.map(String), flat]);
}
