// New images: the model's answers, the user's corrections, and exports of both.

import { type Progress, predict, predictionsCsv, sortedPaths, type Verdict } from "likeness";
import { useState } from "preact/hooks";
import { zip } from "../../ui/archive.ts";
import { Choice } from "../../ui/Choice.tsx";
import { download } from "../../ui/files.ts";
import { Icon, IconButton } from "../../ui/Icon.tsx";
import { ensureModel } from "../../ui/model.tsx";
import { PickButton } from "../../ui/PickButton.tsx";
import { seldom } from "../../ui/pace.ts";
import { useAttempt, Waiting } from "../../ui/useAttempt.tsx";
import { count } from "../../ui/words.ts";
import { clearNew, relabel } from "./edits.ts";
import { receive } from "./intake.ts";
import { ClassMenu, percent, Thumbnail, Tiles, Unreadable } from "./parts.tsx";
import { change, type Entry, fileOf, isStale, type Known, newEntries, work } from "./state.ts";
import { activity, noteProblem, trainModel } from "./training.ts";

/** The model's answer, and the class that the user has given instead. */
type Row = Verdict & { entry: Entry; correction?: string };

const needsLook = ({ unsure, correction }: Row) => unsure && correction === undefined;

/** Each entry's answer, by id. A model of pairs holds every image against the first. */
async function judge(
  { model, info }: Known,
  images: Entry[],
  signal: AbortSignal,
  advance: (done: number) => void,
) {
  function onProgress({ done, index, skipped }: Progress<unknown>) {
    noteProblem(images[index]?.id, skipped?.message);
    advance(done);
  }
  await ensureModel(info.method, signal);
  const [request, files] = [{ model, signal, onProgress }, images.map(fileOf)];
  const first = info.kind === "pairs" ? 1 : 0;
  const { predictions } = await (first
    ? predict({ ...request, pairs: files.slice(1).map((file): [File, File] => [files[0] as File, file]) })
    : predict({ ...request, images: files }));
  return new Map(predictions.map((answer) => [images[answer.index + first]?.id, answer as Verdict]));
}

export function Answers({ model, info, names }: Known) {
  const [images, ofPairs] = [newEntries.value, info.kind === "pairs"];
  const [done, setDone] = useState(0);
  const judging = useAttempt(
    (signal) => (images.length > 0 ? judge({ model, info }, images, signal, seldom(setDone)) : undefined),
    [model, images.map(({ id }) => id).join()],
  );
  const rows = images.flatMap((entry): Row[] => {
    const answer = judging.result?.get(entry.id);
    if (!answer) return [];
    const label = (!ofPairs && names?.[info.labels.indexOf(answer.label)]) || answer.label;
    const { score, unfamiliar } = answer;
    const unsure = unfamiliar || score < work.value.unsureBelow;
    return [{ entry, label, score, unsure, unfamiliar, correction: ofPairs ? undefined : entry.label }];
  });
  return (
    <section class="card stack" data-place="new">
      <div class="row spread">
        <h2>New images</h2>
        <div class="row">
          <PickButton multiple primary={images.length === 0} onFiles={(files) => receive(files, "new")}>
            Add images
          </PickButton>
          {rows.length > 0 && <Exports rows={rows} first={ofPairs ? images[0] : undefined} />}
          {images.length > 0 && <IconButton icon="close" label="Clear the new images" onClick={clearNew} />}
        </div>
      </div>
      {images.length <= Number(ofPairs) && (
        <p class="muted">
          {ofPairs
            ? "Drop two or more images here. Each is held against the first."
            : "Drop images or a folder here to sort them."}
        </p>
      )}
      {images.length > 0 && <Waiting on={judging} label="Images judged" done={done} total={images.length} />}
      {rows.length > 0 && <Review rows={rows} first={ofPairs ? images[0] : undefined} />}
      <Unreadable among={images} />
    </section>
  );
}

function Exports({ rows, first }: { rows: Row[]; first?: Entry }) {
  const singles = rows.map(({ entry, ...verdict }) => ({ file: entry.path, ...verdict }));
  async function saveTable() {
    const answers = first
      ? singles.map(({ file, ...verdict }) => ({ a: first.path, b: file, ...verdict }))
      : singles;
    download("predictions.csv", await predictionsCsv(answers));
  }
  async function saveFolders() {
    const paths = await sortedPaths(
      singles.map((row) =>
        row.correction === undefined ? row : { ...row, label: row.correction, unsure: false },
      ),
    );
    download(
      "sorted.zip",
      await zip(rows.map(({ entry }, at) => ({ path: paths[at] as string, data: fileOf(entry) }))),
    );
  }
  return (
    <>
      <button type="button" onClick={saveTable}>
        <Icon name="download" /> CSV
      </button>
      <button type="button" onClick={saveFolders}>
        <Icon name="download" /> Sorted folders
      </button>
    </>
  );
}

function Review({ rows, first }: { rows: Row[]; first?: Entry }) {
  const [view, setView] = useState<"all" | "unsure">("all");
  const unsure = rows.filter(needsLook);
  const corrected = rows.filter(({ correction }) => correction !== undefined).length;
  const { unsureBelow } = work.value;
  return (
    <>
      <div class="row spread">
        <Choice<typeof view>
          label="Show"
          value={view}
          options={{ all: `All ${rows.length}`, unsure: `Unsure ${unsure.length}` }}
          onChange={setView}
        />
        <label class="row muted">
          Unsure below {percent(unsureBelow)}
          <input
            type="range"
            min="0"
            max="1"
            step="0.01"
            value={unsureBelow}
            onInput={({ currentTarget }) => change({ unsureBelow: currentTarget.valueAsNumber })}
          />
        </label>
        {corrected > 0 && isStale.value && (
          <button type="button" class="primary" disabled={!!activity.value} onClick={trainModel}>
            Train again with {count(corrected, "correction")}
          </button>
        )}
      </div>
      <Tiles items={view === "all" ? rows : unsure}>
        {(row) => <Answer key={row.entry.id} row={row} first={first} />}
      </Tiles>
    </>
  );
}

function Answer({ row, first }: { row: Row; first?: Entry }) {
  const { entry, score, unsure, unfamiliar, correction } = row;
  const [label, isSet] = [correction ?? row.label, correction !== undefined];
  const confidence = unfamiliar ? "Like no class, unsure" : `${percent(score)}${unsure ? ", unsure" : ""}`;
  return (
    <li class={needsLook(row) ? "unsure" : undefined}>
      <div class="pair">
        {first && <Thumbnail entry={first} />}
        <Thumbnail entry={entry} />
      </div>
      <span class="muted">{isSet ? "Set by you" : confidence}</span>
      {first ? (
        <strong>{label}</strong>
      ) : (
        <ClassMenu entry={entry} value={label}>
          <IconButton
            icon={isSet ? "undo" : "check"}
            label={`${isSet ? "Take back" : "Confirm"} the class of ${entry.path}`}
            onClick={() => relabel(entry, isSet ? undefined : label)}
          />
        </ClassMenu>
      )}
    </li>
  );
}
