// What is on screen: the gallery's order, and the photo that is open.

import { computed, signal } from "@preact/signals";
import type { Skipped } from "likeness";
import { accepted, candidates, type Item, type Status, statusOf, suggestions } from "./marks.ts";
import { generation, itemList, threshold } from "./work.ts";

export const ORDERS = {
  name: "By name",
  best: "Best score first",
  doubt: "Least certain first",
  label: "By label",
  status: "By status",
};

export const STATUSES: Record<Status, string> = {
  review: "To review",
  done: "Reviewed",
  empty: "Nothing found",
  waiting: "Not searched",
  skipped: "Skipped",
};

export const order = signal<keyof typeof ORDERS>("name");
export const statusFilter = signal<Status | "all">("all");
/** A class, or -1 for all. */
export const labelFilter = signal(-1);

/** The open photo, among those that the gallery showed when it was opened: deciding must not reshuffle them. */
export const opened = signal<{ files: string[]; index: number }>();
/** The photo that was open last, to which the gallery returns. */
export const lastOpened = signal<string>();

/** The labels that the last import could not place. */
export const leftOut = signal<Skipped[]>([]);

generation.subscribe(() => {
  leftOut.value = [];
  opened.value = undefined;
  statusFilter.value = "all";
  labelFilter.value = -1;
});

export const boxesOf = (item: Item) => [...accepted(item), ...suggestions(item, threshold.value)];

const scoresOf = (marks: { score?: number }[]) => marks.map(({ score = 1 }) => score);

/** Smaller comes first. */
const RANKS: Record<keyof typeof ORDERS, (item: Item) => number> = {
  name: () => 0,
  best: (item) => -Math.max(0, ...scoresOf([...accepted(item), ...candidates(item)])),
  doubt: (item) =>
    Math.min(1, ...scoresOf(candidates(item)).map((score) => Math.abs(score - threshold.value))),
  label: (item) => boxesOf(item)[0]?.class ?? Number.MAX_VALUE,
  status: (item) => Object.keys(STATUSES).indexOf(statusOf(item, threshold.value)),
};

export const shown = computed(() =>
  itemList.value
    .filter((item) => statusFilter.value === "all" || statusOf(item, threshold.value) === statusFilter.value)
    .filter((item) => labelFilter.value < 0 || boxesOf(item).some((mark) => mark.class === labelFilter.value))
    .map((item) => ({ item, rank: RANKS[order.value](item) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item),
);

export function open(file: string): void {
  const lists = [
    opened.value?.files ?? [],
    ...[shown.value, itemList.value].map((list) => list.map((item) => item.file)),
  ];
  const files = lists.find((list) => list.includes(file));
  opened.value = files && { files, index: files.indexOf(file) };
}

export function close(): void {
  lastOpened.value = opened.value?.files[opened.value.index];
  opened.value = undefined;
}

/** Past either end lies the gallery. */
export function step(by: number): void {
  const { files = [], index = 0 } = opened.value ?? {};
  if (files[index + by] === undefined) close();
  else opened.value = { files, index: index + by };
}

/** Takes the open photo off the list that is being stepped through, and shows the next. */
export function dropOpened(): void {
  const { files = [], index = 0 } = opened.value ?? {};
  opened.value = { files: files.toSpliced(index, 1), index };
  step(0);
}
