import { computed } from "@preact/signals";
import {
  type Example,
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
  type Changes,
  configure,
  generation,
  hasExample,
  itemList,
  labels,
  lessons,
  patch,
  photos,
  setAside,
  settings,
  unusable,
} from "./work.ts";

/** Results reach the page in batches, so that drawing and saving do not slow the search. */
const BATCH_MS = 250;

/** All that a search's results depend on. */
const question = computed(() =>
  JSON.stringify([
    settings.value.method,
    lessons.value.map(({ file, decision }) => [file, decision.box, decision.class, decision.rejected]),
  ]),
);

export const questionIsNew = computed(() => question.value !== settings.value.search?.question);

/** The photos that a search would cover now, those never searched first. */
export const unsearched = computed(() =>
  itemList.value
    .filter((item) => photos.value.has(item.file) && !item.done)
    .filter((item) => questionIsNew.value || item.pass !== settings.value.search?.pass)
    .sort((a, b) => +!!a.found - +!!b.found),
);

export function examples(): Example[] {
  return lessons.value.map(({ file, decision }) => {
    const image = photos.value.get(file);
    if (!image) throw new Error(`the example in ${file} is out of reach. Drop its folder again.`);
    return { image, box: decision.box, label: labels.value[decision.class], negative: decision.rejected };
  });
}

/** Sets aside the boxes that are too plain or small to learn from, and gives the method's threshold. */
async function vetExamples(method: Method, signal: AbortSignal): Promise<number> {
  for (;;) {
    const tried = lessons.value;
    try {
      return (await locate({ examples: examples(), images: [], method, signal })).defaultMinScore;
    } catch (error) {
      const lesson = error instanceof LikenessError && error.example !== undefined && tried[error.example];
      if (!lesson || error.code === "crashed") throw error;
      if (error.code === "io") setAside(lesson.file, error);
      else unusable.value = [...unusable.value, lesson.decision];
      if (!hasExample.value || error.code === "io") throw error;
      notify(`A box in ${lesson.file} cannot serve as an example, and was left out.`);
    }
  }
}

async function run(signal: AbortSignal, advance: Advance): Promise<void> {
  const { method, search: last } = settings.value;
  await ensureModel(method);
  const threshold = await vetExamples(method, signal);
  const pass = (last?.pass ?? 0) + +questionIsNew.value;
  configure({
    search: { pass, method, question: question.value },
    ...(method !== last?.method && { threshold }),
  });

  const [files, names, job] = [unsearched.value.map(({ file }) => file), labels.value, generation.value];
  const arrived: Changes = [];
  let finished = 0;
  function onProgress({ index, done, result, skipped }: Progress<SearchedImage>) {
    const file = files[index] as string;
    const found = result?.detections.map(({ box, score, label }) => ({
      box,
      score,
      class: names.indexOf(label),
    }));
    if (skipped) setAside(file, skipped);
    if (result)
      arrived.push([file, { pass, found, size: [result.width, result.height], problem: undefined }]);
    else if (skipped?.code !== "io") arrived.push([file, { pass }]);
    finished = done;
  }
  function show() {
    if (job === generation.value) patch(arrived.splice(0));
    if (finished > 0) advance(finished, files.length);
  }
  const timer = setInterval(show, BATCH_MS);
  const images = files.map((file) => photos.value.get(file) as File);
  await locate({ examples: examples(), images, method, minScore: 0, signal, onProgress }).finally(() => {
    clearInterval(timer);
    show();
  });
}

/** Searches the photos that the present examples have not covered. */
export const search = () => perform("Searching", run);
