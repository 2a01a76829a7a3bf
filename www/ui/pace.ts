// Keeping asynchronous work in order, and in pieces that do not hold up the page.

/** Gives a function that runs tasks one at a time, in the order in which it was given them. */
export function queue() {
  let last: Promise<unknown> = Promise.resolve();
  return <Result>(task: () => Promise<Result>): Promise<Result> => {
    const result = last.then(task);
    last = result.catch(() => {});
    // A promise of its own, so that a failure which the caller does not handle is still reported.
    return result.then((value) => value);
  };
}

export const groupsOf = <Item>(items: Item[], size: number): Item[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));

/** Well under the 100 ms after which a page feels stuck. */
const STRETCH_MS = 30;

/** Runs `step` on each item, and lets the page go now and then. */
export async function inStretches<Item>(items: Iterable<Item>, step: (item: Item) => void): Promise<void> {
  let began = performance.now();
  for (const item of items) {
    step(item);
    if (performance.now() - began < STRETCH_MS) continue;
    // Unlike a timer, a message is not slowed in a hidden tab.
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    port1.close();
    began = performance.now();
  }
}

const PROGRESS_MS = 100;

/** Passes on only a few calls a second. Cached results report their progress by the thousand, without a pause. */
export function seldom<Args extends unknown[]>(show: (...args: Args) => void): (...args: Args) => void {
  let last = Number.NEGATIVE_INFINITY;
  return (...args) => {
    if (performance.now() - last < PROGRESS_MS) return;
    last = performance.now();
    show(...args);
  };
}
