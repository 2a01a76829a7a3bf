// The job in hand, as signals. The job itself is the package's `Review`; this tells the page when it has changed.

import { batch, computed, signal } from "@preact/signals";
import { type Job, type Method, Review, type Scale } from "likeness";
import { hasCopy, readable } from "../../ui/database.ts";
import { defaultMethod } from "../../ui/model.tsx";
import { inStretches } from "../../ui/pace.ts";

export interface Settings {
  method: Method;
  threshold: number;
  /** The latest search, and what it was given. */
  search?: { pass: number; method: Method; question: string };
  scale?: Scale;
  /** A saved detector, which searches in place of one that is learned from the decisions. */
  detector?: { name: string; bytes: Uint8Array };
  /** A sample gives way to the user's own photos, unasked until it has been edited. */
  sample?: "untouched" | "edited";
}

export interface Work {
  /** Absent until there are photos, so that a first visit does not wait for the wasm. */
  review?: Review;
  settings: Settings;
  labels: Job.Labels;
  /** By path, in the order in which they were added. A photo that has changed has a new object. */
  items: ReadonlyMap<string, Job.PhotoFacts>;
  /** The photos' files, by path. */
  photos: ReadonlyMap<string, File>;
}

/** Photos up to this size in all are copied into the browser's storage and into a project file. */
const MOST_BYTES_KEPT = 512e6;

const COLOURS = ["#35e0c2", "#ffb740", "#ff80bf", "#7db9ff", "#c7e854", "#c4a0ff", "#ff8a65", "#fff176"];

const NO_OVERVIEW: Job.Overview = {
  ...{ labels: [], examples: [], scores: [], skipped: [], canUndo: false, canRedo: false },
  ...{ suggestions: 0, toReview: 0, unoutlined: 0, outlined: 0 },
  ...{ decisions: "", quality: { photos: 0, found: 0, objects: 0, right: 0 } },
};

export const noWork = (): Work => ({
  settings: { method: defaultMethod, threshold: 0.5 },
  labels: { list: [] },
  items: new Map(),
  photos: new Map(),
});

/** A job made of its stored records. */
export async function workOf(settings: Settings, labels?: Job.Labels, records: string[] = []): Promise<Work> {
  const review = await Review.open(labels, settings.threshold);
  await inStretches(records, review.restore);
  const items = new Map(review.takeChanged().map((facts) => [facts.file, facts]));
  return { review, settings, labels: review.labels(), items, photos: new Map() };
}

/** A new object at every change to the job. */
const latest = signal<{ review?: Review }>({});
export const settings = signal(noWork().settings);
export const storedLabels = signal(noWork().labels);
export const items = signal(noWork().items);
export const photos = signal(noWork().photos);
/** Files that could not be read. They stay in the job and in storage, and can be dropped again. */
export const unreachable = signal<ReadonlySet<File>>(new Set());
/** Counts the times that the whole job has been replaced, which ends its tasks. */
export const generation = signal(0);

/** The job, to read. Whatever reads it is run again when it changes. */
export const job = () => latest.value.review;

/** Changes the job, and tells the page. */
export function update<Result>(change: (review: Review) => Result): Result {
  const { review } = latest.peek();
  if (!review) throw new Error("add some photos first.");
  return batch(() => {
    const result = change(review);
    const [changed, labels] = [review.takeChanged(), review.labels()];
    if (changed.length > 0) {
      const next = new Map(items.value);
      for (const facts of changed) next.set(facts.file, facts);
      items.value = next;
    }
    if (JSON.stringify(labels) !== JSON.stringify(storedLabels.value)) storedLabels.value = labels;
    latest.value = { review };
    return result;
  });
}

export function note(findings: Job.Finding[]): void {
  if (findings.length > 0 && latest.peek().review) update((review) => review.note(findings));
}

export const threshold = computed(() => settings.value.threshold);
export const overview = computed(() => job()?.overview() ?? NO_OVERVIEW);
export const labels = computed(() => storedLabels.value.list);
export const hasExample = computed(() => overview.value.examples.some(({ negative }) => !negative));

export const colourOf = (label: number) => COLOURS[label % COLOURS.length];
export const nameOf = (label: number) => labels.value.find(({ id }) => id === label)?.name ?? "";

/** A photo's view lasts until it changes, or the labels or the threshold do. */
const views = computed(() => ({
  basis: [storedLabels.value, threshold.value],
  known: new WeakMap<Job.PhotoFacts, Job.PhotoView | undefined>(),
}));

export function viewOf(file: string): Job.PhotoView | undefined {
  const [facts, { known }] = [items.value.get(file), views.value];
  if (facts && !known.has(facts)) known.set(facts, job()?.view(file));
  return facts && known.get(facts);
}

export function isReachable(file: string): boolean {
  const photo = photos.value.get(file);
  return !!photo && !unreachable.value.has(readable(photo));
}

/** What to read for a photo, if it is within reach. */
export const sourceOf = (file: string) =>
  isReachable(file) ? readable(photos.value.get(file) as File) : undefined;

/** The files that are worth keeping: as many as fit, from the first, and those that a search needs. */
export const keptPhotos = computed(() => {
  const needed = new Set(overview.value.examples.map(({ file }) => file));
  let bytes = 0;
  const isKept = ([path, file]: [string, File]) => {
    bytes += file.size;
    return bytes <= MOST_BYTES_KEPT || needed.has(path) || hasCopy(file);
  };
  return new Map([...photos.value].filter(isKept));
});

export function replaceWork(work: Work): void {
  batch(() => {
    generation.value++;
    latest.value = { review: work.review };
    settings.value = work.settings;
    storedLabels.value = work.labels;
    items.value = work.items;
    photos.value = work.photos;
    unreachable.value = new Set();
  });
}

export function configure(change: Partial<Settings>): void {
  batch(() => {
    settings.value = { ...settings.value, ...change };
    if (change.threshold !== undefined) update((review) => review.setThreshold(threshold.value));
  });
}

/** Notes why a photo's file could not be used. One that has gone out of reach is not at fault. */
export function setAside(
  file: string,
  tried: File,
  { code, message }: { code: string; message: string },
): void {
  if (code === "io") unreachable.value = new Set(unreachable.value).add(tried);
  else if (sourceOf(file) === tried || photos.value.get(file) === tried) note([{ file, problem: message }]);
}
