// What the boxes of a photo mean. A search owns `found` and the user owns `decided`, so neither undoes the other.

import type { Box, Decision, Mark, ProjectImage } from "likeness";

export interface Item extends ProjectImage {
  /** The number of the search that last covered the photo. */
  pass?: number;
}

/** A decision, or a suggestion that awaits one. */
export type AnyMark = Mark | Decision;

export type Status = "review" | "done" | "empty" | "waiting" | "skipped";

const SAME_OBJECT = 0.5;
/** For each label, of each sign. More slow the search and add little. */
const MOST_EXAMPLES = 6;

const COLOURS = ["#35e0c2", "#ffb740", "#ff80bf", "#7db9ff", "#c7e854", "#c4a0ff"];

export const colourOf = (label: number) => COLOURS[label % COLOURS.length];

export const isDecided = (mark: AnyMark): mark is Decision => "rejected" in mark;

export const kindOf = (mark: AnyMark) =>
  isDecided(mark) ? (mark.rejected ? "rejected" : "accepted") : "suggested";

// These run for every pair of boxes in a photo, so they make no arrays.
const area = (box: Box) => (box[2] - box[0]) * (box[3] - box[1]);

const shared = (a: Box, b: Box) =>
  Math.max(0, Math.min(a[2], b[2]) - Math.max(a[0], b[0])) *
  Math.max(0, Math.min(a[3], b[3]) - Math.max(a[1], b[1]));

export const overlap = (a: Box, b: Box) => shared(a, b) / (area(a) + area(b) - shared(a, b));

/** A suggestion that holds an object and a few times as much besides has merged it with its neighbours. */
const swallows = (found: Box, object: Box) =>
  shared(found, object) > Math.max(0.8 * area(object), 0.2 * area(found));

function settles({ box, origin, rejected, class: label }: Decision, found: Mark): boolean {
  const isSame =
    overlap(box, found.box) >= SAME_OBJECT || (!!origin && overlap(origin, found.box) >= SAME_OBJECT);
  return label === found.class ? isSame || (!rejected && swallows(found.box, box)) : isSame && !rejected;
}

const undecided = new WeakMap<Item, Mark[]>();

/** What the search found and the user has not ruled on, at any score. */
export function candidates(item: Item): Mark[] {
  const open = (found: Mark) => !item.done && !item.decided.some((decision) => settles(decision, found));
  const marks = undecided.get(item) ?? item.found?.filter(open) ?? [];
  undecided.set(item, marks);
  return marks;
}

export const suggestions = (item: Item, threshold: number) =>
  candidates(item).filter(({ score = 1 }) => score >= threshold);

export const accepted = (item: Item) => item.decided.filter(({ rejected }) => !rejected);

export function statusOf(item: Item, threshold: number): Status {
  if (item.problem) return "skipped";
  if (suggestions(item, threshold).length > 0) return "review";
  if (item.done || item.decided.length > 0) return "done";
  return item.found ? "empty" : "waiting";
}

export interface Lesson {
  file: string;
  decision: Decision;
}

/** A rejected box on an accepted object was badly placed. It is no look-alike, and must not be taught as one. */
const touchesObject = (item: Item, { box, class: label }: Decision) =>
  accepted(item).some(
    (kept) => kept.class === label && shared(box, kept.box) > 0.3 * Math.min(area(box), area(kept.box)),
  );

/** How wrong the search was about a box, which is how much there is to learn from it. */
const surprise = ({ score, rejected, origin }: Decision) =>
  score === undefined ? 2 : rejected ? score : origin ? 1 : 1 - score;

interface Contender extends Lesson {
  /** Its place among its photo's decisions, and its photo's among all. */
  turn: number;
  place: number;
}

/** Among equals, each photo gives one box before any gives two. */
const byWorth = (a: Contender, b: Contender) =>
  +a.decision.rejected - +b.decision.rejected ||
  surprise(b.decision) - surprise(a.decision) ||
  a.turn - b.turn ||
  a.place - b.place;

/** The decisions that the next search learns from. This runs at every change, so it sorts only the best few. */
export function chooseLessons(items: Item[], usable: (decision: Decision) => boolean): Lesson[] {
  const groups = new Map<number, Contender[]>();
  for (const [place, item] of items.entries()) {
    item.decided
      .filter((decision) => usable(decision) && !(decision.rejected && touchesObject(item, decision)))
      .forEach((decision, turn) => {
        const contender = { file: item.file, decision, turn, place };
        const group = 2 * decision.class + +decision.rejected;
        const best = groups.get(group) ?? [];
        const last = best[MOST_EXAMPLES - 1];
        if (!last || byWorth(contender, last) < 0)
          groups.set(group, [...best, contender].sort(byWorth).slice(0, MOST_EXAMPLES));
      });
  }
  return [...groups.values()].flat().sort(byWorth);
}
