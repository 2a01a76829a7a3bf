import type { FileId } from "likeness";
import { PickButton } from "../../ui/PickButton.tsx";
import { count } from "../../ui/words.ts";
import { receive } from "./intake.ts";
import { saveProject } from "./project.ts";
import { store } from "./storage.ts";
import { leftOut } from "./view.ts";
import { itemList, photos } from "./work.ts";

const MOST_LISTED = 200;

/** What stands between the user and their work, for as long as it does. */
export function Banners() {
  const lost = itemList.value.filter(({ file }) => !photos.value.has(file)).length;
  const skipped = itemList.value.flatMap(({ file, problem }) =>
    problem ? [{ file, message: problem }] : [],
  );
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
