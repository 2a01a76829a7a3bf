import { useState } from "preact/hooks";
import { Dialog } from "../../ui/Dialog.tsx";
import { download, useIncomingFiles } from "../../ui/files.ts";
import { Icon, IconButton } from "../../ui/Icon.tsx";
import { PickButton } from "../../ui/PickButton.tsx";
import { SampleButton } from "../../ui/samples.tsx";
import { Welcome } from "../../ui/Welcome.tsx";
import { count } from "../../ui/words.ts";
import { Answers } from "./Answers.tsx";
import { Classes, Training } from "./Classes.tsx";
import { Inside } from "./Inside.tsx";
import { adopt, offered, openSample, type Place, receive, troubles } from "./intake.ts";
import { Undo } from "./parts.tsx";
import { change, classes, hasWork, type Trained, trained, work } from "./state.ts";
import { store } from "./storage.ts";
import { Validation } from "./Validation.tsx";
import "./classify.css";

const SAMPLES = [
  { title: "Textures", note: "Brick, grass or gravel?", images: ["brick.jpg", "grass.jpg", "gravel.jpg"] },
  {
    title: "Scraps",
    note: "Which photo is each one cut from?",
    images: ["cat.jpg", "coffee.jpg", "astronaut.jpg"],
  },
];

const SAVE_NOTES = {
  loading: "",
  saved: "Saved in this browser",
  saving: "Saving…",
  failed: "Not saved: this browser's storage is full or off. Save the model as a file.",
  conflict: "Not saved: another tab has changed this work. Save the model as a file, or reload.",
};

function placeOf(target?: Element): Place | undefined {
  const { label, place } = target?.closest<HTMLElement>("[data-label], [data-place]")?.dataset ?? {};
  return label === undefined ? (place as Place | undefined) : { label };
}

export function Classify() {
  useIncomingFiles((files, target) => receive(files, placeOf(target)));
  if (store.isLoading.value) return null;
  if (!hasWork.value) {
    return (
      <>
        <Asides />
        <Start />
      </>
    );
  }
  return (
    <div class="page stack classify">
      <Header />
      <Asides />
      <div class="lesson">
        <Classes />
        <Training />
      </div>
      {trained.value && <Validation {...trained.value} />}
      {trained.value && <Answers {...trained.value} />}
      {trained.value && !work.value.base && <Inside {...trained.value} />}
    </div>
  );
}

/** What went wrong with the latest drop, and what can be undone. */
function Asides() {
  return (
    <div class="stack classify-asides">
      {troubles.value.length > 0 && (
        <div class="row spread trouble" role="alert">
          <div>
            {troubles.value.map((trouble) => (
              <p key={trouble}>{trouble}</p>
            ))}
          </div>
          <IconButton
            icon="close"
            label="Dismiss"
            onClick={() => {
              troubles.value = [];
            }}
          />
        </div>
      )}
      <Undo />
    </div>
  );
}

function save(model: Trained) {
  download("likeness.model", model.model);
  change({ trained: { ...model, saved: true } });
}

function Replace({ model }: { model: Trained }) {
  const other = offered.value;
  function close() {
    offered.value = undefined;
  }
  if (!other) return null;
  return (
    <Dialog title="Replace your model?" onClose={close}>
      <p>
        {model.saved ? "It has been saved as a file." : "The model that you trained is in no file yet."} Your
        images stay.
      </p>
      <div class="row">
        <button type="button" class="primary" onClick={() => save(model)}>
          <Icon name="download" /> Save it first
        </button>
        <button type="button" onClick={() => adopt(other)}>
          Replace it
        </button>
      </div>
    </Dialog>
  );
}

function Header() {
  const [asking, setAsking] = useState(false);
  const model = trained.value;
  const unsaved = store.state.value === "failed" || store.state.value === "conflict";
  function startOver() {
    setAsking(false);
    troubles.value = [];
    store.erase();
  }
  return (
    <header class="row spread">
      <div>
        <h1>
          {model
            ? `A ${model.info.method} model of ${count(model.info.labels.length, "class", "classes")}`
            : classes.value.length < 2
              ? "Add another class"
              : "Ready to train"}
        </h1>
        <p class={unsaved ? "unsaved" : "muted"} role={unsaved ? "alert" : undefined}>
          {SAVE_NOTES[store.state.value]}
        </p>
      </div>
      <div class="row">
        <PickButton onFiles={(files) => receive(files)}>Open a model</PickButton>
        {model && (
          <button type="button" onClick={() => save(model)}>
            <Icon name="download" /> Save the model
          </button>
        )}
        <IconButton icon="trash" label="Start over" onClick={() => setAsking(true)} />
      </div>
      {model && <Replace model={model} />}
      {asking && (
        <Dialog title="Start over?" onClose={() => setAsking(false)}>
          <p>
            This removes the model, the images and your corrections from this browser. Your own files stay.
          </p>
          <button type="button" class="primary" onClick={startOver}>
            Remove everything
          </button>
        </Dialog>
      )}
    </header>
  );
}

function Start() {
  return (
    <Welcome
      title="Teach it to sort your images"
      lead="Give a few examples of each class. It learns them on this device, tests itself, and sorts the rest."
      prompt="Drop one folder for each class, or a saved model"
      actions={
        <>
          <PickButton primary folder onFiles={(files) => receive(files, "classes")}>
            Choose a folder of classes
          </PickButton>
          <PickButton onFiles={(files) => receive(files)}>Open a model or a ZIP</PickButton>
        </>
      }
    >
      {SAMPLES.map((sample) => (
        <SampleButton key={sample.title} {...sample} onClick={() => openSample(sample.images)} />
      ))}
    </Welcome>
  );
}
