import { computed } from "@preact/signals";
import { type Job, locate, type Progress, type SearchedImage } from "likeness";
import { ensureModel } from "../../ui/model.tsx";
import { report } from "../../ui/notices.tsx";
import { type Advance, activity, perform } from "./activity.ts";
import { labelIds, withTraining } from "./training.ts";
import { opened, openedFile } from "./view.ts";
import {
  configure,
  generation,
  hasExample,
  isReachable,
  job,
  note,
  overview,
  setAside,
  settings,
  sourceOf,
} from "./work.ts";

/** Results reach the page in batches, so that drawing and saving do not slow the search. */
const BATCH_MS = 250;
/** A finished photo sets off a search of this many after it, which is more than the user gets through meanwhile. */
const PHOTOS_AHEAD = 6;

export const canSearch = computed(() => hasExample.value || !!settings.value.detector);

/** All that a search's results depend on. */
const question = computed(() => {
  const { method, detector } = settings.value;
  return `${method} ${detector ? detector.bytes.slice(0, 16) : overview.value.decisions}`;
});

export const questionIsNew = computed(() => question.value !== settings.value.search?.question);

/** The number of the search that would run now. */
const nextPass = computed(() => (settings.value.search?.pass ?? 0) + +questionIsNew.value);

/** The photos that a search would cover now, those never searched first. */
export const unsearched = computed(() => job()?.unsearched(nextPass.value).filter(isReachable) ?? []);

/** The photos that follow the open one. */
const following = () => opened.value?.files.slice(opened.value.index + 1) ?? [];

/** Searches the photos that `choose` picks from those that wait. A result is dropped unless it `isWanted` when it comes. */
async function run(
  choose: (waiting: string[]) => string[],
  isWanted: (file: string) => boolean,
  signal: AbortSignal,
  advance?: Advance,
) {
  const { method, search: last } = settings.value;
  await ensureModel(method, signal);
  const began = generation.value;
  await withTraining(async (training) => {
    const [pass, asked, idOf, files] = [nextPass.value, question.value, labelIds(), choose(unsearched.value)];
    const images = files.map((file) => sourceOf(file) as File);
    const request = { ...training, method, signal };
    const usual = method === last?.method ? undefined : await locate({ ...request, images: [] });
    signal.throwIfAborted();
    configure({
      search: { pass, method, question: asked },
      ...(usual && { threshold: usual.defaultMinScore }),
    });

    const arrived: Job.Finding[] = [];
    let finished = 0;
    function onProgress({ index, done, result, skipped }: Progress<SearchedImage>) {
      if (began !== generation.value) return;
      const file = files[index] as string;
      const found = result?.detections.map(({ box, score, label }) => ({ box, score, class: idOf(label) }));
      if (skipped) setAside(file, images[index] as File, skipped);
      if (result) arrived.push({ file, pass, found, size: [result.width, result.height] });
      else if (skipped?.code !== "io") arrived.push({ file, pass });
      finished = done;
    }
    function show() {
      if (began === generation.value) note(arrived.splice(0).filter(({ file }) => isWanted(file)));
      if (finished > 0) advance?.(finished, files.length);
    }
    const timer = setInterval(show, BATCH_MS);
    signal.addEventListener("abort", show);
    await locate({ ...request, images, minScore: 0, onProgress }).finally(() => {
      clearInterval(timer);
      show();
    });
  });
}

/** Searches the photos that the present decisions have not been tried on, the open one and those after it first. */
export const search = () =>
  perform("Searching", (signal, advance) => {
    function nextFirst(waiting: string[]) {
      const isWaiting = new Set(waiting);
      return [...new Set([openedFile.value ?? "", ...following(), ...waiting])].filter((file) =>
        isWaiting.has(file),
      );
    }
    return run(nextFirst, () => true, signal, advance);
  });

let ahead: AbortController | undefined;
let isDueAgain = false;
// Whatever the user asks for goes first.
for (const change of [activity, generation]) change.subscribe(() => ahead?.abort());

/** Learns from all that is decided, and searches the next few photos. The open one never changes under the pointer. */
export async function searchAhead(): Promise<void> {
  isDueAgain = !!ahead;
  const { method, search: last, detector } = settings.value;
  if (
    ahead ||
    activity.value ||
    last?.method !== method ||
    method === "paper" ||
    detector ||
    !hasExample.value
  )
    return;
  const next = () => following().slice(0, PHOTOS_AHEAD);
  if (!next().some((file) => unsearched.value.includes(file))) return;
  ahead = new AbortController();
  const choose = (waiting: string[]) => next().filter((file) => waiting.includes(file));
  await run(choose, (file) => file !== openedFile.value, ahead.signal).catch((error) =>
    report(error, "Learning failed"),
  );
  ahead = undefined;
  if (isDueAgain) await searchAhead();
}
