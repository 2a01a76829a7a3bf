// What is on screen: the gallery's order, and the photo that is open.

import { computed, signal } from "@preact/signals";
import type { Job, Skipped } from "likeness";
import { withStorage } from "../../ui/remembered.ts";
import { generation, items, job, labels } from "./work.ts";

export const ORDERS: Record<NonNullable<Job.Filter["order"]>, string> = {
  name: "By name",
  best: "Best score first",
  doubt: "Least certain first",
  count: "Most boxes first",
  label: "By label",
  status: "By status",
};

export const STATUSES: Record<Job.Status, string> = {
  review: "To review",
  done: "Reviewed",
  empty: "Nothing found",
  waiting: "Not searched",
  skipped: "Skipped",
};

/** Whether the gallery shows whole photos, or a crop of each box. */
export const galleryOf = signal<"photos" | "boxes">("photos");
export const order = signal<keyof typeof ORDERS>("name");
export const statusFilter = signal<Job.Status | "all">("all");
/** A label's id, or -1 for all. */
export const labelFilter = signal(-1);
export const chosenLabel = computed(() => labels.value.find(({ id }) => id === labelFilter.value)?.id);

/** The open photo, among those that the gallery showed when it was opened: deciding must not reshuffle them. */
export const opened = signal<{ files: string[]; index: number; box?: Job.Target }>();
export const openedFile = computed(() => opened.value?.files[opened.value.index]);
/** The photo that was open last, to which the gallery returns. */
export const lastOpened = signal<string>();

/** The labels that the last import could not place. */
export const leftOut = signal<Skipped[]>([]);

generation.subscribe(() => {
  leftOut.value = [];
  opened.value = undefined;
  galleryOf.value = "photos";
  statusFilter.value = "all";
  labelFilter.value = -1;
});

export const shown = computed(() => {
  const status = statusFilter.value === "all" ? undefined : statusFilter.value;
  return job()?.gallery({ status, class: chosenLabel.value, order: order.value }) ?? [];
});

const OPENED_KEY = `likeness-opened ${location.pathname}`;

function show(place: typeof opened.value): void {
  opened.value = place;
  withStorage(() => sessionStorage.setItem(OPENED_KEY, openedFile.value ?? ""));
}

/** Opens a photo, with one of its boxes selected if that is given. */
export function open(file: string, box?: Job.Target): void {
  const lists = [opened.value?.files ?? [], shown.value, [...items.value.keys()]];
  const files = lists.find((list) => list.includes(file));
  show(files && { files, index: files.indexOf(file), box });
}

/** Returns to the photo that this tab had open before a reload. */
export const reopen = () => open(withStorage(() => sessionStorage.getItem(OPENED_KEY)) ?? "");

export function close(): void {
  lastOpened.value = openedFile.value;
  show(undefined);
}

/** Past either end lies the gallery. */
export function step(by: number): void {
  const { files = [], index = 0 } = opened.value ?? {};
  if (files[index + by] === undefined) close();
  else show({ files, index: index + by });
}

/** Takes the open photo off the list that is being stepped through, and shows the next. */
export function dropOpened(): void {
  const { files = [], index = 0 } = opened.value ?? {};
  opened.value = { files: files.toSpliced(index, 1), index };
  step(0);
}
