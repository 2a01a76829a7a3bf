import { useEffect, useState } from "preact/hooks";
import { report } from "./notices.tsx";

/** The result of `task` for these inputs, or undefined while it runs. A stale task is cancelled. */
export function useTask<Result>(
  task: (signal: AbortSignal) => Promise<Result> | undefined,
  inputs: unknown[],
): Result | undefined {
  const [done, setDone] = useState<{ result: Result; inputs: unknown[] }>();
  useEffect(() => {
    const running = new AbortController();
    task(running.signal)?.then((result) => running.signal.aborted || setDone({ result, inputs }), report);
    return () => running.abort();
  }, inputs);
  return done?.inputs.every((input, index) => Object.is(input, inputs[index])) ? done.result : undefined;
}
