import { demand, demandKeys } from "./error.ts";
import { run } from "./pool.ts";
import { side } from "./sides.ts";
import type { Sides } from "./tasks/compare.ts";
import type { Metric, Move } from "./transport.ts";
import type { Box, Cancellable, ImageInput, Mask } from "./types.ts";

/** Which pixels count. */
export interface Selection {
  boxA?: Box;
  boxB?: Box;
  maskA?: Mask;
  maskB?: Mask;
}

/** `lab-texture` is L, a, b, 8 × entropy and contrast. */
export type Space = "lab" | "lab-texture";

export interface Settings {
  /** Bins in each channel, from 2 to 1024. The default is 32. */
  bins?: number;
  /** Also solve the flow between joint histograms over these channels. */
  joint?: Space;
  /** What a joint move costs. The default is `sqeuclidean`; under `euclidean`, shared colours stay put. */
  jointMetric?: Metric;
  /** The most bins in a joint histogram, from 32 to 20,000. The default is 1000. */
  jointBins?: number;
  /** Also compare tile by tile, with this many, from 1 to 64, along the longer side. */
  tiles?: number;
}

export interface CompareOptions extends Selection, Settings, Cancellable {}

export interface ChannelFlow {
  name: "L" | "a" | "b" | "entropy" | "contrast";
  centres: number[];
  /** A's histogram, which sums to 1. */
  a: number[];
  b: number[];
  /** The earth mover's distance, in the units of `centres`. */
  distance: number;
  /** B's mean less A's. */
  shift: number;
  /** The DFlow. */
  flow: Move[];
  /** The DField: each bin's displacement, weighted by its mass. */
  field: number[];
}

/** One large change. */
export interface Swatch {
  /** How much of the image changed so, in 0..1. */
  share: number;
  /** `#rrggbb`. */
  from: string;
  to: string;
  distance: number;
  /** Such as "green became brown". */
  text: string;
}

export interface JointFlow {
  space: Space;
  metric: Metric;
  /** In units of Lab: the root of the mean squared move, or under `euclidean` the mean move. */
  distance: number;
  a: { points: number[][]; mass: number[] };
  b: { points: number[][]; mass: number[] };
  flow: Move[];
  field: number[][];
  /** The largest changes, most work first. */
  swatches: Swatch[];
}

export interface Comparison {
  /** The image's full size, and the box that was compared. */
  a: { width: number; height: number; box: Box };
  b: { width: number; height: number; box: Box };
  /** The mean of the channels' distances, each as a share of its range: 0 to 1. */
  distance: number;
  /** Such as "B is darker and bluer than A." */
  summary: string;
  channels: ChannelFlow[];
  joint?: JointFlow;
  /** Each tile's distance, row by row; null where either image is invisible. */
  tiles?: (number | null)[][];
}

/** A PNG file that covers the compared box of an image. */
export type Overlay = Uint8Array<ArrayBuffer>;

export interface HeatMaps {
  images: [a: Overlay, b: Overlay];
  /** SVG. */
  legend: string;
}

/** A comparison with the pieces for showing it. SVG holds no text from the caller. */
export interface Illustration {
  comparison: Comparison;
  /** For each channel, as SVG. */
  plots: [histograms: string, flow: string, field: string][];
  /** With `joint`: the DField on the colour plane, as SVG. */
  plane: string | null;
  /** With `joint`: how far each pixel's bin moves. */
  heat: HeatMaps | null;
  /** With `tiles`. */
  tiles: HeatMaps | null;
  /** For each swatch, veils that leave only its pixels clear. */
  spotlights: [a: Overlay, b: Overlay][];
  /** Stripes over the pixels that did not count, if there are any. */
  ignored: [a: Overlay | null, b: Overlay | null];
  /** A deep image that declares no scale, on the one that it was compared on. */
  scaled: [a: Overlay | null, b: Overlay | null];
}

export type ComparisonExport = CompareOptions &
  (
    | { what: "channels" | "colours" | "heat" | "tiles"; format: "svg" | "png" }
    | { what: "bins" | "flows"; format: "csv" }
  );

/** Boxes and masks choose the pixels that define the change. All of A is recoloured. */
export interface RecolourOptions extends CompareOptions {
  /** How far to go, from 0 to 1. The default is 1. */
  strength?: number;
  /** The default is `png`; `cube` gives the look-up table instead of an image. */
  format?: "png" | "jpeg" | "cube";
  /** The most pixels on a side, for a preview. By default, the full size. */
  longest?: number;
}

const TYPES = {
  svg: "image/svg+xml",
  png: "image/png",
  jpeg: "image/jpeg",
  csv: "text/csv",
  cube: "text/plain",
};

const SELECTION = ["boxA", "boxB", "maskA", "maskB", "signal"] as const;
const COMPARE = ["bins", "joint", "jointMetric", "jointBins", "tiles", ...SELECTION] as const;

const sides = (a: ImageInput, b: ImageInput, options?: Selection): Promise<Sides> =>
  Promise.all([
    side("image A", a, options?.boxA, options?.maskA),
    side("image B", b, options?.boxB, options?.maskB),
  ]);

function settings(options?: Settings): Settings {
  const { bins, joint, jointMetric, jointBins, tiles } = options ?? {};
  return Object.fromEntries(
    Object.entries({ bins, joint, jointMetric, jointBins, tiles }).filter(([, value]) => value != null),
  );
}

/** Finds how the colours and textures of `a` must move to become those of `b`. */
export async function compare(a: ImageInput, b: ImageInput, options?: CompareOptions): Promise<Comparison> {
  demandKeys(options, "the options", COMPARE);
  return run("compare", [await sides(a, b, options), settings(options)], { signal: options?.signal });
}

/** As `compare`, with plots and overlays for a page of your own. */
export async function illustrate(
  a: ImageInput,
  b: ImageInput,
  options?: CompareOptions,
): Promise<Illustration> {
  demandKeys(options, "the options", COMPARE);
  return run("illustrate", [await sides(a, b, options), settings(options)], { signal: options?.signal });
}

/** A figure or a table of the comparison, as `likeness compare --export` writes it. */
export async function exportComparison(
  a: ImageInput,
  b: ImageInput,
  options: ComparisonExport,
): Promise<Blob> {
  demandKeys(options, "the options", ["what", "format", ...COMPARE]);
  const { what, format, signal } = options ?? {};
  demand(typeof format === "string", "format must be svg, png or csv");
  const bytes = await run("exportComparison", [await sides(a, b, options), settings(options), what, format], {
    signal,
  });
  return new Blob([bytes], { type: TYPES[format] });
}

/** Gives `a` the colours of `b`. */
export async function recolour(a: ImageInput, b: ImageInput, options?: RecolourOptions): Promise<Blob> {
  // Compare's settings change nothing here, but one object may serve both calls.
  demandKeys(options, "the options", ["strength", "format", "longest", ...COMPARE]);
  const { strength = 1, format = "png", longest, signal } = options ?? {};
  demand(typeof strength === "number", "strength must be a number from 0 to 1");
  demand(typeof format === "string", "format must be png, jpeg or cube");
  demand(longest === undefined || longest >= 1, "longest must be at least 1");
  const limit = longest && Math.min(longest, 2 ** 31);
  const bytes = await run("recolour", [await sides(a, b, options), strength, format, limit], { signal });
  return new Blob([bytes], { type: TYPES[format] });
}
