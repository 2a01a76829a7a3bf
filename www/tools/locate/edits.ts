// The user's actions, passed on to the job.

import { batch, computed, signal } from "@preact/signals";
import type { Job } from "likeness";
import { report } from "../../ui/notices.tsx";
import { configure, generation, items, labels, photos, settings, update } from "./work.ts";

const chosenPen = signal<number>();
generation.subscribe(() => {
  chosenPen.value = undefined;
});

/** The label of the next box that is drawn. */
export const pen = computed(
  () => (labels.value.find(({ id }) => id === chosenPen.value) ?? labels.value[0])?.id,
);

export function choosePen(label: number | undefined): void {
  chosenPen.value = label;
}

let groups = 0;
/** A number that makes a run of edits one step of the history. */
export const newGroup = () => ++groups;

/** Makes an edit, or shows why it cannot be made. */
export function edit(action: Job.Edit, group?: number): Job.Outcome {
  return batch(() => {
    try {
      const outcome = update((review) => review.apply(action, group));
      if (settings.value.sample === "untouched") configure({ sample: "edited" });
      return outcome;
    } catch (error) {
      return report(error) ?? {};
    }
  });
}

export const targetOf = (file: string, { box, class: label, state }: Job.Shown): Job.Target => ({
  file,
  box,
  class: label,
  state,
});

/** Takes a photo out of the job, and out of the history. */
export function removePhoto(file: string): void {
  const without = <Value>(byPath: ReadonlyMap<string, Value>) =>
    new Map([...byPath].filter(([path]) => path !== file));
  update((review) => {
    review.remove(file);
    items.value = without(items.value);
    photos.value = without(photos.value);
  });
}

/** Whether the sample, if that is what is open, may give way. Asks if the user has worked on it. */
export const mayCloseSample = (otherwise = "") =>
  settings.value.sample === "untouched" ||
  (!!settings.value.sample && confirm(`Close the sample, and lose your changes to it? ${otherwise}`.trim()));
