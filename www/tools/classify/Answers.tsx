// New images: the model's answers, the user's corrections, and exports of both.

import { type ModelInfo, type Progress, predict, predictionsCsv, sortedPaths, type Verdict } from "likeness";
import { useState } from "preact/hooks";
import { zip } from "../../ui/archive.ts";
import { Choice } from "../../ui/Choice.tsx";
import { download } from "../../ui/files.ts";
import { Icon, IconButton } from "../../ui/Icon.tsx";
import { ensureModel } from "../../ui/model.tsx";
import { PickButton } from "../../ui/PickButton.tsx";
import { seldom } from "../../ui/pace.ts";
import { useTask } from "../../ui/useTask.ts";
import { count } from "../../ui/words.ts";
import { receive } from "./intake.ts";
import { ClassMenu, percent, Thumbnail, Tiles, Unreadable } from "./parts.tsx";
import {
  change,
  classes,
  clearNew,
  type Entry,
  fileOf,
  isStale,
  newEntries,
  relabel,
  work,
} from "./state.ts";
import { activity, noteProblem, trainModel } from "./training.ts";

type Row = Verdict & { entry: Entry };

interface Props {
  model: Uint8Array;
  info: ModelInfo;
}

/** Each entry's answer, by id. A model of pairs holds every image against the first. */
async function judge(
  { model, info }: Props,
  images: Entry[],
  signal: AbortSignal,
  advance: (done: number) => void,
) {
  function onProgress({ done, index, skipped }: Progress<unknown>) {
    if (skipped) noteProblem(images[index]?.id, skipped.message);
    advance(done);
  }
  await ensureModel(info.method);
  const [request, files] = [{ model, signal, onProgress }, images.map(fileOf)];
  const first = info.kind === "pairs" ? 1 : 0;
  const { predictions } = await (first
    ? predict({ ...request, pairs: files.slice(1).map((file): [File, File] => [files[0] as File, file]) })
    : predict({ ...request, images: files }));
  return new Map(predictions.map((answer) => [images[answer.index + first]?.id, answer as Verdict]));
}

export function Answers({ model, info }: Props) {
  const [images, ofPairs] = [newEntries.value, info.kind === "pairs"];
  const [done, setDone] = useState(0);
  const answers = useTask(
    (signal) => (images.length > 0 ? judge({ model, info }, images, signal, seldom(setDone)) : undefined),
    [model, images.map(({ id }) => id).join()],
  );
  const rows = images.flatMap((entry): Row[] => {
    const answer = answers?.get(entry.id);
    if (!answer) return [];
    const { label, score } = entry.label === undefined || ofPairs ? answer : { label: entry.label, score: 1 };
    return [{ entry, label, score, unsure: score < work.value.unsureBelow }];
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
      {images.length > 0 && !answers && (
        <progress value={done} max={images.length} aria-label="Images judged" />
      )}
      {rows.length > 0 && <Review rows={rows} labels={info.labels} first={ofPairs ? images[0] : undefined} />}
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
    const paths = await sortedPaths(singles);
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

function Review({ rows, labels, first }: { rows: Row[]; labels: string[]; first?: Entry }) {
  const [view, setView] = useState<"all" | "unsure">("all");
  const unsure = rows.filter((row) => row.unsure);
  const corrected = rows.filter(({ entry }) => entry.label !== undefined).length;
  // Corrections alone would make a far worse model than one that came from a file.
  const hasLesson = classes.value.some(([, members]) => members.some(({ isNew }) => !isNew));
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
        {corrected > 0 && hasLesson && isStale.value && (
          <button type="button" class="primary" disabled={!!activity.value} onClick={trainModel}>
            Train again with {count(corrected, "correction")}
          </button>
        )}
      </div>
      <Tiles items={view === "all" ? rows : unsure}>
        {(row) => <Answer key={row.entry.id} {...row} labels={labels} first={first} />}
      </Tiles>
    </>
  );
}

function Answer({ entry, label, score, unsure, labels, first }: Row & { labels: string[]; first?: Entry }) {
  const isSet = entry.label !== undefined && !first;
  return (
    <li class={unsure ? "unsure" : undefined}>
      <div class="pair">
        {first && <Thumbnail entry={first} />}
        <Thumbnail entry={entry} />
      </div>
      <span class="muted">{isSet ? "Set by you" : `${percent(score)}${unsure ? ", unsure" : ""}`}</span>
      {first ? (
        <strong>{label}</strong>
      ) : (
        <ClassMenu entry={entry} labels={labels} value={label}>
          <IconButton
            icon={isSet ? "undo" : "check"}
            label={`${isSet ? "Take back" : "Confirm"} the class of ${entry.path}`}
            onClick={() => relabel([entry], isSet ? undefined : label)}
          />
        </ClassMenu>
      )}
    </li>
  );
}
