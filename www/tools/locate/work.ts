// The job in hand. Values are replaced and never changed in place, so a changed photo is a new object.

import { batch, computed, signal } from "@preact/signals";
import type { Decision, Method } from "likeness";
import { defaultMethod } from "../../ui/model.tsx";
import { chooseLessons, type Item, suggestions } from "./marks.ts";

export interface Settings {
  method: Method;
  threshold: number;
  labels: string[];
  /** The latest search, and what it was given. */
  search?: { pass: number; method: Method; question: string };
  /** A sample gives way to the user's own photos. */
  sample?: boolean;
}

export interface Work {
  settings: Settings;
  /** By path, in the order in which they were added. */
  items: ReadonlyMap<string, Item>;
  /** The photos that the browser can reach, by path. */
  photos: ReadonlyMap<string, File>;
}

/** Photos up to this size in all are copied into the browser's storage and into a project file. */
const MOST_BYTES_KEPT = 512e6;

export const noWork = (): Work => ({
  settings: { method: defaultMethod, threshold: 0.5, labels: [] },
  items: new Map(),
  photos: new Map(),
});

export const settings = signal(noWork().settings);
export const items = signal(noWork().items);
export const photos = signal(noWork().photos);
/** Counts the times that the whole job has been replaced, which ends its search and its history. */
export const generation = signal(0);
/** Boxes that a search has refused as examples. */
export const unusable = signal<Decision[]>([]);

export const itemList = computed(() => [...items.value.values()]);
export const threshold = computed(() => settings.value.threshold);
export const labels = computed(() => settings.value.labels);

export const lessons = computed(() =>
  chooseLessons(itemList.value, (decision) => !unusable.value.includes(decision)),
);

export const hasExample = computed(() => lessons.value.some(({ decision }) => !decision.rejected));

/** The photos with suggestions that await a decision, and how many suggestions they have. */
export const remaining = computed(() => {
  const counts = itemList.value.map((item) => suggestions(item, threshold.value).length).filter(Boolean);
  return { photos: counts.length, boxes: counts.reduce((sum, count) => sum + count, 0) };
});

export const fitsWhole = computed(
  () => itemList.value.reduce((sum, { bytes }) => sum + bytes, 0) <= MOST_BYTES_KEPT,
);

/** All the photos if they fit, and otherwise those that a search needs. */
export const keptPhotos = computed(() => {
  const needed = new Set(lessons.value.map(({ file }) => file));
  return fitsWhole.value ? photos.value : new Map([...photos.value].filter(([path]) => needed.has(path)));
});

export function replaceWork(work: Work): void {
  batch(() => {
    generation.value++;
    settings.value = work.settings;
    items.value = work.items;
    photos.value = work.photos;
  });
}

export function configure(change: Partial<Settings>): void {
  settings.value = { ...settings.value, ...change };
}

export type Changes = [file: string, change: Partial<Item>][];

export function patch(changes: Changes): void {
  if (changes.length === 0) return;
  const next = new Map(items.value);
  for (const [file, change] of changes) {
    const item = next.get(file);
    if (item) next.set(file, { ...item, ...change });
  }
  items.value = next;
}

export const omit = <Value>(byPath: ReadonlyMap<string, Value>, file: string) =>
  new Map([...byPath].filter(([path]) => path !== file));

/** Notes why a photo cannot be used. One that has gone out of reach can be dropped again, and is not at fault. */
export function setAside(file: string, { code, message }: { code: string; message: string }): void {
  if (code === "io") photos.value = omit(photos.value, file);
  else patch([[file, { problem: message }]]);
}
