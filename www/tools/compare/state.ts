// What is being compared, and the last comparison that succeeded.

import { signal } from "@preact/signals";
import {
  type Box,
  type CompareOptions,
  type Illustration,
  illustrate,
  type Metric,
  type Part,
  type Pixels,
  type Space,
  samePart,
} from "likeness";
import { isImage, pathOf } from "../../ui/files.ts";
import { notify, report } from "../../ui/notices.tsx";
import { queue } from "../../ui/pace.ts";
import { openPhoto, type Photo } from "../../ui/photo.ts";
import type { Stroke } from "./Brush.tsx";

export type Letter = "a" | "b";

export interface Side {
  photo: Photo;
  box?: Box;
  maskFile?: File;
  strokes?: Stroke[];
  /** What `strokes` paint. */
  painted?: Pixels;
}

export interface Scene {
  a?: Side;
  b?: Side;
  /** Whether images of one shape share their box and masks. */
  linked: boolean;
  bins: number;
  joint: Space;
  jointMetric: Metric;
  tiles: number;
}

export type Pair = Scene & Record<Letter, Side>;

const EMPTY: Scene = { linked: true, bins: 32, joint: "lab", jointMetric: "sqeuclidean", tiles: 16 };

export const scene = signal(EMPTY);
export const shown = signal<Illustration & { pair: Pair }>();
/** The images that are ranked against A, when more than two were given. */
export const many = signal<File[]>([]);
/** The index of the swatch whose pixels are lit. */
export const pointedAt = signal<number>();

let settled = EMPTY;
let running = new AbortController();

export function partOf({ box, maskFile, painted }: Side): Part {
  const masks = [maskFile ?? [], painted ?? []].flat();
  return { box, mask: masks.length > 0 ? masks : undefined };
}

export const hasSelection = (side?: Side) => !!(side?.box || side?.maskFile || side?.painted);

export const canLink = ({ a, b }: Scene) => !!(a && b && samePart({}, a.photo, b.photo));

export function optionsOf({ a, b, bins, joint, jointMetric, tiles }: Pair): CompareOptions {
  const [ofA, ofB] = [partOf(a), partOf(b)];
  return { boxA: ofA.box, boxB: ofB.box, maskA: ofA.mask, maskB: ofB.mask, bins, joint, jointMetric, tiles };
}

/** The scene with the selection of one side on the other too, if they are linked. */
function following(letter: Letter, next: Scene): Scene {
  const other = letter === "a" ? "b" : "a";
  const [from, photo] = [next[letter], next[other]?.photo];
  const part = next.linked && from && photo && samePart(from, from.photo, photo);
  if (!part) return next;
  const scale = photo.width / from.photo.width;
  const strokes = from.strokes?.map((stroke): Stroke => stroke.map(([x, y]) => [x * scale, y * scale]));
  return { ...next, [other]: { ...from, photo, box: part.box, strokes } };
}

/** Shows a change at once, and takes it back if it cannot be compared. */
export const change = (changes: Partial<Scene>) => show({ ...scene.value, ...changes }, scene.value);

async function show(next: Scene, before: Scene): Promise<void> {
  running.abort();
  running = new AbortController();
  const { signal } = running;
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
    if (signal.aborted) return;
    // The change before it may not have been compared yet.
    if (before === settled) scene.value = settled;
    else await show(before, settled);
  }
}

/** A change of sides waits for the files that are being opened. */
const inTurn = queue();

export const changeSide = (letter: Letter, changes: Partial<Side>) =>
  change(following(letter, { ...scene.value, [letter]: { ...scene.value[letter], ...changes } }));

export const link = (linked: boolean) =>
  change(following(hasSelection(scene.value.a) ? "a" : "b", { ...scene.value, linked }));

export const swap = () => inTurn(async () => void change({ a: scene.value.b, b: scene.value.a }));

export const startOver = () =>
  inTurn(async () => {
    many.value = [];
    change({ ...EMPTY, a: undefined, b: undefined });
  });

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

export const receive = (given: File[], letter?: Letter) => inTurn(() => take(given, letter));

/**
 * One file fills `letter`, or else the first empty side, or B. Two are a new pair. More, or a folder, are ranked against
 * A, which is their first if there is none yet.
 */
async function take(given: File[], letter?: Letter): Promise<void> {
  const isFolder = !letter && given.some((file) => pathOf(file).includes("/"));
  const files = isFolder || given.length > 2 ? given.filter(isImage) : given;
  if (files.length === 0) return given.length > 0 ? notify("None of those files is an image.") : undefined;
  const { a, b } = scene.value;
  const ranks = files.length > 2 || (isFolder && !!a);
  const [first, second] = await openFirst(files, ranks ? Number(!a) + Number(!a || !b) : 2);
  if (!ranks && (!first || (files.length === 2 && !second && a && b))) return;
  if (ranks || files.length > 1) many.value = ranks ? files : [];
  if (second) change({ a: first, b: second });
  else if (first) {
    const filled = ranks || !letter ? (a ? "b" : "a") : letter;
    change(following(filled === "a" ? "b" : "a", { ...scene.value, [filled]: first }));
  }
}
