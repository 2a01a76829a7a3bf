import { signal } from "@preact/signals";
import { IconButton } from "./Icon.tsx";

interface Notice {
  text: string;
  /** Problems stay until they are dismissed. */
  problem: boolean;
}

const SHOWN_MS = 6000;
const MOST_SHOWN = 4;
const notices = signal<Notice[]>([]);

function dismiss(notice: Notice) {
  notices.value = notices.value.filter((other) => other !== notice);
}

function show(notice: Notice) {
  notices.value = [...notices.peek().filter(({ text }) => text !== notice.text), notice].slice(-MOST_SHOWN);
  if (!notice.problem) setTimeout(() => dismiss(notice), SHOWN_MS);
}

export const notify = (text: string) => show({ text, problem: false });

/** Shows a failure, after the name of the file or action that it concerns. A cancelled call is not one. */
export function report(error: unknown, subject?: string): undefined {
  if (error instanceof Error && error.name === "AbortError") return;
  const cause = error instanceof Error ? error.message : String(error);
  // A cause is shown as it is, since it may start with a file's name.
  const heading = subject ?? (typeof error === "string" ? undefined : "That did not work");
  show({ text: heading ? `${heading}: ${cause}` : cause, problem: true });
}

addEventListener("unhandledrejection", (event) => report(event.reason));

export function Notices() {
  return (
    <aside class="notices" aria-label="Notices" aria-live="polite">
      {notices.value.map((notice) => (
        <div
          key={notice.text}
          class={notice.problem ? "notice problem" : "notice"}
          role={notice.problem ? "alert" : undefined}
        >
          <span>{notice.text}</span>
          <IconButton icon="close" label="Dismiss" onClick={() => dismiss(notice)} />
        </div>
      ))}
    </aside>
  );
}
