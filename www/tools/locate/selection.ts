// The box that is selected in the open photo, and the tool in hand.

import { computed, signal } from "@preact/signals";
import type { Job } from "likeness";
import { opened, openedFile } from "./view.ts";
import { generation, viewOf } from "./work.ts";

export const TOOLS = {
  box: { icon: "box", title: "Boxes (V)", key: "v" },
  click: { icon: "wand", title: "Click to outline (O)", key: "o" },
  polygon: { icon: "polygon", title: "Polygons (G)", key: "g" },
  ruler: { icon: "ruler", title: "Set the scale (L)", key: "l" },
} as const;

export const toolInHand = signal<keyof typeof TOOLS>("box");
generation.subscribe(() => {
  toolInHand.value = "box";
});

/** A box is named by what it is and not by its place in a list, so the selection cannot slip to another. */
const chosen = signal<Job.Target>();
opened.subscribe((place) => {
  chosen.value = place?.box;
});

export function select(target: Job.Target | undefined): void {
  chosen.value = target;
}

const isIt = (target: Job.Target, { box, class: label, state }: Job.Shown) =>
  label === target.class && state === target.state && box.every((edge, side) => edge === target.box[side]);

/** The selected box and its place among the photo's, while it is there. */
export const selection = computed(() => {
  const target = chosen.value;
  const boxes = (target && target.file === openedFile.value && viewOf(target.file)?.boxes) || [];
  const index = boxes.findIndex((shown) => isIt(target as Job.Target, shown));
  return target && index >= 0 ? { target, index, shown: boxes[index] as Job.Shown } : undefined;
});
