// The project file: a ZIP archive of project.json and photos.

import { projectOf, recordsOf } from "likeness";
import { unzip, zip } from "../../ui/archive.ts";
import { download, pathOf } from "../../ui/files.ts";
import { notify } from "../../ui/notices.tsx";
import { inStretches } from "../../ui/pace.ts";
import { fromPhoto } from "./looking.ts";
import { items, job, keptPhotos, replaceWork, settings, storedLabels, workOf } from "./work.ts";

const PROJECT_FILE = "project.json";
const photoPath = (file: string) => `photos/${file}`;

/** Downloads are named after the first photo's folder. */
export const jobName = () =>
  items.value
    .keys()
    .next()
    .value?.match(/^([^/]+)\//)?.[1] ?? "likeness";

/** Fails as a read of the whole file would. */
async function reached(source: File): Promise<File> {
  await source
    .slice(0, 1)
    .arrayBuffer()
    .catch(({ message }) => Promise.reject({ code: "io", message }));
  return source;
}

export async function saveProject(): Promise<void> {
  const [review, records] = [job(), [] as string[]];
  await inStretches(items.value.keys(), (file) => records.push(review?.record(file) ?? ""));
  const { method, threshold, scale } = settings.value;
  const json = await projectOf({
    method,
    threshold,
    scale,
    labels: storedLabels.value,
    records: records.filter(Boolean),
  });
  const files = [{ path: PROJECT_FILE, data: new Blob([json]) }];
  for (const file of keptPhotos.value.keys()) {
    // A photo that has gone out of reach must not keep the decisions from being saved.
    const data = await fromPhoto(file, reached);
    if (data) files.push({ path: photoPath(file), data });
  }
  download(`${jobName()}.likeness`, await zip(files));
  notify(
    files.length > items.value.size
      ? "The project file holds your work and all its photos."
      : "The project file holds your work, but not every photo. Keep their folder too.",
  );
}

export async function openProject(archive: File): Promise<void> {
  const members = new Map((await unzip(archive)).map((file) => [pathOf(file), file]));
  const json = members.get(PROJECT_FILE);
  if (!json) throw new Error(`not a Likeness project: it has no ${PROJECT_FILE}`);
  const { method, threshold, scale, hasSearched, labels, records } = await recordsOf(json);
  const search = hasSearched ? { pass: 0, method, question: "" } : undefined;
  const work = await workOf({ method, threshold, scale, search }, labels, records);
  const hasWork = items.value.size > 0 && settings.value.sample !== "untouched";
  if (hasWork && !confirm(`Replace the work in this page with ${archive.name}?`)) return;
  const held = [...work.items.keys()].filter((file) => members.has(photoPath(file)));
  replaceWork({ ...work, photos: new Map(held.map((file) => [file, members.get(photoPath(file)) as File])) });
}
