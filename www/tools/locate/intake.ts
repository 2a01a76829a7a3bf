// Whatever is dropped, picked or pasted: photos, labels, archives of either, or a project.

import { batch } from "@preact/signals";
import { importLabels, type LabelledImage, preview } from "likeness";
import { filesIn, isArchive } from "../../ui/archive.ts";
import { isImage, pathOf } from "../../ui/files.ts";
import { notify, report } from "../../ui/notices.tsx";
import { count } from "../../ui/words.ts";
import { perform } from "./activity.ts";
import { edit } from "./edits.ts";
import { type Item, overlap } from "./marks.ts";
import { measure } from "./measure.ts";
import { openProject } from "./project.ts";
import { store } from "./storage.ts";
import { leftOut, open } from "./view.ts";
import {
  configure,
  hasExample,
  itemList,
  items,
  labels,
  noWork,
  photos,
  replaceWork,
  settings,
} from "./work.ts";

const FEW = 12;

const isLabels = (file: File) => /\.(json|txt|xml|ya?ml|names|labels)$/i.test(file.name);
const isLoose = (file: File) => !pathOf(file).includes("/");

const stemOf = ({ name }: File) => name.replace(/\..*/, "").toLowerCase();

export const receive = (incoming: File[]) => store.admit(() => take(incoming));

async function take(incoming: File[]): Promise<void> {
  if (incoming.length === 0) return report("No photos were found in that.");
  const files: File[][] = [];
  for (const file of incoming)
    files.push((await unpack(file, incoming.length <= FEW).catch((error) => report(error, file.name))) ?? []);
  const sheets = files.flat().filter(isLabels);
  // In a folder, files that are neither photos nor labels are ignored.
  const pictures = files.flat().filter((file) => isImage(file) || (isLoose(file) && !isLabels(file)));
  if (pictures.length === 0) {
    if (sheets.length > 0) await addLabels(sheets, true);
    else if (files.flat().length > 0) report("No photos were found in that.");
    return;
  }
  const isNewJob = items.value.size === 0 || settings.value.sample;
  if (isNewJob) replaceWork(noWork());
  await addPhotos(pictures);
  // Importing opens every photo, which a stray note should not set off.
  const stems = new Set(pictures.map(stemOf));
  if (sheets.some((file) => !/\.txt$/i.test(file.name) || stems.has(stemOf(file))))
    await addLabels(sheets, false);
  if (isNewJob && !hasExample.value) await openFirst();
}

/** The files that one dropped file brings. One of a few is tried at once, so that a bad one changes nothing. */
async function unpack(file: File, isOneOfFew: boolean): Promise<File[]> {
  if (!isLoose(file) || isLabels(file)) return [file];
  if (/\.likeness(\.zip)?$/i.test(file.name)) {
    await openProject(file);
    return [];
  }
  if (isArchive(file)) return filesIn(file);
  if (isOneOfFew) await preview(file, { longest: 1 });
  return [file];
}

async function openFirst() {
  for (const item of itemList.value) {
    await measure([item]);
    if (items.value.get(item.file)?.size) return open(item.file);
  }
}

async function isSamePhoto(item: Item, file: File): Promise<boolean> {
  const known = photos.value.get(item.file);
  if (item.bytes !== file.size || !known || known.lastModified === file.lastModified)
    return item.bytes === file.size;
  const [a, b] = await Promise.all(
    [known, file].map((it) =>
      it.arrayBuffer().then(
        (bytes) => new Uint8Array(bytes),
        () => undefined,
      ),
    ),
  );
  return !a || a.every((byte, index) => byte === b?.[index]);
}

const withoutTop = (path: string) => path.slice(path.indexOf("/") + 1);

/** Adds new photos, and reattaches known ones, even if their folder was renamed. */
export async function addPhotos(files: File[]): Promise<void> {
  const lost = new Map(
    itemList.value
      .filter(({ file }) => !photos.value.has(file))
      .map((item) => [`${item.bytes} ${withoutTop(item.file)}`, item]),
  );
  const placed = new Map<string, File>();
  for (const file of files) {
    const given = pathOf(file);
    const moved = items.value.has(given) ? undefined : lost.get(`${file.size} ${withoutTop(given)}`);
    let path = moved?.file ?? given;
    // Another photo under a known name, such as a second pasted "image.png", must not inherit its boxes.
    for (let copy = 2; ; copy++) {
      const known = items.value.get(path);
      if (!placed.has(path) && (!known || (!known.size && known.problem) || (await isSamePhoto(known, file))))
        break;
      path = given.replace(/(\.[^./]*)?$/, ` (${copy})$1`);
    }
    placed.set(path, file);
  }
  const fresh = [...placed].filter(
    ([path]) => !items.value.get(path)?.size && !items.value.get(path)?.decided.length,
  );
  const added = fresh.map(([file, { size }]): [string, Item] => [
    file,
    { file, bytes: size, decided: [], done: false },
  ]);
  batch(() => {
    items.value = new Map([...items.value, ...added]);
    photos.value = new Map([...photos.value, ...placed]);
  });
}

function addLabels(files: File[], expected: boolean): Promise<void> {
  return perform("Reading labels", async (signal, advance) => {
    if (items.value.size === 0)
      throw new Error("add the photos first, or drop them together with their labels.");
    await measure(itemList.value, signal, advance);
    const sized = itemList.value.flatMap(({ file, size }) =>
      size ? [{ file, width: size[0], height: size[1] }] : [],
    );
    const read = await importLabels(
      files.map((data) => ({ path: pathOf(data), data })),
      sized,
      { signal },
    );
    leftOut.value = read.skipped;
    if (read.images.length > 0) adopt(read.labels, read.images);
    else if (expected) report("No labels in that fit these photos.");
  });
}

/** Imported boxes join the user's, except where they repeat one. */
function adopt(names: string[], images: LabelledImage[]): void {
  configure({ labels: [...new Set([...labels.value, ...names])] });
  let added = 0;
  edit(
    images.map(({ file, detections }) => {
      const { decided } = items.value.get(String(file)) as Item;
      const boxes = detections
        .map(({ box, label }) => ({ box, class: labels.value.indexOf(label), rejected: false }))
        .filter(
          (mark) =>
            !decided.some((known) => known.class === mark.class && overlap(known.box, mark.box) > 0.9),
        );
      added += boxes.length;
      return [String(file), { decided: [...decided, ...boxes] }];
    }),
  );
  notify(`Imported ${count(added, "box", "boxes")} on ${count(images.length, "photo")}.`);
}
