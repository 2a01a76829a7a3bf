// Turning boxes into outlines with the model, and measuring what is outlined.

import { type Job, type MeasuredImage, measure, measurementsCsv, outline } from "likeness";
import { download } from "../../ui/files.ts";
import { ensureOutliner } from "../../ui/model.tsx";
import { notify } from "../../ui/notices.tsx";
import { groupsOf } from "../../ui/pace.ts";
import { count } from "../../ui/words.ts";
import { type Advance, perform } from "./activity.ts";
import { edit, newGroup, targetOf } from "./edits.ts";
import { shownDataset } from "./export.ts";
import { fromPhoto } from "./looking.ts";
import { jobName } from "./project.ts";
import { select, selection } from "./selection.ts";
import { generation, items, settings, viewOf } from "./work.ts";

/** Enough to keep every worker busy. */
const PHOTOS_AT_ONCE = 8;

/** Runs `work` on each item, a few at a time, with progress. */
async function forEach<Item>(
  list: Item[],
  advance: Advance,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  let done = 0;
  for (const group of groupsOf(list, PHOTOS_AT_ONCE))
    await Promise.all(group.map((item) => work(item).then(() => advance(++done, list.length))));
}

/** Outlines these boxes of one photo. A box that the user has changed meanwhile is left alone. */
export async function outlineBoxes(
  file: string,
  targets: Job.Target[],
  signal?: AbortSignal,
  group?: number,
) {
  const began = generation.value;
  await ensureOutliner(signal);
  const prompts = targets.map(({ box }) => ({ box }));
  const result = await fromPhoto(file, (image) => outline({ image, prompts, signal }));
  if (!result || began !== generation.value || !items.value.has(file)) return;
  const wasSelected = targets.length === 1 && String(selection.value?.target.box) === String(targets[0]?.box);
  const pairs = targets.map((target, index): [Job.Target, number[][] | null] => [
    target,
    result.outlines[index]?.outline ?? null,
  ]);
  const { target } = edit({ outline: pairs }, group);
  if (wasSelected && target) select(target);
}

const unoutlinedIn = (file: string) =>
  (viewOf(file)?.boxes ?? [])
    .filter((it) => it.state === "accepted" && !it.outline)
    .map((it) => targetOf(file, it));

/** Outlines every accepted box that has no outline, as one step of the history. */
export const outlineAll = () =>
  perform("Outlining", async (signal, advance) => {
    const group = newGroup();
    await forEach([...items.value.keys()], advance, async (file) => {
      const targets = unoutlinedIn(file);
      if (targets.length > 0) await outlineBoxes(file, targets, signal, group);
    });
  });

/** Downloads a row for each outlined object. */
export const exportMeasurements = (reviewedOnly: boolean) =>
  perform("Measuring", async (signal, advance) => {
    const { images } = await shownDataset(reviewedOnly, signal, advance);
    const { scale } = settings.value;
    const tables: MeasuredImage[] = [];
    await forEach([...images.entries()], advance, async ([index, { file, detections }]) => {
      const objects = detections.filter((object) => object.outline);
      if (objects.length === 0) return;
      const outlines = objects.map((object) => object.outline as number[][]);
      const result = await fromPhoto(String(file), (image) => measure({ image, outlines, scale, signal }));
      if (!result) throw new Error(`${file} is out of reach. Drop its folder again.`);
      tables[index] = {
        file: String(file),
        objects: objects.map(({ label }, at) => ({ label, measurement: result.measurements[at] ?? null })),
      };
    });
    download(`${jobName()}-measurements.csv`, await measurementsCsv(tables.filter(Boolean)));
    notify(`Measured ${count(tables.flatMap(({ objects }) => objects).length, "object")}.`);
  });
