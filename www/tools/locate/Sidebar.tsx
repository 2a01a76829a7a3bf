import { useState } from "preact/hooks";
import { Icon, IconButton } from "../../ui/Icon.tsx";
import { MethodChoice } from "../../ui/model.tsx";
import { PickButton } from "../../ui/PickButton.tsx";
import { duration } from "../../ui/words.ts";
import { type Activity, activity } from "./activity.ts";
import { uncopied } from "./Banners.tsx";
import { ExportDialog } from "./ExportDialog.tsx";
import { mayCloseSample } from "./edits.ts";
import { receive } from "./intake.ts";
import { Labels } from "./Labels.tsx";
import { Outlines } from "./Outlines.tsx";
import { saveProject } from "./project.ts";
import { SearchButton } from "./SearchButton.tsx";
import { store } from "./storage.ts";
import { Threshold } from "./Threshold.tsx";
import { configure, settings } from "./work.ts";

export function Sidebar() {
  const { method, detector } = settings.value;
  return (
    <aside class="sidebar" aria-label="Search and export">
      <Labels />
      <section class="stack">
        <h2 class="eyebrow">Search</h2>
        {detector ? (
          <div class="row spread">
            <span class="title">With {detector.name}</span>
            <IconButton
              icon="close"
              label="Learn from my own boxes instead"
              onClick={() => configure({ detector: undefined })}
            />
          </div>
        ) : (
          <MethodChoice value={method} onChange={(method) => configure({ method })} />
        )}
        {activity.value ? <Progress {...activity.value} /> : <SearchButton />}
      </section>
      {settings.value.search && <Threshold />}
      <Outlines />
      <Keep />
    </aside>
  );
}

function Progress({ title, done, total, secondsLeft, cancel }: Activity) {
  return (
    <div class="activity">
      <label>
        <span class="muted">
          {total > 0 ? `${done} of ${total}` : `${title}…`}
          {secondsLeft !== undefined && `, ${duration(secondsLeft)} left`}
        </span>
        <progress aria-label={title} {...(total > 0 && { value: done, max: total })} />
      </label>
      <button type="button" onClick={cancel}>
        Cancel
      </button>
    </div>
  );
}

function eraseIfSure() {
  const question =
    "Erase these boxes, and the copies of the photos, from this browser? Your own files are not touched.";
  if (settings.value.sample ? mayCloseSample() : confirm(question)) store.erase();
}

function Keep() {
  const [exporting, setExporting] = useState(false);
  const saved = {
    saved: uncopied.value > 0 ? "Only boxes saved" : "Saved in this browser",
    saving: "Saving…",
    loading: "",
    failed: "Not saved",
    conflict: "Not saved",
  };
  return (
    <section class="keep">
      <button
        type="button"
        class={settings.value.search ? "primary" : undefined}
        onClick={() => setExporting(true)}
      >
        <Icon name="download" /> Export
      </button>
      <button type="button" onClick={saveProject}>
        Save project
      </button>
      <PickButton folder onFiles={receive}>
        Add a folder
      </PickButton>
      <PickButton multiple onFiles={receive}>
        Add files
      </PickButton>
      <div class="row spread">
        <span class="muted">{saved[store.state.value]}</span>
        <button type="button" class="quiet" onClick={eraseIfSure}>
          {settings.value.sample ? "Close sample" : "Erase all"}
        </button>
      </div>
      {exporting && <ExportDialog onClose={() => setExporting(false)} />}
    </section>
  );
}
