import { signal } from "@preact/signals";
import type { LabelFormat } from "likeness";
import { Dialog } from "../../ui/Dialog.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { count } from "../../ui/words.ts";
import { chosenItems, exportWork, type Plan } from "./export.ts";
import { statusOf, suggestions } from "./marks.ts";
import { boxesOf } from "./view.ts";
import { itemList, threshold } from "./work.ts";

const FORMATS: Record<LabelFormat, [title: string, note: string]> = {
  coco: ["COCO", "One JSON file"],
  yolo: ["YOLO", "Text files and data.yaml"],
  voc: ["Pascal VOC", "XML files"],
  csv: ["CSV", "A row for each box"],
  "label-studio": ["Label Studio", "Tasks with predictions"],
  crops: ["Crops", "A PNG for each box"],
};

const plan = signal<Plan>({ format: "coco", reviewedOnly: false });

function change(part: Partial<Plan>) {
  plan.value = { ...plan.value, ...part };
}

export function ExportDialog({ onClose }: { onClose(): void }) {
  const { format, reviewedOnly, split } = plan.value;
  function start() {
    exportWork(plan.value);
    onClose();
  }
  return (
    <Dialog title="Export" onClose={onClose}>
      <fieldset class="formats" aria-label="Format">
        {(Object.keys(FORMATS) as LabelFormat[]).map((option) => (
          <label key={option}>
            <input
              type="radio"
              name="format"
              checked={option === format}
              onChange={() => change({ format: option, split: undefined })}
            />
            <strong>{FORMATS[option][0]}</strong> <span class="muted">{FORMATS[option][1]}</span>
          </label>
        ))}
      </fieldset>
      <label class="row">
        <input
          type="checkbox"
          checked={reviewedOnly}
          onChange={() => change({ reviewedOnly: !reviewedOnly })}
        />
        Only the photos that I have reviewed
      </label>
      {format === "yolo" && (
        <label class="row">
          <input
            type="checkbox"
            checked={!!split}
            onChange={() => change({ split: split ? undefined : 0.2 })}
          />
          With the images, split 80:20, ready to train on
        </label>
      )}
      <Summary />
      <button type="button" class="primary" onClick={start}>
        <Icon name="download" /> Download
      </button>
    </Dialog>
  );
}

function Summary() {
  const chosen = chosenItems(plan.value);
  const unreviewed = chosen.flatMap((item) => suggestions(item, threshold.value)).length;
  const unsearched = chosen.filter((item) => statusOf(item, threshold.value) === "waiting").length;
  const skipped = itemList.value.filter(({ problem }) => problem).length;
  return (
    <p class="muted">
      {count(chosen.flatMap(boxesOf).length, "box", "boxes")} in {count(chosen.length, "photo")}
      {unreviewed > 0 && `, counting ${unreviewed} above the threshold that you have not reviewed`}.
      {unsearched > 0 && (
        <strong> {count(unsearched, "photo")} not yet searched will be listed as empty.</strong>
      )}
      {skipped > 0 && ` Left out: ${count(skipped, "unreadable file")}.`}
    </p>
  );
}
