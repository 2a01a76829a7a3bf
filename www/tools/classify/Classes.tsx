// What to learn from, and how.

import { useState } from "preact/hooks";
import { Choice } from "../../ui/Choice.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { IconButton } from "../../ui/Icon.tsx";
import { MethodChoice } from "../../ui/model.tsx";
import { PickButton } from "../../ui/PickButton.tsx";
import { count } from "../../ui/words.ts";
import { receive } from "./intake.ts";
import { ClassMenu, Thumbnail, Tiles, Unreadable } from "./parts.tsx";
import {
  change,
  classes,
  type Entry,
  entries,
  isStale,
  relabel,
  type Settings,
  trained,
  work,
} from "./state.ts";
import { activity, trainModel } from "./training.ts";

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
            <strong>{label}</strong> {count(members.length, "image")}
          </button>
          <div class="strip">
            {members.slice(0, IN_STRIP).map((entry) => (
              <Thumbnail key={entry.id} entry={entry} />
            ))}
          </div>
        </div>
      ))}
      <p class="muted">
        {classes.value.length === 0
          ? `The model knows ${trained.value?.info.labels.join(", ")}. To train it again, drop their folders here.`
          : "Drop a folder here to add a class, or images on a class to add to it."}
      </p>
      <Unreadable among={entries.value.filter(({ isNew }) => !isNew)} />
      {opened && <Members label={opened[0]} members={opened[1]} onClose={() => setOpen(undefined)} />}
    </section>
  );
}

function Members({ label, members, onClose }: { label: string; members: Entry[]; onClose(): void }) {
  const labels = classes.value.map(([name]) => name);
  return (
    <Dialog wide title={label} onClose={onClose}>
      <div class="row">
        <PickButton multiple onFiles={(files) => receive(files, { label })}>
          Add images
        </PickButton>
        <button type="button" onClick={() => relabel(members, undefined)}>
          Remove the class
        </button>
      </div>
      <Tiles items={members}>
        {(entry) => (
          <li key={entry.id}>
            <Thumbnail entry={entry} />
            <ClassMenu entry={entry} labels={labels} value={label}>
              <IconButton
                icon="close"
                label={`Remove ${entry.path}`}
                onClick={() => relabel([entry], undefined)}
              />
            </ClassMenu>
          </li>
        )}
      </Tiles>
    </Dialog>
  );
}

export function Training() {
  const { settings } = work.value;
  const set = (changes: Partial<Settings>) => change({ settings: { ...settings, ...changes } });
  return (
    <section class="card stack">
      <h2>Training</h2>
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
      {isStale.value && !activity.value && (
        <p class="muted">Labels or settings have changed since training.</p>
      )}
    </section>
  );
}
