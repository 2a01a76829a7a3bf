// How the work is laid out in the browser's storage.

import { computed } from "@preact/signals";
import { Store } from "../../ui/store.ts";
import { files, hasWork, noWork, type Work, work } from "./state.ts";
import { activity } from "./training.ts";

const contentsOf = (work: Work) => ({
  head: { work },
  tables: { files: new Map(work.entries.map((entry) => [entry.id, files.get(entry.id) as File])) },
});

export const store = new Store({
  name: "likeness-classify",
  contents: computed(() => contentsOf(work.value)),
  blank: () => contentsOf(noWork()),
  hasWork: () => hasWork.value,
  restore({ head, tables }) {
    activity.value?.cancel();
    files.clear();
    for (const [id, file] of tables.files) files.set(id, file);
    // In 0.1.0, a model from a file was told only by its empty lesson.
    const { trained, base = trained?.lesson.length === 0 ? trained : undefined } = head.work;
    work.value = { ...head.work, base, entries: head.work.entries.filter(({ id }) => files.has(id)) };
  },
  files: "files",
  filesAreSpare: false,
  activity,
});
