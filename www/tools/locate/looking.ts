// Reading photos: for their sizes, which labels need, their digests, and thumbnails.

import { digest, type Job, type LikenessError, type Preview, preview } from "likeness";
import { groupsOf } from "../../ui/pace.ts";
import type { Advance } from "./activity.ts";
import { generation, items, note, photos, setAside, sourceOf } from "./work.ts";

const AT_ONCE = 32;
const THUMBNAIL_SIDE = 400;
const MOST_THUMBNAILS = 400;

/** What `read` makes of a photo's file. If that cannot be read, the job is told why. */
export async function fromPhoto<Result>(
  file: string,
  read: (source: File) => Promise<Result>,
): Promise<Result | undefined> {
  const source = sourceOf(file);
  if (!source) return undefined;
  return read(source).catch((error: LikenessError) => {
    if (error.code === "aborted" || error.code === "unavailable") throw error;
    setAside(file, source, error);
    // The browser may have made its own copy meanwhile.
    return error.code === "io" ? fromPhoto(file, read) : undefined;
  });
}

export const look = (file: string, options: Parameters<typeof preview>[1]) =>
  fromPhoto(file, (source) => preview(source, options));

/** Notes what `find` learns of each photo, a few photos at a time. */
async function study(
  files: string[],
  find: (source: File) => Promise<Partial<Job.Finding>>,
  atOnce: number,
  advance?: Advance,
): Promise<void> {
  const began = generation.value;
  let done = 0;
  for (const group of groupsOf(files, AT_ONCE)) {
    const findings: Job.Finding[] = [];
    const studyOne = async (file: string) => {
      const [photo, finding] = [photos.value.get(file), await fromPhoto(file, find)];
      if (finding && photos.value.get(file) === photo) findings.push({ ...finding, file });
    };
    for (const few of groupsOf(group, atOnce)) await Promise.all(few.map(studyOne));
    if (generation.value !== began) return;
    note(findings);
    done += group.length;
    advance?.(done, files.length);
  }
}

const lacking = (fact: "size" | "digest", files: Iterable<string>) =>
  [...files].filter((file) => !items.value.get(file)?.[fact] && !items.value.get(file)?.problem);

/** Opens the photos that have never been opened. */
export function findSizes(files: Iterable<string>, signal?: AbortSignal, advance?: Advance): Promise<void> {
  const find = async (source: File): Promise<Partial<Job.Finding>> => {
    const { width, height } = await preview(source, { longest: 1, signal });
    return { size: [width, height] };
  };
  return study(lacking("size", files), find, AT_ONCE, advance);
}

/** Reads the photos that have no digest. One at a time leaves the other workers to the user. */
export const findDigests = (files: Iterable<string>, atOnce = AT_ONCE) =>
  study(lacking("digest", files), async (source) => ({ digest: await digest(source) }), atOnce);

/** The oldest comes first. */
const thumbnails = new Map<File, Preview>();

export const knownThumbnail = (photo: File | undefined) => photo && thumbnails.get(photo);

export async function thumbnail(file: string, signal: AbortSignal): Promise<Preview | undefined> {
  const photo = photos.value.get(file);
  const small = knownThumbnail(photo) ?? (await look(file, { longest: THUMBNAIL_SIDE, signal }));
  if (!photo || !small) return undefined;
  thumbnails.delete(photo);
  thumbnails.set(photo, small);
  if (thumbnails.size > MOST_THUMBNAILS) thumbnails.delete(thumbnails.keys().next().value as File);
  return small;
}
