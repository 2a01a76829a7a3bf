import type { Comparison, Illustration, Settings } from "../compare.ts";
import { LikenessError } from "../error.ts";
import type { Sendable } from "../images.ts";
import type { Standing } from "../many.ts";
import type { Box } from "../types.ts";
import * as wasm from "../wasm/likeness.js";
import { withFile, withPicture } from "./picture.ts";

export { checkMatrixSize, distanceMatrix, matrixCsv, rankingCsv } from "../wasm/likeness.js";

/** An image, what to call it in an error, and which of its pixels count. */
export interface Side {
  name: string;
  image: Sendable;
  box?: Box;
  mask?: Sendable;
}

export type Sides = [Side, Side];

/** An image's five histograms. */
export type Profile = number[][];

async function subjectOf({ image, box, mask }: Omit<Side, "name">): Promise<wasm.Subject> {
  const ofPicture = (picture: wasm.Picture) => wasm.Subject.of(picture, box);
  if (mask)
    return withPicture(image, (picture) =>
      withPicture(mask, (marks) => wasm.Subject.masked(picture, box, marks)),
    );
  return box
    ? withPicture(image, ofPicture)
    : withFile(image, (bytes) => wasm.Subject.decode(bytes), ofPicture);
}

async function withSubjects<Result>(
  sides: Sides,
  use: (a: wasm.Subject, b: wasm.Subject) => Result | Promise<Result>,
) {
  const subjects: wasm.Subject[] = [];
  try {
    for (const side of sides) {
      const named = (error: LikenessError) =>
        Promise.reject(error.code ? new LikenessError(error.code, `${side.name}: ${error.message}`) : error);
      subjects.push(await subjectOf(side).catch(named));
    }
    return await use(...(subjects as [wasm.Subject, wasm.Subject]));
  } finally {
    for (const subject of subjects) subject.free();
  }
}

export const compare = (sides: Sides, settings: Settings) =>
  withSubjects(sides, (a, b): Comparison => a.compare(b, settings));

export const illustrate = (sides: Sides, settings: Settings) =>
  withSubjects(sides, (a, b): Illustration => a.illustrate(b, settings));

export const exportComparison = (sides: Sides, settings: Settings, what: string, format: string) =>
  withSubjects(sides, (a, b) => a.export(b, settings, what, format) as Uint8Array<ArrayBuffer>);

export const recolour = (sides: Sides, strength: number, format: string, longest: number | undefined) =>
  withSubjects(sides, (a, b) =>
    withPicture(
      sides[0].image,
      (original) => a.recolour(b, original, strength, format, longest) as Uint8Array<ArrayBuffer>,
    ),
  );

export async function profile(image: Sendable, bins: number | undefined): Promise<Profile> {
  const subject = await subjectOf({ image });
  try {
    return subject.profile(bins);
  } finally {
    subject.free();
  }
}

export const rank: (reference: Profile, others: Profile[]) => Standing[] = wasm.rank;

export const matrixFile = (files: string[], profiles: Profile[]) =>
  new Blob([wasm.matrixFile(files, profiles) as Uint8Array<ArrayBuffer>], { type: "text/csv" });
