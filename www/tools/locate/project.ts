// The project file: a ZIP archive of project.json and photos.

import { readProject, writeProject } from "likeness";
import { unzip, zip } from "../../ui/archive.ts";
import { download, pathOf } from "../../ui/files.ts";
import { notify } from "../../ui/notices.tsx";
import { fitsWhole, itemList, items, keptPhotos, lessons, replaceWork, settings } from "./work.ts";

const PROJECT_FILE = "project.json";
const photoPath = (file: string) => `photos/${file}`;

/** Downloads are named after the first photo's folder. */
export const jobName = () => itemList.value[0]?.file.match(/^([^/]+)\//)?.[1] ?? "likeness";

export async function saveProject(): Promise<void> {
  const { method, threshold, labels } = settings.value;
  const examples = lessons.value.map(({ file, decision }) => ({
    file,
    box: decision.box,
    class: decision.class,
    negative: decision.rejected,
  }));
  const json = await writeProject({ method, threshold, labels, examples, images: itemList.value });
  const files = [{ path: PROJECT_FILE, data: new Blob([json]) }];
  for (const [file, data] of keptPhotos.value) {
    // A photo that has gone out of reach must not keep the decisions from being saved.
    if (
      await data
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => false)
    )
      files.push({ path: photoPath(file), data });
  }
  download(`${jobName()}.likeness`, await zip(files));
  const whole = fitsWhole.value && files.length > items.value.size;
  notify(
    whole
      ? "The project file holds your work and all its photos."
      : "The project file holds your work, but not every photo. Keep their folder too.",
  );
}

export async function openProject(archive: File): Promise<void> {
  const members = new Map((await unzip(archive)).map((file) => [pathOf(file), file]));
  const json = members.get(PROJECT_FILE);
  if (!json) throw new Error(`not a Likeness project: it has no ${PROJECT_FILE}`);
  const { method, threshold, labels, images } = await readProject(json);
  const hasWork = items.value.size > 0 && !settings.value.sample;
  if (hasWork && !confirm(`Replace the work in this page with ${archive.name}?`)) return;
  const photos = new Map<string, File>();
  for (const { file } of images) {
    const photo = members.get(photoPath(file));
    if (photo) photos.set(file, photo);
  }
  const search = images.some(({ found }) => found) ? { pass: 0, method, question: "" } : undefined;
  replaceWork({
    settings: { method, threshold, labels, search },
    items: new Map(images.map((image) => [image.file, image])),
    photos,
  });
}
