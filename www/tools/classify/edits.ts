// What the user does to the classes. Whatever removes or merges can be undone.

import { computed, signal } from "@preact/signals";
import { count } from "../../ui/words.ts";
import { change, classNames, type Entry, entries, type Known, type Work, work } from "./state.ts";

const last = signal<{ text: string; before: Work; after: Work }>();

/** The latest edit, while nothing has followed it. */
export const undoable = computed(() => (last.value?.after === work.value ? last.value : undefined));

export function undo(): void {
  if (undoable.value) work.value = undoable.value.before;
}

function changeUndoably(text: string, changes: Partial<Work>): void {
  const before = work.value;
  change(changes);
  last.value = { text, before, after: work.value };
}

/** An entry with no class that is not new has no use, and goes. */
function relabelled(chosen: (entry: Entry) => boolean, label: string | undefined): Entry[] {
  const changed = entries.value.map((entry) => (chosen(entry) ? { ...entry, label } : entry));
  return changed.filter((entry) => entry.isNew || entry.label !== undefined);
}

/** Gives an entry a class, or none. */
export function relabel(entry: Entry, label: string | undefined): void {
  const changes = { entries: relabelled(({ id }) => id === entry.id, label) };
  if (label === undefined && !entry.isNew) changeUndoably(`Removed ${entry.path}.`, changes);
  else change(changes);
}

export function createClass(name: string): void {
  if (!classNames.value.includes(name)) change({ named: [...(work.value.named ?? []), name] });
}

/** A name that is in use merges the two classes, and none removes the class. */
export function renameClass(from: string, to: string | undefined): void {
  const { named = [], base, trained } = work.value;
  const renamed = <Model extends Known>(model: Model | undefined) =>
    model && {
      ...model,
      names: (model.names ?? model.info.labels).map((name) => (name === from ? (to ?? null) : name)),
    };
  const merges = to !== undefined && classNames.value.includes(to);
  const text =
    to === undefined
      ? `Removed the class ${from}.`
      : `${merges ? "Merged" : "Renamed"} ${from} ${merges ? "into" : "to"} ${to}.`;
  changeUndoably(text, {
    entries: relabelled(({ label }) => label === from, to),
    named: named.flatMap((name) => (name === from ? (to ?? []) : name)),
    base: renamed(base),
    trained: renamed(trained),
  });
}

export function forgetBase(): void {
  const { base, trained } = work.value;
  changeUndoably("Training now starts afresh.", {
    base: undefined,
    trained: trained?.model === base?.model || trained?.lesson.length === 0 ? undefined : trained,
  });
}

/** Corrected images stay in their classes. */
export function clearNew(): void {
  const kept = entries.value.filter(({ label }) => label !== undefined);
  changeUndoably(`Cleared ${count(entries.value.length - kept.length, "new image")}.`, {
    entries: kept.map((entry) => ({ ...entry, isNew: false })),
  });
}
