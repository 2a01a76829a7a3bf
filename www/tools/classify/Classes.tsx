// What to learn from, and how.

import { useState } from "preact/hooks";
import { Choice } from "../../ui/Choice.tsx";
import { MethodChoice } from "../../ui/model.tsx";
import { PickButton } from "../../ui/PickButton.tsx";
import { count } from "../../ui/words.ts";
import { createClass, forgetBase } from "./edits.ts";
import { receive } from "./intake.ts";
import { Member, Members } from "./Members.tsx";
import { NameForm, Thumbnail, Tiles, Unreadable } from "./parts.tsx";
import {
  change,
  classes,
  conflicts,
  type Entry,
  entries,
  inherited,
  isStale,
  type Settings,
  trained,
  work,
} from "./state.ts";
import { activity, failure, trainModel } from "./training.ts";

export const DESCRIPTORS = { dflow: "DFlow", dfield: "DField", concat: "Histograms" };
const IN_STRIP = 8;

export function Classes() {
  const [open, setOpen] = useState<string>();
  const opened = classes.value.find(([label]) => label === open);
  return (
    <section class="card stack" data-place="classes">
      <div class="row spread">
        <h2>Classes</h2>
        <PickButton folder onFiles={(files) => receive(files, "classes")}>
          Add a folder
        </PickButton>
      </div>
      {classes.value.map(([label, members]) => (
        <div key={label} class="class-row" data-label={label}>
          <button type="button" class="quiet" onClick={() => setOpen(label)}>
            <strong>{label}</strong> {sizeOf(label, members)}
          </button>
          <div class="strip">
            {members.slice(0, IN_STRIP).map((entry) => (
              <Thumbnail key={entry.id} entry={entry} />
            ))}
          </div>
        </div>
      ))}
      <p class="muted">
        {work.value.base && `The model knows ${inherited.value.join(", ")}. `}
        Drop a folder here to add a class, or images on a class to add to it.
      </p>
      <NameForm label="Name of a new class" action={() => "Add the class"} onSubmit={createClass} />
      <Conflicts />
      <Unreadable among={entries.value.filter(({ isNew }) => !isNew)} />
      {opened && <Members label={opened[0]} members={opened[1]} onClose={() => setOpen(undefined)} />}
    </section>
  );
}

function sizeOf(label: string, members: Entry[]): string {
  const heldOut = members.filter((entry) => entry.heldOut).length;
  if (inherited.value.includes(label))
    return `from the model${members.length > 0 ? `, and ${members.length} more` : ""}`;
  const isSplit = heldOut > 0 && heldOut < members.length && !work.value.base;
  return isSplit
    ? `${count(members.length - heldOut, "image")}, ${heldOut} to test`
    : count(members.length, "image");
}

function Conflicts() {
  if (conflicts.value.length === 0) return null;
  return (
    <div class="stack conflicts">
      <p role="status">
        {count(conflicts.value.length, "picture is", "pictures are")} in more than one class. Move or remove
        the wrong copy.
      </p>
      <Tiles items={conflicts.value.flat()} atFirst={8}>
        {(entry) => <Member key={entry.id} entry={entry} />}
      </Tiles>
    </div>
  );
}

function SettingChoices() {
  const { settings } = work.value;
  const set = (changes: Partial<Settings>) => change({ settings: { ...settings, ...changes } });
  return (
    <>
      <Choice
        label="Question"
        value={settings.kind}
        options={{ images: "Which class?", pairs: "Same or different?" }}
        onChange={(kind) => set({ kind })}
      />
      <MethodChoice value={settings.method} onChange={(method) => set({ method })} />
      {settings.method === "paper" && (
        <>
          <Choice
            label="Descriptor"
            value={settings.descriptor}
            options={DESCRIPTORS}
            onChange={(descriptor) => set({ descriptor })}
          />
          <Choice
            label="Learner"
            value={settings.learner}
            options={{ nearest: "Nearest neighbour", svm: "SVM" }}
            onChange={(learner) => set({ learner })}
          />
        </>
      )}
    </>
  );
}

export function Training() {
  const { base, settings } = work.value;
  return (
    <section class="card stack">
      <h2>Training</h2>
      {base ? (
        <>
          <p class="muted">
            Training adds your images and corrections to the {settings.method} model that you opened.
          </p>
          <button type="button" disabled={!!activity.value} onClick={forgetBase}>
            Start afresh instead
          </button>
        </>
      ) : (
        <SettingChoices />
      )}
      {activity.value ? (
        <>
          <label class="muted">
            {activity.value.title}…
            <progress key={activity.value.share === undefined} value={activity.value.share} />
          </label>
          <button type="button" onClick={activity.value.cancel}>
            Cancel
          </button>
        </>
      ) : (
        <button
          type="button"
          class={isStale.value || !trained.value ? "primary" : undefined}
          onClick={trainModel}
        >
          {trained.value ? "Train again" : "Train"}
        </button>
      )}
      {failure.value && (
        <p class="unsaved" role="alert">
          That did not work: {failure.value}
        </p>
      )}
      {isStale.value && !activity.value && (
        <p class="muted">Labels or settings have changed since training.</p>
      )}
    </section>
  );
}
