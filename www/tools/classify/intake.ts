// Dropped files: class folders, new images, archives of either, and models.

import { signal } from "@preact/signals";
import { inspectModel, placeInClasses, preview } from "likeness";
import { filesIn, isArchive } from "../../ui/archive.ts";
import { fileAt, isImage, pathOf } from "../../ui/files.ts";
import { notify } from "../../ui/notices.tsx";
import { sample } from "../../ui/samples.tsx";
import { count } from "../../ui/words.ts";
import { type Arrival, recognise } from "./arrivals.ts";
import { change, classNames, entries, files, hasWork, type Known, noWork, trained, work } from "./state.ts";
import { store } from "./storage.ts";
import { activity, trainModel } from "./training.ts";

/** Where files were dropped: on one class, among the classes, or among the new images. */
export type Place = { label: string } | "classes" | "new";

/** What went wrong with the latest drop. */
export const troubles = signal<string[]>([]);
/** A model that has been opened, but would replace one that is in no file. */
export const offered = signal<Known>();

const note = (trouble: string): [] => {
  troubles.value = [...troubles.value, trouble];
  return [];
};

export const receive = (dropped: File[], place?: Place) => store.admit(() => take(dropped, place));

async function take(dropped: File[], place?: Place): Promise<void> {
  troubles.value = [];
  const blame = (file: File) => (error: Error) => note(`${file.name}: ${error.message}`);
  const others = dropped.filter((file) => !isImage(file) && !isArchive(file));
  const model = others.find((file) => dropped.length === 1 || /^[^/]*\.model$/i.test(pathOf(file)));
  if (model) await openModel(model).catch(blame(model));
  const unpacked = await Promise.all(
    dropped.map((file) => (isArchive(file) ? filesIn(file).catch(blame(file)) : file)),
  );
  const images = unpacked.flat().filter(isImage);
  const where = place ?? (trained.value ? "new" : "classes");
  if (images.length === 0 && !model && troubles.value.length === 0) note("no images were found there");
  else if (where === "new") await add(images.map((file) => ({ file })));
  else await addClasses(images, where === "classes" ? undefined : where.label);
}

/** Folders are classes wherever they are dropped. A class's row takes only the images that name no class. */
async function addClasses(images: File[], row?: string): Promise<void> {
  const placed = await placeInClasses(images.map(pathOf));
  const isOneFolder = new Set(placed.map((own) => own?.label)).size === 1;
  const arrivals = images.flatMap((file, index): Arrival | [] => {
    const own = placed[index];
    const isLoose = !own || (own.vague && isOneFolder);
    if (row !== undefined && isLoose && (own || !pathOf(file).includes("/"))) return { file, label: row };
    return own ? { file, ...own } : [];
  });
  const loose = images.length - arrivals.length;
  if (loose > 0)
    notify(`Left out ${count(loose, "image")} in no class's folder. Drop a folder for each class.`);
  await add(arrivals, row);
}

/** Adds the files that are not here already. Those that are keep their class, unless they are dropped loose on a `row`. */
async function add(arrivals: Arrival[], row?: string): Promise<void> {
  const known = await recognise(arrivals);
  const labels = classesFor(arrivals, known);
  const added = arrivals.flatMap(({ file, label, heldOut }, index) => {
    if (known[index]) return [];
    const id = crypto.getRandomValues(new Uint32Array(3)).join();
    files.set(id, file);
    return { id, path: pathOf(file), label: labels.get(label), isNew: label === undefined, heldOut };
  });
  const moved = new Set(
    known.flatMap((entry) => (row !== undefined && entry && !entry.path.includes("/") ? entry.id : [])),
  );
  const kept = entries.value.map((entry) => (moved.has(entry.id) ? { ...entry, label: row } : entry));
  if (added.length + moved.size > 0) change({ entries: [...kept, ...added] });
  const present = arrivals.length - added.length - moved.size;
  if (present > 0) notify(`${count(present, "image")} had been added already.`);
}

/** The class for each folder's name: the one that it has been renamed to, or a new one if the name says nothing. */
function classesFor(arrivals: Arrival[], known: Awaited<ReturnType<typeof recognise>>) {
  const labels = new Map<string | undefined, string | undefined>();
  for (const { label, vague } of arrivals) {
    if (label === undefined || labels.has(label)) continue;
    const isTaken = (name: string) => classNames.value.includes(name);
    const earlier = known.find((entry, index) => entry && arrivals[index]?.label === label)?.label;
    let name = isTaken(label) && !vague ? label : (earlier ?? label);
    if (vague && earlier === undefined) {
      for (let number = 2; isTaken(name); number++) name = `${label} ${number}`;
      notify(`The folder's name says little, so its class is "${name}". Click the class to rename it.`);
    }
    labels.set(label, name);
  }
  return labels;
}

async function openModel(file: File): Promise<void> {
  const opened = { info: await inspectModel(file), model: new Uint8Array(await file.arrayBuffer()) };
  const own = trained.value;
  if (own && !own.saved && own.model !== work.value.base?.model) offered.value = opened;
  else adopt(opened);
}

export function adopt(base: Known): void {
  const { kind, method, descriptor, learner } = base.info;
  offered.value = undefined;
  // Or the model that is being trained would replace this one.
  activity.value?.cancel();
  change({
    base,
    trained: { ...base, lesson: [], saved: true },
    settings: { kind, method, descriptor, learner },
  });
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
    const tiles = Array.from({ length: TILES * TILES }, async (_, tile): Promise<Arrival> => {
      const [row, column] = [Math.floor(tile / TILES), tile % TILES];
      const [x, y] = [(column * width) / TILES, (row * height) / TILES];
      const { blob } = await preview(photo, { box: [x, y, x + width / TILES, y + height / TILES] });
      const file = fileAt(`${label}-${tile + 1}.${blob.type.slice("image/".length)}`, blob);
      return { file, label: tile % 8 === 3 ? undefined : label };
    });
    return Promise.all(tiles);
  }
  const tiles = (await Promise.all(photos.map(cut))).flat();
  // Classic answers before the model could have arrived.
  work.value = { ...noWork(), settings: { ...noWork().settings, method: "classic" } };
  await add(tiles);
  trainModel();
}
