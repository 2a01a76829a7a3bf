// Keeping asynchronous work in order, and in pieces that do not hold up the page.

/** Gives a function that runs tasks one at a time, in the order in which it was given them. */
export function queue() {
  let last: Promise<unknown> = Promise.resolve();
  return <Result>(task: () => Promise<Result>): Promise<Result> => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}

export const groupsOf = <Item>(items: Item[], size: number): Item[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));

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
