// The images, the settings and the model.

import { computed, signal } from "@preact/signals";
import type { Evaluation, ModelInfo, TrainOptions } from "likeness";
import { readable } from "../../ui/database.ts";
import { defaultMethod } from "../../ui/model.tsx";

export interface Entry {
  id: string;
  path: string;
  /** The class that the user gave it, by its folder or by a correction. Labelled images are learned from. */
  label?: string;
  /** Whether it was dropped to be judged. */
  isNew: boolean;
  /** Whether it came from a folder such as `test`. */
  heldOut?: boolean;
}

export type Settings = Required<Pick<TrainOptions, "kind" | "method" | "descriptor" | "learner">>;

export interface Known {
  model: Uint8Array;
  info: ModelInfo;
  /** What each of its classes is called now, if any has been renamed; null if it has been removed. */
  names?: (string | null)[];
}

export interface Trained extends Known {
  /** The entries that it learned from, in the order to which `evaluation` refers. None if it came from a file. */
  lesson: Entry[];
  evaluation?: Evaluation;
  /** Why there can be no evaluation. */
  untested?: string;
  /** The ids of the copies of each image that is in more than one class. */
  conflicts?: string[][];
  /** Whether it is in a file too. */
  saved?: boolean;
}

export interface Work {
  entries: Entry[];
  settings: Settings;
  unsureBelow: number;
  trained?: Trained;
  /** A model from a file, to which training adds. */
  base?: Known;
  /** Classes that were made by name, and stay even while they are empty. */
  named?: string[];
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

export const fileOf = ({ id }: Entry) => readable(files.get(id) as File);

export const entries = computed(() => work.value.entries);
export const trained = computed(() => work.value.trained);
export const hasWork = computed(
  () => entries.value.length > 0 || trained.value !== undefined || !!work.value.named?.length,
);
export const newEntries = computed(() => entries.value.filter(({ isNew }) => isNew));

const namesOf = (model?: Known) => (model?.names ?? model?.info.labels ?? []).filter((name) => name !== null);

/** The classes that the model from a file brings. */
export const inherited = computed(() => namesOf(work.value.base));

export const classNames = computed(() => {
  const given = entries.value.flatMap(({ label }) => label ?? []);
  return [...new Set([...given, ...inherited.value, ...(work.value.named ?? [])])].sort();
});

function byClass(labelled: Entry[]): Map<string, Entry[]> {
  const members = new Map<string, Entry[]>();
  for (const entry of labelled) {
    if (entry.label !== undefined) members.get(entry.label)?.push(entry) ?? members.set(entry.label, [entry]);
  }
  return members;
}

/** Each class's name and entries, by name. */
export const classes = computed(() => {
  const members = byClass(entries.value);
  return classNames.value.map((name): [string, Entry[]] => [name, members.get(name) ?? []]);
});

/** Classes as the package takes them, and their entries in the order of its indices. */
export interface Lesson {
  classes: Record<string, File[]>;
  lesson: Entry[];
}

export function lessonOf(labelled: Entry[]): Lesson {
  const members = Object.fromEntries([...byClass(labelled)].sort(([a], [b]) => (a < b ? -1 : 1)));
  return {
    classes: Object.fromEntries(Object.entries(members).map(([label, own]) => [label, own.map(fileOf)])),
    lesson: Object.values(members).flat(),
  };
}

/** Whether labels or settings have changed since training. */
export const isStale = computed(() => {
  const { trained, settings } = work.value;
  if (!trained) return false;
  const learned = new Map(trained.lesson.map(({ id, label }) => [id, label]));
  const labelled = entries.value.filter(({ label }) => label !== undefined);
  return (
    labelled.length !== learned.size ||
    labelled.some(({ id, label }) => learned.get(id) !== label) ||
    trained.names?.some((name, at) => name !== trained.info.labels[at]) ||
    Object.entries(settings).some(([name, value]) => trained.info[name as keyof Settings] !== value)
  );
});

/** The copies of each image that training found in more than one class, while they still are. */
export const conflicts = computed(() => {
  const found = trained.value?.conflicts ?? [];
  const byId = new Map(found.length > 0 ? entries.value.map((entry) => [entry.id, entry]) : []);
  const labelled = (ids: string[]) =>
    ids.flatMap((id) => byId.get(id) ?? []).filter(({ label }) => label !== undefined);
  return found.map(labelled).filter((copies) => new Set(copies.map(({ label }) => label)).size > 1);
});
