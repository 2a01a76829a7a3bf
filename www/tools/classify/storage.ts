// How the work is laid out in the browser's storage.

import { computed } from "@preact/signals";
import { Store } from "../../ui/store.ts";
import { fileOf, files, hasWork, noWork, type Work, work } from "./state.ts";
import { activity } from "./training.ts";

const contentsOf = (work: Work) => ({
  head: { work },
  tables: { files: new Map(work.entries.map((entry) => [entry.id, fileOf(entry)])) },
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
    work.value = { ...head.work, entries: head.work.entries.filter(({ id }) => files.has(id)) };
  },
  files: "files",
  filesAreSpare: false,
});
