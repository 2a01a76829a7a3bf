import type { Comparison, Illustration, Settings } from "../compare.ts";
import { LikenessError } from "../error.ts";
import type { Sendable } from "../images.ts";
import type { Standing } from "../many.ts";
import type { Box } from "../types.ts";
import * as wasm from "../wasm/likeness.js";
import { withFile, withPicture } from "./picture.ts";

export { checkMatrixSize, distanceMatrix, matrixCsv, rankingCsv } from "../wasm/likeness.js";

/** An image, and what to call it in an error. */
export interface Named {
  name: string;
  image: Sendable;
}

/** An image, and which of its pixels count. */
export interface Side extends Named {
  box?: Box;
  masks: Named[];
}

export type Sides = [Side, Side];

/** An image's measurements, packed. */
export type Digest = Uint8Array;

async function blaming<Result>(name: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const { code, message } = error as LikenessError;
    throw code && name ? new LikenessError(code, `${name}: ${message}`) : error;
  }
}

const read = (image: Sendable, whole: boolean) =>
  withFile(image, (bytes) => wasm.Side.read(bytes, whole), wasm.Side.of);

async function open({ name, image, box, masks }: Side): Promise<wasm.Side> {
  const side = await blaming(name, () => read(image, !box && masks.length === 0));
  try {
    await blaming(name, () => side.crop(box));
    for (const mask of masks)
      await blaming(mask.name, () => withPicture(mask.image, (marks) => side.ignore(marks)));
    return side;
  } catch (error) {
    side.free();
    throw error;
  }
}

async function withSubjects<Result>(
  sides: Sides,
  use: (a: wasm.Subject, b: wasm.Subject) => Result | Promise<Result>,
) {
  const [waiting, subjects]: [wasm.Side[], wasm.Subject[]] = [[], []];
  try {
    for (const side of sides) waiting.push(await open(side));
    const spans = waiting.map((side) => side.span());
    for (const { name } of sides)
      subjects.push(
        await blaming(name, () => (waiting.shift() as wasm.Side).beside(spans.pop() as Uint8Array)),
      );
    return await use(...(subjects as [wasm.Subject, wasm.Subject]));
  } finally {
    for (const held of [...waiting, ...subjects]) held.free();
  }
}

export const compare = (sides: Sides, settings: Settings) =>
  withSubjects(sides, (a, b): Comparison => a.compare(b, settings));

export const illustrate = (sides: Sides, settings: Settings) =>
  withSubjects(sides, (a, b): Illustration => a.illustrate(b, settings));

export const exportComparison = (sides: Sides, settings: Settings, what: string, format: string) =>
  withSubjects(sides, (a, b) => a.export(b, settings, what, format) as Uint8Array<ArrayBuffer>);

export const recolour = (sides: Sides, strength: number, format: string, longest: number | undefined) =>
  withSubjects(
    sides,
    async (a, b) =>
      a.recolour(b, await read(sides[0].image, false), strength, format, longest) as Uint8Array<ArrayBuffer>,
  );

export const digestImage = async (side: Side, bins: number | undefined): Promise<Digest> =>
  (await open(side)).digest(bins);

export const rank: (reference: Digest, others: Digest[]) => Standing[] = wasm.rank;

export const matrixFile = (files: string[], images: Digest[]) =>
  new Blob([wasm.matrixFile(files, images) as Uint8Array<ArrayBuffer>], { type: "text/csv" });
