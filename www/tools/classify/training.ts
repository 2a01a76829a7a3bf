// Training and validation, with progress and cancelling.

import { signal } from "@preact/signals";
import { evaluate, inspectModel, type LikenessError, type Progress, train } from "likeness";
import { ensureModel } from "../../ui/model.tsx";
import { report } from "../../ui/notices.tsx";
import { seldom } from "../../ui/pace.ts";
import { change, classes, lessonOf, trained, work } from "./state.ts";

interface Activity {
  title: string;
  /** Absent while the end cannot be foreseen. */
  share?: number;
  cancel(): void;
}

export const activity = signal<Activity>();
/** Why each unreadable file cannot be read, by its entry's id. */
export const problems = signal<ReadonlyMap<string, string>>(new Map());

export function noteProblem(id: string | undefined, message: string): void {
  if (id && problems.peek().get(id) !== message) problems.value = new Map(problems.peek()).set(id, message);
}

/** The earlier model stays until the new one is whole. */
export async function trainModel(): Promise<void> {
  activity.value?.cancel();
  const running = new AbortController();
  function cancel() {
    if (!running.signal.aborted) activity.value = undefined;
    running.abort();
  }
  function show(title: string, share?: number) {
    if (!running.signal.aborted) activity.value = { title, share, cancel };
  }
  const { lesson, ...images } = lessonOf(classes.value);
  const request = { ...images, ...work.value.settings, signal: running.signal };
  const advance = seldom(show);
  function onProgress({ done, total, index, skipped }: Progress<never>) {
    if (skipped) noteProblem(lesson[index]?.id, skipped.message);
    if (done < total) advance(`Measuring image ${done + 1} of ${total}`, done / total);
    else show("Learning");
  }
  try {
    show("Starting");
    await ensureModel(request.method);
    const { model } = await train({ ...request, onProgress });
    const result = { model, info: await inspectModel(model), lesson };
    running.signal.throwIfAborted();
    change({ trained: result });
    show("Testing on held-out images");
    const test = await evaluate(request).then(
      (evaluation) => ({ evaluation }),
      (error: LikenessError) =>
        error.code === "invalid_input" ? { untested: error.message } : Promise.reject(error),
    );
    if (trained.value === result) change({ trained: { ...result, ...test } });
  } catch (error) {
    report(error);
  } finally {
    cancel();
  }
}
