import { signal } from "@preact/signals";
import { formatOf, type LabelFormat, labelFormats } from "likeness";
import { Dialog } from "../../ui/Dialog.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { useTask } from "../../ui/useTask.ts";
import { count } from "../../ui/words.ts";
import { exportWork } from "./export.ts";
import { generation, job, overview } from "./work.ts";

/** Until one is chosen, the format is the one that the labels came in. */
const chosen = signal<LabelFormat>();
const reviewedOnly = signal(false);
const withSplit = signal(false);
generation.subscribe(() => {
  chosen.value = undefined;
});

const VALIDATION_SHARE = 0.2;

export function ExportDialog({ onClose }: { onClose(): void }) {
  const [formats, imported] =
    useTask(() => Promise.all([labelFormats(), formatOf(job()?.dataset([]).kept)]), []) ?? [];
  const option = formats?.find(({ format }) => format === (chosen.value ?? imported ?? "coco"));
  function start() {
    if (!option) return;
    const split = option.takesSplit && withSplit.value ? VALIDATION_SHARE : undefined;
    exportWork({ ...option, split, reviewedOnly: reviewedOnly.value });
    onClose();
  }
  return (
    <Dialog title="Export" onClose={onClose}>
      <fieldset class="formats" aria-label="Format">
        {formats?.map(({ format, title, oneFile }) => (
          <label key={format}>
            <input
              type="radio"
              name="format"
              aria-label={title}
              checked={format === option?.format}
              onChange={() => {
                chosen.value = format;
              }}
            />
            <strong>{title}</strong>{" "}
            <span class="muted">
              {format === imported ? "As imported" : oneFile ? "One file" : "A ZIP archive"}
            </span>
          </label>
        ))}
      </fieldset>
      <Tick value={reviewedOnly} title="Only the photos that I have reviewed" />
      {option?.takesSplit && (
        <Tick value={withSplit} title="With the images, split 80:20, ready to train on" />
      )}
      <Summary />
      <button type="button" class="primary" disabled={!option} onClick={start}>
        <Icon name="download" /> Download
      </button>
    </Dialog>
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
