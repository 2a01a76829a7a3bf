// The images, the settings and the model.

import { computed, signal } from "@preact/signals";
import type { Evaluation, ModelInfo, TrainOptions } from "likeness";
import { defaultMethod } from "../../ui/model.tsx";

export interface Entry {
  id: string;
  path: string;
  /** The class that the user gave it, by its folder or by a correction. Labelled images are learned from. */
  label?: string;
  /** Whether it was dropped to be judged. */
  isNew: boolean;
}

export type Settings = Required<Pick<TrainOptions, "kind" | "method" | "descriptor" | "learner">>;

export interface Trained {
  model: Uint8Array;
  info: ModelInfo;
  /** The entries that it learned from, in the order to which `evaluation` refers. None if it came from a file. */
  lesson: Entry[];
  evaluation?: Evaluation;
  /** Why there is no evaluation. */
  untested?: string;
}

export interface Work {
  entries: Entry[];
  settings: Settings;
  unsureBelow: number;
  trained?: Trained;
}

export const noWork = (): Work => ({
  entries: [],
  settings: { kind: "images", method: defaultMethod, descriptor: "dflow", learner: "nearest" },
  unsureBelow: 0.75,
});

export const work = signal(noWork());
/** Each entry's file, by id. */
export const files = new Map<string, File>();

export function change(changes: Partial<Work>): void {
  work.value = { ...work.value, ...changes };
}

export const fileOf = ({ id }: Entry) => files.get(id) as File;

export const entries = computed(() => work.value.entries);
export const trained = computed(() => work.value.trained);
export const hasWork = computed(() => entries.value.length > 0 || trained.value !== undefined);
export const newEntries = computed(() => entries.value.filter(({ isNew }) => isNew));

/** Each class's name and entries, by name. */
export const classes = computed(() => {
  const labels = [...new Set(entries.value.flatMap(({ label }) => label ?? []))].sort();
  return labels.map((name): [string, Entry[]] => [name, entries.value.filter(({ label }) => label === name)]);
});

/** Classes as the package takes them, and their entries in the order of its indices. */
export interface Lesson {
  classes: Record<string, File[]>;
  lesson: Entry[];
}

export function lessonOf(chosen: [string, Entry[]][]): Lesson {
  return {
    classes: Object.fromEntries(chosen.map(([label, members]) => [label, members.map(fileOf)])),
    lesson: Object.values(Object.fromEntries(chosen)).flat(),
  };
}

/** Whether labels or settings have changed since training. */
export const isStale = computed(() => {
  const { trained, settings } = work.value;
  if (!trained?.lesson.length) return false;
  const learned = new Map(trained.lesson.map(({ id, label }) => [id, label]));
  const labelled = entries.value.filter(({ label }) => label !== undefined);
  return (
    labelled.length !== learned.size ||
    labelled.some(({ id, label }) => learned.get(id) !== label) ||
    Object.entries(settings).some(([name, value]) => trained.info[name as keyof Settings] !== value)
  );
});

/** Gives these entries a class, or none. An entry with no class that is not new has no use, and goes. */
export function relabel(chosen: Entry[], label: string | undefined): void {
  const ids = new Set(chosen.map(({ id }) => id));
  const changed = entries.value.map((entry) => (ids.has(entry.id) ? { ...entry, label } : entry));
  change({ entries: changed.filter((entry) => entry.isNew || entry.label !== undefined) });
}

/** Corrected images stay in their classes. */
export function clearNew(): void {
  const kept = entries.value.filter(({ label }) => label !== undefined);
  change({ entries: kept.map((entry) => ({ ...entry, isNew: false })) });
}
