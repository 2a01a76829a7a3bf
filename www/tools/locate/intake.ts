// Whatever is dropped, picked or pasted: photos, labels, archives of either, a project or a detector.

import { digest, findLabels, importLabels, type Job, preview } from "likeness";
import { filesIn, isArchive } from "../../ui/archive.ts";
import { hasCopy } from "../../ui/database.ts";
import { isImage, pathOf } from "../../ui/files.ts";
import { notify, report } from "../../ui/notices.tsx";
import { groupsOf, inStretches } from "../../ui/pace.ts";
import { count } from "../../ui/words.ts";
import { perform } from "./activity.ts";
import { mayCloseSample, newGroup } from "./edits.ts";
import { findDigests, findSizes } from "./looking.ts";
import { openProject } from "./project.ts";
import { store } from "./storage.ts";
import { openDetector } from "./training.ts";
import { leftOut, open } from "./view.ts";
import {
  configure,
  hasExample,
  isReachable,
  items,
  job,
  noWork,
  photos,
  replaceWork,
  settings,
  update,
  workOf,
} from "./work.ts";

/** A drop of no more files than this was chosen one by one. */
const FEW = 12;
/** Files are read, and imported photos are taken in, this many at a time. */
const AT_ONCE = 50;

const isLoose = (file: File) => !pathOf(file).includes("/");

const isDetector = (file: File) => isLoose(file) && /\.detector$/i.test(file.name);

const stemOf = ({ name }: File) => name.replace(/\..*/, "").toLowerCase();

export const receive = (incoming: File[]) => store.admit(() => take(incoming));

async function take(incoming: File[]): Promise<void> {
  if (incoming.length === 0) return report("No photos were found in that.");
  await takePhotosAndLabels(await unpacked(incoming.filter((file) => !isDetector(file))));
  for (const file of incoming.filter(isDetector)) {
    if (items.value.size === 0) report("add the photos first, or drop them together with it.", file.name);
    else await openDetector(file).catch((error) => report(error, file.name));
  }
}

async function takePhotosAndLabels(files: File[]): Promise<void> {
  const { pictures, sheets, others } = await sorted(files);
  if (pictures.length === 0) {
    if (sheets.length > 0) await addLabels(sheets, new Map(), true);
    else if (others > 0) report("No photos were found in that.");
    return;
  }
  const isNewJob = items.value.size === 0 || mayCloseSample("Otherwise these files join it.");
  if (isNewJob) replaceWork(await workOf(noWork().settings));
  else if (settings.value.sample) configure({ sample: undefined });
  const arrivedAs = await addPhotos(pictures);
  // Importing opens every photo, which a stray note should not set off.
  const stems = new Set(pictures.map(stemOf));
  if (sheets.some((file) => !/\.txt$/i.test(file.name) || stems.has(stemOf(file))))
    await addLabels(sheets, arrivedAs, false);
  if (isNewJob && !hasExample.value) await openFirst();
  findDigests(arrivedAs.keys(), 1).catch(report);
}

/** Opens the projects among the files, and gives the rest with each archive's files in its place. */
async function unpacked(incoming: File[]): Promise<File[]> {
  async function contentsOf(file: File): Promise<File[]> {
    if (isLoose(file) && /\.likeness(\.zip)?$/i.test(file.name)) return openProject(file).then(() => []);
    return isLoose(file) && isArchive(file) ? filesIn(file) : [file];
  }
  const files: File[][] = [];
  for (const file of incoming)
    files.push(await contentsOf(file).catch((error) => report(error, file.name) ?? []));
  return files.flat();
}

/** In a folder, files that are neither photos nor labels are ignored. One of a few loose ones is tried at once. */
async function sorted(files: File[]) {
  const isLabels = await findLabels(files.map(pathOf));
  const [pictures, sheets]: [File[], File[]] = [[], []];
  let others = 0;
  for (const [index, file] of files.entries()) {
    if (isLabels[index]) sheets.push(file);
    else if (!isLoose(file) && !isImage(file)) others++;
    else if (!isLoose(file) || files.length > FEW) pictures.push(file);
    else
      await preview(file, { longest: 1 }).then(
        () => pictures.push(file),
        (error) => report(error, file.name),
      );
  }
  return { pictures, sheets, others };
}

async function openFirst() {
  for (const file of items.value.keys()) {
    await findSizes([file]);
    if (items.value.get(file)?.size) return open(file);
  }
}

/** Adds new photos, and reattaches known ones under any name. Gives the path that each photo arrived by. */
export async function addPhotos(files: File[]): Promise<Map<string, string>> {
  const arrivals: Job.Arrival[] = files.map((file) => ({ path: pathOf(file), bytes: file.size }));
  const doubts = job()?.doubts(arrivals) ?? { arrivals: [], photos: [] };
  await findDigests(doubts.photos);
  for (const group of groupsOf(doubts.arrivals, AT_ONCE)) {
    // A file that cannot be read is named when it is opened.
    const digests = await Promise.all(
      group.map((index) => digest(files[index] as File).catch(() => undefined)),
    );
    for (const [at, index] of group.entries()) (arrivals[index] as Job.Arrival).digest = digests[at];
  }
  const before = items.value;
  const paths = update((review) => {
    const paths = review.admit(arrivals);
    const next = new Map(photos.value);
    for (const [index, path] of paths.entries()) {
      const known = next.get(path);
      const isSafe = known && hasCopy(known) && isReachable(path) && !before.get(path)?.problem;
      if (!isSafe) next.set(path, files[index] as File);
    }
    photos.value = next;
    return paths;
  });
  const known = paths.length - (items.value.size - before.size);
  if (known > 0) notify(`Recognised ${count(known, "photo")} that this job already has.`);
  return new Map(paths.map((path, index) => [path, arrivals[index]?.path as string]));
}

/** Labels name photos by where they lay beside them, which for a known photo may not be its path in the job. */
function addLabels(files: File[], arrivedAs: Map<string, string>, expected: boolean): Promise<void> {
  return perform("Reading labels", async (signal, advance) => {
    if (items.value.size === 0)
      throw new Error("add the photos first, or drop them together with their labels.");
    await findSizes(items.value.keys(), signal, advance);
    const earlier = [...items.value.keys()].map((file): [string, string] => [file, file]);
    const named = [...earlier.filter(([file]) => !arrivedAs.has(file)), ...arrivedAs];
    const fileCalled = new Map(named.map(([file, name]) => [name, file]));
    const images = [...fileCalled].flatMap(([name, file]) => {
      const size = items.value.get(file)?.size;
      return size ? [{ file: name, width: size[0], height: size[1] }] : [];
    });
    const sheets = files.map((data) => ({ path: pathOf(data), data }));
    const { skipped, ...dataset } = await importLabels(sheets, images, { signal });
    leftOut.value = skipped;
    if (dataset.images.length === 0)
      return expected ? report("No labels in that fit these photos.") : undefined;

    const placed = dataset.images.map((image) => ({
      ...image,
      file: fileCalled.get(String(image.file)) as string,
    }));
    const [group, review] = [newGroup(), job()];
    let added = 0;
    await inStretches(groupsOf(placed, AT_ONCE), (images) => {
      added += review?.import({ ...dataset, images }, group) ?? 0;
    });
    update(() => {});
    const known = placed.reduce((sum, { detections }) => sum + detections.length, 0) - added;
    const repeats =
      known > 0 ? ` ${count(known, "box", "boxes")} had been imported before; your edits stand.` : "";
    notify(`Imported ${count(added, "box", "boxes")} on ${count(placed.length, "photo")}.${repeats}`);
  });
}
