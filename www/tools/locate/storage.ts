// How the job is laid out in the browser's storage.

import { computed } from "@preact/signals";
import type { Job } from "likeness";
import type { Contents } from "../../ui/database.ts";
import { Store } from "../../ui/store.ts";
import { activity } from "./activity.ts";
import { reopen } from "./view.ts";
import {
  items,
  job,
  keptPhotos,
  noWork,
  photos,
  replaceWork,
  type Settings,
  settings,
  storedLabels,
  type Work,
  workOf,
} from "./work.ts";

interface Head {
  settings: Settings;
  labels: Job.Labels;
  order: string[];
}

/** Version 1 kept the labels' names among the settings, and had no word for an edited sample. */
interface Head1 {
  settings: Omit<Settings, "sample"> & { labels: string[]; sample?: boolean };
  order: string[];
}

function migrated(head: Head | Head1): Head {
  if ("labels" in head) return head;
  const { labels, sample, ...rest } = head.settings;
  return {
    settings: { ...rest, sample: sample ? "edited" : undefined },
    labels: { list: labels.map((name, id) => ({ id, name })) },
    order: head.order,
  };
}

const contentsOf = (work: Work) => ({
  head: { settings: work.settings, labels: work.labels, order: [...work.items.keys()] },
  tables: { items: work.items, photos: work.photos },
  work,
});

async function unpack({ head, tables }: Contents) {
  const { settings, labels, order } = migrated(head as Head | Head1);
  if (order.length === 0) return contentsOf(noWork());
  // Version 1 stored each record as an object, and not as its text.
  const rows = order.map((path) => tables.items?.get(path)).filter(Boolean);
  const records = rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row)));
  return contentsOf({
    ...(await workOf(settings, labels, records)),
    photos: tables.photos as Work["photos"],
  });
}

/** Files that were never copied are still within this tab's reach when its turn comes again. */
function withOwnFiles(work: Work): Work {
  const isStill = ([path]: [string, File]) => {
    const [before, now] = [items.value.get(path), work.items.get(path)];
    return !!now && before?.bytes === now.bytes && (!before.digest || before.digest === now.digest);
  };
  const files = new Map([...[...photos.value].filter(isStill), ...work.photos]);
  const inOrder = [...work.items.keys()].filter((path) => files.has(path));
  return { ...work, photos: new Map(inOrder.map((path) => [path, files.get(path) as File])) };
}

export const store = new Store({
  name: "likeness-locate",
  contents: computed(() =>
    contentsOf({
      settings: settings.value,
      labels: storedLabels.value,
      items: items.value,
      photos: keptPhotos.value,
    }),
  ),
  blank: () => contentsOf(noWork()),
  hasWork: () => items.value.size > 0,
  pack: (table, path, row) => (table === "items" ? job()?.record(path) : row),
  unpack,
  restore({ work }) {
    replaceWork(withOwnFiles(work));
    // After the view has been reset for the new job.
    queueMicrotask(reopen);
  },
  files: "photos",
  // The folder can be dropped again.
  filesAreSpare: true,
  activity,
});
