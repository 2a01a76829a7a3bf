// Dropped files: class folders, new images, archives of either, and models.

import { inspectModel, preview } from "likeness";
import { filesIn, isArchive } from "../../ui/archive.ts";
import { fileAt, isImage, pathOf } from "../../ui/files.ts";
import { notify, report } from "../../ui/notices.tsx";
import { sample } from "../../ui/samples.tsx";
import { count } from "../../ui/words.ts";
import { change, type Entry, entries, files, hasWork, noWork, trained, work } from "./state.ts";
import { store } from "./storage.ts";
import { activity, trainModel } from "./training.ts";

/** Where files were dropped: on one class, among the classes, or among the new images. */
export type Place = { label: string } | "classes" | "new";

export const receive = (dropped: File[], place?: Place) => store.admit(() => take(dropped, place));

async function take(dropped: File[], place?: Place): Promise<void> {
  const [only] = dropped;
  if (only && dropped.length === 1 && !isImage(only) && !isArchive(only)) return openModel(only);
  const unpacked = await Promise.all(dropped.map((file) => (isArchive(file) ? filesIn(file) : file)));
  const images = unpacked.flat().filter(isImage);
  const where = place ?? (trained.value ? "new" : "classes");
  if (images.length === 0) report("no images were found there");
  else if (where === "classes") addClasses(images);
  else add(images.map((file) => [file, where === "new" ? undefined : where.label]));
}

/** Classes are the folders at the first level where paths part, or else the one folder that holds them all. */
function addClasses(images: File[]): void {
  const folders = images.map((file) => pathOf(file).split("/").slice(0, -1));
  const namesAt = (depth: number) => new Set(folders.map((folder) => folder[depth]));
  let depth = 0;
  while (namesAt(depth).size === 1 && !namesAt(depth).has(undefined)) depth++;
  if (depth > 0 && [...namesAt(depth)].filter(Boolean).length < 2) depth--;
  const labelled = images.flatMap((file, index): [File, string][] => {
    const label = folders[index]?.[depth];
    return label ? [[file, label]] : [];
  });
  const loose = images.length - labelled.length;
  if (loose > 0)
    notify(`Left out ${count(loose, "image")} in no class's folder. Drop a folder for each class.`);
  add(labelled);
}

/** Adds images with their classes, or with none to be judged. A file that is there already is not added again. */
function add(images: [File, string | undefined][]): void {
  const key = ({ path, label, isNew }: Entry, { size, lastModified }: File) =>
    JSON.stringify([path, isNew || label, size, lastModified]);
  const present = new Set(entries.value.map((entry) => key(entry, files.get(entry.id) as File)));
  const added = images.flatMap(([file, label]) => {
    const id = crypto.getRandomValues(new Uint32Array(3)).join();
    const entry = { id, path: pathOf(file), label, isNew: label === undefined };
    if (present.has(key(entry, file))) return [];
    files.set(id, file);
    return entry;
  });
  change({ entries: [...entries.value, ...added] });
}

async function openModel(file: File): Promise<void> {
  try {
    const info = await inspectModel(file);
    const { kind, method, descriptor, learner } = info;
    const model = new Uint8Array(await file.arrayBuffer());
    // Or the model that is being trained would replace this one.
    activity.value?.cancel();
    change({ trained: { model, info, lesson: [] }, settings: { kind, method, descriptor, learner } });
  } catch (error) {
    report(error, file.name);
  }
}

/** A sample photo is cut into this many tiles along each side. */
const TILES = 5;

/** Learns which photo a tile is from, and holds three tiles of each back to be judged. */
export const openSample = (photos: string[]) => store.admit(() => learnTiles(photos));

async function learnTiles(photos: string[]): Promise<void> {
  // The user's own images may have arrived since the click.
  if (hasWork.value) return;
  async function cut(name: string) {
    const [photo, label] = [await sample(name), name.replace(".jpg", "")];
    const { width, height } = await preview(photo, { longest: 1 });
    const tiles = Array.from(
      { length: TILES * TILES },
      async (_, tile): Promise<[File, string | undefined]> => {
        const [row, column] = [Math.floor(tile / TILES), tile % TILES];
        const [x, y] = [(column * width) / TILES, (row * height) / TILES];
        const { blob } = await preview(photo, { box: [x, y, x + width / TILES, y + height / TILES] });
        const file = fileAt(`${label}-${tile + 1}.${blob.type.slice("image/".length)}`, blob);
        return [file, tile % 8 === 3 ? undefined : label];
      },
    );
    return Promise.all(tiles);
  }
  const tiles = (await Promise.all(photos.map(cut))).flat();
  // Classic answers before the model could have arrived.
  work.value = { ...noWork(), settings: { ...noWork().settings, method: "classic" } };
  add(tiles);
  trainModel();
}
