// The one long task that may be running: a search, an import or an export.

import { signal } from "@preact/signals";
import { notify, report } from "../../ui/notices.tsx";
import { generation } from "./work.ts";

export interface Activity {
  title: string;
  done: number;
  total: number;
  secondsLeft?: number;
  cancel(): void;
}

export type Advance = (done: number, total: number) => void;

export const activity = signal<Activity>();

generation.subscribe(() => activity.value?.cancel());

/** Runs `task` in place of any other, with progress and a way to cancel. Failures are shown. */
export async function perform(
  title: string,
  task: (signal: AbortSignal, advance: Advance) => Promise<void>,
): Promise<void> {
  if (activity.value) notify(`${activity.value.title} was stopped.`);
  activity.value?.cancel();
  const running = new AbortController();
  function cancel() {
    if (!running.signal.aborted) activity.value = undefined;
    running.abort();
  }
  // The rate is taken from the first report on, since getting ready takes a time of its own.
  let first: { done: number; time: number } | undefined;
  function advance(done: number, total: number) {
    first ??= { done, time: performance.now() };
    const rate = (1000 * (done - first.done)) / (performance.now() - first.time);
    const secondsLeft = rate > 0 ? (total - done) / rate : undefined;
    if (!running.signal.aborted) activity.value = { title, done, total, secondsLeft, cancel };
  }
  activity.value = { title, done: 0, total: 0, cancel };
  await task(running.signal, advance).catch((error) => report(error, `${title} failed`));
  cancel();
}
