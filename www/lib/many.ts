// Distances among many images, each analysed once.

import { demand } from "./error.ts";
import { batch, sendable } from "./images.ts";
import { type RunOptions, run } from "./pool.ts";
import { rowsOf } from "./rows.ts";
import type { Profile } from "./tasks/compare.ts";
import type { BatchOptions, FileId, ImageInput, Skipped } from "./types.ts";

export interface MatrixRequest extends BatchOptions<{ file: FileId }> {
  images: ImageInput[];
  /** Bins in each channel. The default is 32. */
  bins?: number;
}

export interface RankRequest extends MatrixRequest {
  reference: ImageInput;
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

/** A Blob cannot change, so its histograms serve for any later reference. */
const known = new WeakMap<object, { bins?: number; profile: Profile }>();

async function profileOf(image: ImageInput, bins: number | undefined, options: RunOptions): Promise<Profile> {
  const kept = known.get(image);
  if (kept && kept.bins === bins) return kept.profile;
  const profile = await run("profile", [await sendable(image), bins], options);
  if (image instanceof Blob) known.set(image, { bins, profile });
  return profile;
}

function analyse({ images, bins, signal, onProgress }: MatrixRequest) {
  return batch(images, { onProgress }, async (image, file, lane, index) => ({
    file,
    index,
    profile: await profileOf(image, bins, { signal, lane }),
  }));
}

/** Measures each image's distance from a reference. An unreadable image is listed in `skipped`. */
export async function rank(request: RankRequest): Promise<Ranking> {
  demand(Array.isArray(request?.images), "images must be a list");
  const { reference, bins, signal } = request;
  const origin = await profileOf(reference, bins, { signal });
  const { results, skipped } = await analyse(request);
  const standings = await run("rank", [origin, results.map(({ profile }) => profile)], { signal });
  const images = results.map(({ file, index }, at) => ({ file, index, ...(standings[at] as Standing) }));
  return { images, skipped };
}

async function analyseForMatrix(request: MatrixRequest) {
  demand(Array.isArray(request?.images), "images must be a list");
  const { images, bins, signal } = request;
  await run("checkMatrixSize", [images.length], { signal });
  // Wrong options are the caller's mistake, not a reason to skip every image.
  await profileOf({ width: 1, height: 1, data: Uint8Array.of(0, 0, 0, 255) }, bins, { signal });
  const { results, skipped } = await analyse(request);
  return { results, profiles: results.map(({ profile }) => profile), skipped };
}

/** The distance between every two of at most 5,000 images. */
export async function distanceMatrix(request: MatrixRequest): Promise<DistanceMatrix> {
  const { results, profiles, skipped } = await analyseForMatrix(request);
  const flat = await run("distanceMatrix", [profiles], { signal: request.signal });
  return { files: results.map(({ file }) => file), distances: rowsOf(flat, results.length), skipped };
}

/** That matrix as a CSV file, made in a worker. `names` may say what to call each image. */
export async function exportMatrix(
  request: MatrixRequest & { names?: string[] },
): Promise<{ data: Blob; skipped: Skipped[] }> {
  const { results, profiles, skipped } = await analyseForMatrix(request);
  const names = results.map(({ file, index }) => String(request.names?.[index] ?? file));
  return { data: await run("matrixFile", [names, profiles], { signal: request.signal }), skipped };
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
