import { countsCsv, type Dataset, exportLabels, type LabelFormat } from "likeness";
import { zip } from "../../ui/archive.ts";
import { download } from "../../ui/files.ts";
import { notify, report } from "../../ui/notices.tsx";
import { groupsOf, inStretches } from "../../ui/pace.ts";
import { count } from "../../ui/words.ts";
import { type Advance, perform } from "./activity.ts";
import { findSizes } from "./looking.ts";
import { jobName } from "./project.ts";
import { job, sourceOf } from "./work.ts";

export interface Plan {
  format: LabelFormat;
  oneFile: boolean;
  /** Whether to leave out the photos that still await review or a search. */
  reviewedOnly: boolean;
  split?: number;
}

const PHOTOS_AT_ONCE = 50;

/** The boxes that are shown. A photo that was never opened and is out of reach has none, and is left out. */
export async function shownDataset(
  reviewedOnly: boolean,
  signal: AbortSignal,
  advance: Advance,
): Promise<Dataset> {
  await findSizes(job()?.planExport(reviewedOnly).files ?? [], signal, advance);
  const review = job();
  if (!review) throw new Error("there are no photos.");
  const { files } = review.planExport(reviewedOnly);
  const images: Dataset["images"] = [];
  await inStretches(groupsOf(files, PHOTOS_AT_ONCE), (some) => images.push(...review.dataset(some).images));
  if (images.length < files.length)
    report(
      `Left out: ${count(files.length - images.length, "photo")} with no boxes that the browser cannot reach.`,
    );
  return { ...review.dataset([]), images };
}

export function exportWork({ format, oneFile, reviewedOnly, split }: Plan): Promise<void> {
  return perform("Exporting", async (signal, advance) => {
    const dataset = await shownDataset(reviewedOnly, signal, advance);
    const files = await exportLabels(dataset, {
      format,
      split,
      signal,
      source: (file) => sourceOf(`${file}`),
    });
    const [first] = files;
    const [name, data] =
      first && oneFile && files.length === 1 ? [first.path, first.data] : [`${format}.zip`, await zip(files)];
    signal.throwIfAborted();
    download(`${jobName()}-${name}`, data);
    notify(`Exported the labels of ${count(dataset.images.length, "photo")}.`);
  });
}

/** Downloads a row for each photo, with a column for each label, and totals. */
export const exportCounts = (reviewedOnly: boolean) =>
  perform("Counting", async (signal, advance) => {
    const { labels = [], images } = await shownDataset(reviewedOnly, signal, advance);
    const rows = images.map(({ file, detections }) => ({
      file,
      counts: Object.fromEntries(
        labels.map((name) => [name, detections.filter(({ label }) => label === name).length]),
      ),
    }));
    download(`${jobName()}-counts.csv`, await countsCsv(rows));
  });
