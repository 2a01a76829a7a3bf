// The user's decisions, and their history.

import { batch, signal } from "@preact/signals";
import type { Box, Decision } from "likeness";
import { report } from "../../ui/notices.tsx";
import { type AnyMark, type Item, isDecided, suggestions } from "./marks.ts";
import {
  type Changes,
  configure,
  generation,
  itemList,
  items,
  labels,
  omit,
  patch,
  photos,
  threshold,
} from "./work.ts";

const MOST_STEPS = 500;

/** Each step holds the changes that take it back. */
export const past = signal<Changes[]>([]);
export const future = signal<Changes[]>([]);
/** The class of the next box that is drawn. */
export const pen = signal(0);

function forget() {
  past.value = [];
  future.value = [];
  pen.value = 0;
}

generation.subscribe(forget);

function apply(changes: Changes): Changes {
  const inverse: Changes = changes.map(([file]) => {
    const { decided, done } = items.value.get(file) as Item;
    return [file, { decided, done }];
  });
  patch(changes);
  return inverse;
}

/** Changes what is decided, as one step that can be undone. */
export function edit(changes: Changes): void {
  if (changes.length === 0) return;
  past.value = [...past.value.slice(-MOST_STEPS), apply(changes)];
  future.value = [];
}

/** Moves one step, and gives the photo that it changed, if it changed only one. */
function travel(from: typeof past, to: typeof past): string | undefined {
  const changes = from.value.at(-1);
  if (!changes) return undefined;
  from.value = from.value.slice(0, -1);
  to.value = [...to.value, apply(changes)];
  return changes.length === 1 ? changes[0]?.[0] : undefined;
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

/** Rules on a box. Moving or relabelling a suggestion accepts it. */
export function decide(item: Item, mark: AnyMark, change: Partial<Decision>): Decision {
  const moved = mark.score !== undefined && change.box && { origin: mark.box };
  const decision = { ...moved, ...mark, rejected: false, ...change };
  const decided = isDecided(mark)
    ? item.decided.map((old) => (old === mark ? decision : old))
    : [...item.decided, decision];
  edit([[item.file, { decided }]]);
  return decision;
}

export function draw(item: Item, box: Box): Decision {
  if (labels.value.length === 0) addLabel();
  return decide(item, { box, class: pen.value }, {});
}

/** Rejects a box that the search found, and removes one that was drawn. */
export function discard(item: Item, mark: AnyMark): void {
  if (mark.score !== undefined) decide(item, mark, { rejected: true });
  else edit([[item.file, { decided: item.decided.filter((other) => other !== mark) }]]);
}

const ruledOn = (item: Item, rejected: boolean) => [
  ...item.decided,
  ...suggestions(item, threshold.value).map((mark) => ({ ...mark, rejected })),
];

/** Accepts what is suggested in a photo, and closes it to later searches. */
export function finish(item: Item): void {
  if (!item.done) edit([[item.file, { decided: ruledOn(item, false), done: true }]]);
}

export function ruleOnAll(chosen: Item[], rejected: boolean): void {
  const open = chosen.filter((item) => suggestions(item, threshold.value).length > 0);
  edit(open.map((item) => [item.file, { decided: ruledOn(item, rejected) }]));
}

export function addLabel(): void {
  let name = "object";
  for (let number = 2; labels.value.includes(name); number++) name = `object ${number}`;
  pen.value = labels.value.length;
  configure({ labels: [...labels.value, name] });
}

export function renameLabel(index: number, typed: string): void {
  const name = typed.replace(/\p{Cc}/gu, " ").trim();
  if (!name || name === labels.value[index]) return;
  if (labels.value.includes(name)) report(`There is already a label called ${name}.`);
  else configure({ labels: labels.value.with(index, name) });
}

/** For a label that no decision has. The classes after it move up, so the history no longer applies. */
export function removeLabel(index: number): void {
  const without = <Mark extends AnyMark>(marks: Mark[]) =>
    marks
      .filter((mark) => mark.class !== index)
      .map((mark) => ({ ...mark, class: mark.class - +(mark.class > index) }));
  batch(() => {
    patch(
      itemList.value.map(({ file, found, decided }) => [
        file,
        { found: found && without(found), decided: without(decided) },
      ]),
    );
    configure({ labels: labels.value.toSpliced(index, 1) });
    forget();
  });
}

/** Takes a photo out of the job, and out of the history. */
export function removePhoto(file: string): void {
  const without = (steps: Changes[]) =>
    steps.map((changes) => changes.filter(([other]) => other !== file)).filter(({ length }) => length > 0);
  batch(() => {
    items.value = omit(items.value, file);
    photos.value = omit(photos.value, file);
    past.value = without(past.value);
    future.value = without(future.value);
  });
}
