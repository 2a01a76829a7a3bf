// Typed calls into a pool of workers, first come first served.

import { aborted, demand } from "./error.ts";
import { cores } from "./host.ts";
import { type Call, Lane } from "./lane.ts";
import type * as tasks from "./tasks/index.ts";
import type { Cancellable } from "./types.ts";

type Tasks = typeof tasks;

/** A call that leaves state in a worker, such as a finder. Each worker runs it once, when first needed. */
export type Setup = Call;

export interface RunOptions extends Cancellable {
  setups?: Setup[];
  /** The worker to wait for. By default, the first that is free. */
  lane?: number;
}

interface Job extends RunOptions {
  call: Call;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** More workers than this cost more memory than they save time. */
const MOST_BY_DEFAULT = 8;
/** A cancelled call has this long to end by itself, which keeps its worker's caches. */
const GRACE_MS = 3000;

const lanes: Lane[] = [];
const queue = new Set<Job>();
let chosenSize: number | undefined;

export const poolSize = () => chosenSize ?? Math.min(cores(), MOST_BY_DEFAULT);

/** Sets how many workers run at once. The default is one for each core, up to 8. */
export function setWorkers(count: number): void {
  demand(Number.isInteger(count) && count >= 1, "the number of workers must be a whole number, at least 1");
  chosenSize = count;
  for (const lane of lanes.slice(count)) if (!lane.busy) lane.end("the pool shrank");
  dispatch();
}

export const setup = <Task extends keyof Tasks>(task: Task, ...args: Parameters<Tasks[Task]>): Setup => ({
  task,
  args,
});

/** Runs a function of `tasks/` in a worker. */
export function run<Task extends keyof Tasks>(
  task: Task,
  args: Parameters<Tasks[Task]>,
  options: RunOptions = {},
): Promise<Awaited<ReturnType<Tasks[Task]>>> {
  const { signal } = options;
  let cancel = () => {};
  return new Promise<Awaited<ReturnType<Tasks[Task]>>>((resolve, reject) => {
    demand(!signal || signal instanceof AbortSignal, "signal must be an AbortSignal");
    if (signal?.aborted) throw aborted();
    const job: Job = { ...options, call: { task, args }, resolve, reject };
    cancel = () => {
      queue.delete(job);
      reject(aborted());
    };
    signal?.addEventListener("abort", cancel);
    queue.add(job);
    dispatch();
  }).finally(() => signal?.removeEventListener?.("abort", cancel));
}

function dispatch(): void {
  const size = poolSize();
  for (let index = 0; index < size; index++) {
    const lane = lanes[index] ?? new Lane();
    lanes[index] = lane;
    for (const job of queue) {
      if (lane.busy) break;
      if ((job.lane ?? index) % size === index) start(job, lane);
    }
  }
}

function start(job: Job, lane: Lane): void {
  queue.delete(job);
  lane.busy = true;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const endSoon = () => {
    timer = setTimeout(() => lane.end("its call was cancelled"), GRACE_MS);
  };
  job.signal?.addEventListener("abort", endSoon);
  lane
    .run(job.call, job.setups ?? [])
    .finally(() => {
      clearTimeout(timer);
      job.signal?.removeEventListener("abort", endSoon);
      lane.busy = false;
      dispatch();
    })
    .then(job.resolve, job.reject);
}
