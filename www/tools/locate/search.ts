import { computed } from "@preact/signals";
import {
  type Example,
  type Job,
  LikenessError,
  locate,
  type Method,
  type Progress,
  type SearchedImage,
} from "likeness";
import { ensureModel } from "../../ui/model.tsx";
import { notify } from "../../ui/notices.tsx";
import { type Advance, perform } from "./activity.ts";
import {
  configure,
  generation,
  hasExample,
  isReachable,
  job,
  labels,
  nameOf,
  note,
  overview,
  setAside,
  settings,
  sourceOf,
  update,
} from "./work.ts";

/** Results reach the page in batches, so that drawing and saving do not slow the search. */
const BATCH_MS = 250;

/** All that a search's results depend on. */
const question = computed(() =>
  JSON.stringify([
    settings.value.method,
    overview.value.examples.map((example) => [example.file, example.box, example.class, example.negative]),
  ]),
);

export const questionIsNew = computed(() => question.value !== settings.value.search?.question);

/** The number of the search that would run now. */
const nextPass = computed(() => (settings.value.search?.pass ?? 0) + +questionIsNew.value);

/** The photos that a search would cover now, those never searched first. */
export const unsearched = computed(() => job()?.unsearched(nextPass.value).filter(isReachable) ?? []);

export function examples(): Example[] {
  return overview.value.examples.map(({ file, box, class: label, negative }) => {
    const image = sourceOf(file);
    if (!image) throw new Error(`the example in ${file} is out of reach. Drop its folder again.`);
    return { image, box, label: nameOf(label), negative };
  });
}

/** Sets aside the boxes that are too plain or small to learn from, and gives the method's threshold. */
async function vetExamples(method: Method, signal: AbortSignal): Promise<number> {
  for (;;) {
    const [chosen, tried] = [overview.value.examples, examples()];
    try {
      return (await locate({ examples: tried, images: [], method, signal })).defaultMinScore;
    } catch (error) {
      if (!(error instanceof LikenessError) || error.example === undefined || error.code === "crashed")
        throw error;
      const { file, box } = chosen[error.example] as Job.ChosenExample;
      if (error.code === "io") setAside(file, tried[error.example]?.image as File, error);
      else {
        update((review) => review.refuseExample(file, box));
        if (!hasExample.value) throw error;
        notify(`A box in ${file} cannot serve as an example, and was left out.`);
      }
    }
  }
}

async function run(signal: AbortSignal, advance: Advance): Promise<void> {
  const { method, search: last } = settings.value;
  await ensureModel(method, signal);
  const threshold = await vetExamples(method, signal);
  const pass = nextPass.value;
  configure({
    search: { pass, method, question: question.value },
    ...(method !== last?.method && { threshold }),
  });

  const [files, began] = [unsearched.value, generation.value];
  const images = files.map((file) => sourceOf(file) as File);
  // Labels can be renamed while the search runs.
  const ids = new Map(labels.value.map(({ id, name }) => [name, id]));
  const arrived: Job.Finding[] = [];
  let finished = 0;
  function onProgress({ index, done, result, skipped }: Progress<SearchedImage>) {
    const file = files[index] as string;
    const found = result?.detections.map(({ box, score, label }) => ({
      box,
      score,
      class: ids.get(label) as number,
    }));
    if (skipped) setAside(file, images[index] as File, skipped);
    if (result) arrived.push({ file, pass, found, size: [result.width, result.height] });
    else if (skipped?.code !== "io") arrived.push({ file, pass });
    finished = done;
  }
  function show() {
    if (began === generation.value) note(arrived.splice(0));
    if (finished > 0) advance(finished, files.length);
  }
  const timer = setInterval(show, BATCH_MS);
  signal.addEventListener("abort", show);
  await locate({ examples: examples(), images, method, minScore: 0, signal, onProgress }).finally(() => {
    clearInterval(timer);
    show();
  });
}

/** Searches the photos that the present examples have not covered. */
export const search = () => perform("Searching", run);
