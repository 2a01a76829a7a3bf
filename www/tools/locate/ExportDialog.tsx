import { signal } from "@preact/signals";
import { formatOf, type LabelFormat, labelFormats } from "likeness";
import { Dialog } from "../../ui/Dialog.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { useTask } from "../../ui/useTask.ts";
import { count } from "../../ui/words.ts";
import { exportCounts, exportWork } from "./export.ts";
import { exportMeasurements } from "./outlining.ts";
import { canSearch } from "./search.ts";
import { exportDetector } from "./training.ts";
import { generation, job, overview, settings } from "./work.ts";

/** Until one is chosen, the format is the one that the labels came in. */
const chosen = signal<LabelFormat | Report>();
const reviewedOnly = signal(false);
const withSplit = signal(false);
generation.subscribe(() => {
  chosen.value = undefined;
});

const VALIDATION_SHARE = 0.2;

/** Downloads that are not labels. Each is offered once the job has something for it. */
const REPORTS = {
  counts: { title: "Counts", isOffered: () => overview.value.labels.length > 0, save: exportCounts },
  measurements: {
    title: "Measurements",
    isOffered: () => overview.value.outlined > 0,
    save: exportMeasurements,
  },
  detector: {
    title: "Detector",
    isOffered: () => canSearch.value && settings.value.method !== "paper",
    save: exportDetector,
  },
};

type Report = keyof typeof REPORTS;

export function ExportDialog({ onClose }: { onClose(): void }) {
  const [formats, imported] =
    useTask(() => Promise.all([labelFormats(), formatOf(job()?.dataset([]).kept)]), []) ?? [];
  const reports = Object.entries(REPORTS).filter(([, { isOffered }]) => isOffered());
  const report = reports.find(([name]) => name === chosen.value)?.[1];
  const formatCalled = (name?: string | null) => formats?.find(({ format }) => format === name);
  const option = report ? undefined : (formatCalled(chosen.value) ?? formatCalled(imported ?? "coco"));
  function start() {
    const split = option?.takesSplit && withSplit.value ? VALIDATION_SHARE : undefined;
    if (option) exportWork({ ...option, split, reviewedOnly: reviewedOnly.value });
    else report?.save(reviewedOnly.value);
    onClose();
  }
  return (
    <Dialog title="Export" onClose={onClose}>
      <fieldset class="formats" aria-label="Format">
        {formats?.map(({ format, title }) => (
          <Option key={format} name={format} title={title} isChosen={format === option?.format} />
        ))}
      </fieldset>
      <fieldset class="formats" aria-label="Report">
        {reports.map(([name, it]) => (
          <Option key={name} name={name as Report} title={it.title} isChosen={it === report} />
        ))}
      </fieldset>
      {option && option.format === imported && (
        <p class="muted">Your labels came in this format. What you have not edited is written as it came.</p>
      )}
      <Tick value={reviewedOnly} title="Only the photos that I have reviewed" />
      {option?.takesSplit && (
        <Tick value={withSplit} title="With the images, split 80:20, ready to train on" />
      )}
      <Summary />
      <button type="button" class="primary" disabled={!option && !report} onClick={start}>
        <Icon name="download" /> Download
      </button>
    </Dialog>
  );
}

function Option({ name, title, isChosen }: { name: LabelFormat | Report; title: string; isChosen: boolean }) {
  function choose() {
    chosen.value = name;
  }
  return (
    <label>
      <input type="radio" name="format" checked={isChosen} onChange={choose} />
      {title}
    </label>
  );
}

function Tick({ value, title }: { value: { value: boolean }; title: string }) {
  return (
    <label class="row">
      <input
        type="checkbox"
        checked={value.value}
        onChange={() => {
          value.value = !value.value;
        }}
      />
      {title}
    </label>
  );
}

function Summary() {
  const {
    files = [],
    boxes = 0,
    unreviewed = 0,
    unsearched = 0,
  } = job()?.planExport(reviewedOnly.value) ?? {};
  const skipped = overview.value.skipped.length;
  return (
    <p class="muted">
      {count(boxes, "box", "boxes")} in {count(files.length, "photo")}
      {unreviewed > 0 && `, counting ${unreviewed} above the threshold that you have not reviewed`}.
      {unsearched > 0 && (
        <strong> {count(unsearched, "photo")} not yet searched will be listed as empty.</strong>
      )}
      {skipped > 0 && ` Left out: ${count(skipped, "unreadable file")}.`}
    </p>
  );
}
