// A task whose progress bar gives way to its failure.

import { useState } from "preact/hooks";
import { useTask } from "./useTask.ts";

export interface Attempt<Result> {
  result?: Result;
  failure?: string;
  retry(): void;
}

/** As `useTask`, but a failure is kept for `Waiting` to show, and goes when the inputs change. */
export function useAttempt<Result>(
  task: (signal: AbortSignal) => Promise<Result> | undefined,
  inputs: unknown[],
): Attempt<Result> {
  const [tries, setTries] = useState(0);
  const outcome = useTask<Omit<Attempt<Result>, "retry">>(
    (signal) =>
      task(signal)?.then(
        (result) => ({ result }),
        (error: Error) => ({ failure: error.message }),
      ),
    [...inputs, tries],
  );
  return { ...outcome, retry: () => setTries(tries + 1) };
}

interface Props {
  on: Attempt<unknown>;
  label: string;
  done?: number;
  total?: number;
}

export function Waiting({ on: { result, failure, retry }, label, done, total }: Props) {
  if (result !== undefined) return null;
  if (failure === undefined) return <progress value={done} max={total} aria-label={label} />;
  return (
    <div class="row spread" role="alert">
      <span>That did not work: {failure}</span>
      <button type="button" onClick={retry}>
        Try again
      </button>
    </div>
  );
}
