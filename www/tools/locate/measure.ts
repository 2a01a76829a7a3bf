// Opening photos: for their sizes, which labels need, and for thumbnails.

import { type LikenessError, type Preview, preview } from "likeness";
import { groupsOf } from "../../ui/pace.ts";
import type { Advance } from "./activity.ts";
import type { Item } from "./marks.ts";
import { type Changes, patch, photos, setAside } from "./work.ts";

const AT_ONCE = 32;
const THUMBNAIL_SIDE = 400;
const MOST_THUMBNAILS = 400;

/** A photo's preview. If it cannot be read, the job is told why. */
export async function look(
  file: string,
  options: Parameters<typeof preview>[1],
): Promise<Preview | undefined> {
  const photo = photos.value.get(file);
  if (!photo) return undefined;
  return preview(photo, options).catch((error: LikenessError) => {
    if (error.code === "aborted" || error.code === "unavailable") throw error;
    if (photos.value.get(file) === photo) setAside(file, error);
    return undefined;
  });
}

/** Opens the photos that have never been opened. */
export async function measure(chosen: Item[], signal?: AbortSignal, advance?: Advance): Promise<void> {
  const unknown = chosen.filter(({ size, problem }) => !size && !problem);
  let done = 0;
  for (const group of groupsOf(unknown, AT_ONCE)) {
    const sizes = group.map(async ({ file }): Promise<Changes> => {
      const seen = await look(file, { longest: 1, signal });
      return seen ? [[file, { size: [seen.width, seen.height] }]] : [];
    });
    patch((await Promise.all(sizes)).flat());
    done += group.length;
    advance?.(done, unknown.length);
  }
}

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
