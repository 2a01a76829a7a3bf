// Training and validation, with progress and cancelling.

import { computed, signal } from "@preact/signals";
import { evaluate, inspectModel, type LikenessError, type Progress, train } from "likeness";
import { ensureModel } from "../../ui/model.tsx";
import { seldom } from "../../ui/pace.ts";
import {
  change,
  type Entry,
  entries,
  files,
  lessonOf,
  type Trained,
  trained,
  type Work,
  work,
} from "./state.ts";

interface Activity {
  title: string;
  /** Absent while the end cannot be foreseen. */
  share?: number;
  cancel(): void;
}

export const activity = signal<Activity>();
/** Why each unreadable file cannot be read, by its entry's id. */
export const problems = signal<ReadonlyMap<string, string>>(new Map());

const failed = signal<{ message: string; of: Work }>();
/** Why training failed, until the work changes or it is tried again. */
export const failure = computed(() => (failed.value?.of === work.value ? failed.value.message : undefined));

export function noteProblem(id: string | undefined, message: string | undefined): void {
  if (!id || problems.peek().get(id) === message) return;
  const next = new Map(problems.peek());
  if (message === undefined) next.delete(id);
  else next.set(id, message);
  problems.value = next;
}

interface Run {
  signal: AbortSignal;
  show(title: string): void;
  /** Reports on the measuring of these entries, and then shows `next`. */
  measuring(lesson: Entry[], next: string): (progress: Progress<never>) => void;
}

async function run(task: (run: Run) => Promise<void>): Promise<void> {
  activity.value?.cancel();
  failed.value = undefined;
  const running = new AbortController();
  function cancel() {
    if (!running.signal.aborted) activity.value = undefined;
    running.abort();
  }
  function show(title: string, share?: number) {
    if (!running.signal.aborted) activity.value = { title, share, cancel };
  }
  const advance = seldom(show);
  function measuring(lesson: Entry[], next: string) {
    return ({ done, total, index, skipped }: Progress<never>) => {
      noteProblem(lesson[index]?.id, skipped?.message);
      if (done < total) advance(`Measuring image ${done + 1} of ${total}`, done / total);
      else show(next);
    };
  }
  try {
    show("Starting");
    await task({ signal: running.signal, show, measuring });
  } catch (error) {
    if (!running.signal.aborted) failed.value = { message: (error as Error).message, of: work.value };
  } finally {
    cancel();
  }
}

/** Images are held out only from a class that has others, since a whole data set may lie in a folder named `test`. */
function split(labelled: Entry[]) {
  const taught = new Set(labelled.flatMap(({ label, heldOut }) => (heldOut ? [] : label)));
  const isHeldOut = ({ label, heldOut }: Entry) => heldOut && taught.has(label);
  return {
    training: lessonOf(labelled.filter((entry) => !isHeldOut(entry))),
    test: lessonOf(labelled.filter(isHeldOut)),
  };
}

/** The earlier model stays until the new one is whole. */
export const trainModel = () =>
  run(async (running) => {
    const { base, settings } = work.value;
    const labelled = entries.value.filter(({ label }) => label !== undefined);
    const { training, test } = base ? { training: lessonOf(labelled), test: lessonOf([]) } : split(labelled);
    const { signal } = running;
    await ensureModel(settings.method, signal);
    const how = base
      ? {
          from: base.model,
          rename: Object.fromEntries(base.names?.map((name, at) => [base.info.labels[at], name]) ?? []),
        }
      : settings;
    const onProgress = running.measuring(training.lesson, "Learning");
    const { model, conflicts } = await train({ ...how, classes: training.classes, signal, onProgress });
    const result: Trained = {
      model,
      info: await inspectModel(model),
      lesson: [...training.lesson, ...test.lesson],
      conflicts: conflicts.map((copies) => copies.map((copy) => (training.lesson[copy] as Entry).id)),
      untested: base && "it builds on a model from a file, whose images are not here",
    };
    signal.throwIfAborted();
    change({ trained: result });
    if (!base) await validate(result, running);
  });

/** Takes up a validation that was cancelled, or cut off by a reload. */
export const testModel = () =>
  run(async (running) => {
    const model = trained.value as Trained;
    await ensureModel(model.info.method, running.signal);
    await validate(model, running);
  });

async function validate({ model, info, lesson: learned }: Trained, { signal, show, measuring }: Run) {
  const title = "Testing on held-out images";
  const { training, test } = split(learned.filter(({ id }) => files.has(id)));
  const [lesson, { labels: _, ...options }] = [[...training.lesson, ...test.lesson], info];
  show(title);
  const heldOut = test.lesson.length > 0 ? test.classes : undefined;
  const onProgress = measuring(lesson, title);
  const outcome = await evaluate({ ...options, classes: training.classes, heldOut, signal, onProgress }).then(
    (evaluation) => ({ evaluation, lesson }),
    (error: LikenessError) =>
      error.code === "invalid_input" ? { untested: error.message } : Promise.reject(error),
  );
  if (trained.value?.model === model) change({ trained: { ...trained.value, ...outcome } });
}
