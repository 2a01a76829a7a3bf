// How the job is laid out in the browser's storage.

import { computed } from "@preact/signals";
import { Store } from "../../ui/store.ts";
import type { Item } from "./marks.ts";
import { items, keptPhotos, noWork, replaceWork, settings, type Work } from "./work.ts";

const contentsOf = ({ settings, items, photos }: Work) => ({
  head: { settings, order: [...items.keys()] },
  tables: { items, photos },
});

export const store = new Store({
  name: "likeness-locate",
  contents: computed(() =>
    contentsOf({ settings: settings.value, items: items.value, photos: keptPhotos.value }),
  ),
  blank: () => contentsOf(noWork()),
  hasWork: () => items.value.size > 0,
  restore({ head: { settings, order }, tables: { items, photos } }) {
    replaceWork({ settings, items: new Map(order.map((path) => [path, items.get(path) as Item])), photos });
  },
  files: "photos",
  // The folder can be dropped again.
  filesAreSpare: true,
});
