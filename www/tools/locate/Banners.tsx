import { computed } from "@preact/signals";
import type { FileId } from "likeness";
import { hasCopy } from "../../ui/database.ts";
import { PickButton } from "../../ui/PickButton.tsx";
import { count } from "../../ui/words.ts";
import { receive } from "./intake.ts";
import { saveProject } from "./project.ts";
import { store } from "./storage.ts";
import { leftOut } from "./view.ts";
import { isReachable, items, overview, photos } from "./work.ts";

const MOST_LISTED = 200;

let lastUncopied = 0;

/** The photos that a reload would put out of reach. It holds still while a save is under way. */
export const uncopied = computed(() => {
  const isAtRisk = ([path, file]: [string, File]) => isReachable(path) && !hasCopy(file);
  if (store.state.value === "saved") lastUncopied = [...photos.value].filter(isAtRisk).length;
  return lastUncopied;
});

/** What stands between the user and their work, for as long as it does. */
export function Banners() {
  const lost = [...items.value.keys()].filter((file) => !isReachable(file)).length;
  const skipped = overview.value.skipped.map(([file, message]) => ({ file, message }));
  const conflict = store.state.value === "conflict";
  return (
    <>
      {(conflict || store.state.value === "failed") && (
        <div class="banner problem row" role="alert">
          <p>
            <strong>Not saved.</strong>{" "}
            {conflict
              ? "Another tab has changed the stored work."
              : "The browser's storage is full, blocked or was cleared."}
          </p>
          <button type="button" onClick={saveProject}>
            Save a project file
          </button>
          <button type="button" onClick={() => (conflict ? store.reload() : store.save())}>
            {conflict ? "Load the other tab's work" : "Try again"}
          </button>
        </div>
      )}
      {uncopied.value > 0 && store.state.value !== "failed" && (
        <div class="banner row" role="status">
          <p>
            Your boxes are saved, but <strong>not {count(uncopied.value, "photo")}</strong>: the browser has
            no room for them, or could not copy them. After a reload, drop their folder again.
          </p>
          <button type="button" onClick={() => store.save()}>
            Try again
          </button>
        </div>
      )}
      {lost > 0 && (
        <div class="banner row">
          <p>The browser cannot reach {count(lost, "photo")}. Your boxes are safe: drop the folder again.</p>
          <PickButton folder onFiles={receive}>
            Choose the folder
          </PickButton>
        </div>
      )}
      <Causes title={`${count(skipped.length, "file")} skipped`} causes={skipped} />
      <Causes title={`${count(leftOut.value.length, "label")} not imported`} causes={leftOut.value} />
    </>
  );
}

function Causes({ title, causes }: { title: string; causes: { file: FileId; message: string }[] }) {
  if (causes.length === 0) return null;
  return (
    <details class="banner" open={causes.length <= 3}>
      <summary>{title}</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the list scrolls */}
      <ul tabIndex={0}>
        {causes.slice(0, MOST_LISTED).map(({ file, message }, index) => (
          <li key={index}>
            <strong>{file}</strong>: {message}
          </li>
        ))}
        {causes.length > MOST_LISTED && <li>and {causes.length - MOST_LISTED} more</li>}
      </ul>
    </details>
  );
}
