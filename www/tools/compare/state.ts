// What is being compared, and the last comparison that succeeded.

import { signal } from "@preact/signals";
import {
  type Box,
  type CompareOptions,
  type Illustration,
  type ImageInput,
  illustrate,
  type Metric,
  type Space,
} from "likeness";
import { isImage } from "../../ui/files.ts";
import { notify, report } from "../../ui/notices.tsx";
import { queue } from "../../ui/pace.ts";
import { openPhoto, type Photo } from "../../ui/photo.ts";
import type { Stroke } from "./Brush.tsx";

export type Letter = "a" | "b";

export interface Side {
  photo: Photo;
  box?: Box;
  /** A file, or else what `strokes` paint. */
  mask?: ImageInput;
  strokes?: Stroke[];
}

export interface Scene {
  a?: Side;
  b?: Side;
  bins: number;
  joint: Space;
  jointMetric: Metric;
  tiles: number;
}

export type Pair = Scene & Record<Letter, Side>;

const EMPTY: Scene = { bins: 32, joint: "lab", jointMetric: "sqeuclidean", tiles: 16 };

export const scene = signal(EMPTY);
export const shown = signal<Illustration & { pair: Pair }>();
/** The images that are ranked against A, when more than two were given. */
export const many = signal<File[]>([]);
/** The index of the swatch whose pixels are lit. */
export const pointedAt = signal<number>();

let settled = EMPTY;
let running = new AbortController();

export function optionsOf({ a, b, bins, joint, jointMetric, tiles }: Pair): CompareOptions {
  return { boxA: a.box, boxB: b.box, maskA: a.mask, maskB: b.mask, bins, joint, jointMetric, tiles };
}

/** Shows a change at once, and takes it back if it cannot be compared. */
export async function change(changes: Partial<Scene>): Promise<void> {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  const next = { ...scene.value, ...changes };
  scene.value = next;
  try {
    const pair = next.a && next.b && (next as Pair);
    shown.value = pair && {
      pair,
      ...(await illustrate(pair.a.photo.file, pair.b.photo.file, { ...optionsOf(pair), signal })),
    };
    pointedAt.value = undefined;
    settled = next;
  } catch (error) {
    report(error);
    if (!signal.aborted) scene.value = settled;
  }
}

export const changeSide = (letter: Letter, changes: Partial<Side>) =>
  change({ [letter]: { ...scene.value[letter], ...changes } });

export function startOver(): void {
  many.value = [];
  change({ ...EMPTY, a: undefined, b: undefined });
}

/** The first `wanted` files that open. Each one that does not is reported. */
async function openFirst(files: File[], wanted: number): Promise<Side[]> {
  const opened: Side[] = [];
  for (let next = 0; opened.length < wanted && next < files.length; ) {
    const tried = files.slice(next, next + wanted - opened.length);
    next += tried.length;
    for (const photo of await Promise.all(tried.map((file) => openPhoto(file))))
      if (photo) opened.push({ photo });
  }
  return opened;
}

/** Which side a file fills depends on the files before it. */
const inTurn = queue();

export const receive = (given: File[], letter?: Letter) => inTurn(() => take(given, letter));

/** One file fills `letter`, or else the first empty side, or B. Two are a new pair. More are ranked against A. */
async function take(given: File[], letter?: Letter): Promise<void> {
  const files = given.length > 2 ? given.filter(isImage) : given;
  if (files.length === 0) return given.length > 0 ? notify("None of those files is an image.") : undefined;
  const { a, b } = scene.value;
  const keepsReference = files.length > 2 && a && !b;
  const [first, second] = await openFirst(files, keepsReference ? 1 : 2);
  if (!first || (files.length === 2 && !second && a && b)) return;
  if (files.length > 1) many.value = files.length > 2 ? files : [];
  change(second ? { a: first, b: second } : { [letter ?? (a ? "b" : "a")]: first });
}
