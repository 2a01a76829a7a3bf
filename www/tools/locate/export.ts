import { type Dataset, exportLabels, type LabelFormat } from "likeness";
import { zip } from "../../ui/archive.ts";
import { download } from "../../ui/files.ts";
import { notify } from "../../ui/notices.tsx";
import { count } from "../../ui/words.ts";
import { perform } from "./activity.ts";
import { accepted, type Item, statusOf } from "./marks.ts";
import { measure } from "./measure.ts";
import { jobName } from "./project.ts";
import { boxesOf } from "./view.ts";
import { itemList, labels, photos, threshold } from "./work.ts";

export interface Plan {
  format: LabelFormat;
  /** Whether to leave out the photos that still await review or a search. */
  reviewedOnly: boolean;
  split?: number;
}

const ONE_FILE: LabelFormat[] = ["coco", "csv", "label-studio"];

/** An unreadable photo is never exported as one that holds nothing. */
export function chosenItems({ reviewedOnly }: Plan): Item[] {
  const readable = itemList.value.filter((item) => !item.problem || accepted(item).length > 0);
  return reviewedOnly ? readable.filter((item) => statusOf(item, threshold.value) === "done") : readable;
}

/** Labels name a photo by its path within the dropped folder, if all the photos came in one. */
function root(): string {
  const folder = `${jobName()}/`;
  return itemList.value.every(({ file }) => file.startsWith(folder)) ? folder : "";
}

function datasetOf(chosen: Item[], folder: string): Dataset {
  const images = chosen.map((item) => {
    if (!item.size)
      throw new Error(`${item.file} is out of reach and its size is unknown. Drop its folder again.`);
    const detections = boxesOf(item).map(({ box, score, class: label }) => ({
      box,
      score,
      label: labels.value[label] as string,
    }));
    return { file: item.file.slice(folder.length), width: item.size[0], height: item.size[1], detections };
  });
  return { labels: labels.value, images };
}

export function exportWork(plan: Plan): Promise<void> {
  return perform("Exporting", async (signal, advance) => {
    await measure(chosenItems(plan), signal, advance);
    const folder = root();
    const dataset = datasetOf(chosenItems(plan), folder);
    const { format, split } = plan;
    const files = await exportLabels(dataset, {
      format,
      split,
      signal,
      source: (file) => photos.value.get(folder + file),
    });
    const [first] = files;
    const [name, data] =
      first && ONE_FILE.includes(format) ? [first.path, first.data] : [`${format}.zip`, await zip(files)];
    signal.throwIfAborted();
    download(`${jobName()}-${name}`, data);
    notify(`Exported the labels of ${count(dataset.images.length, "photo")}.`);
  });
}
