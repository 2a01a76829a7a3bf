import "./locate.css";
import { useRef } from "preact/hooks";
import { useIncomingFiles } from "../../ui/files.ts";
import { Icon } from "../../ui/Icon.tsx";
import { PickButton } from "../../ui/PickButton.tsx";
import { SampleButton } from "../../ui/samples.tsx";
import { useFocusKeeper } from "../../ui/useFocusKeeper.ts";
import { Welcome } from "../../ui/Welcome.tsx";
import { Banners } from "./Banners.tsx";
import { Gallery } from "./Gallery.tsx";
import { receive } from "./intake.ts";
import { PhotoEditor } from "./PhotoEditor.tsx";
import { Sidebar } from "./Sidebar.tsx";
import { openSample, SAMPLES } from "./samples.ts";
import { store } from "./storage.ts";
import { opened, openedFile } from "./view.ts";
import { items, viewOf } from "./work.ts";

export function Locate() {
  useIncomingFiles(receive);
  if (store.isLoading.value) return null;
  return items.value.size === 0 ? <Start /> : <Workspace />;
}

function Workspace() {
  const area = useRef<HTMLDivElement>(null);
  useFocusKeeper(area, ["[role=application]", ".stage"]);
  const { files = [], index = 0 } = opened.value ?? {};
  const photo = viewOf(openedFile.value ?? "");
  return (
    <div class="workspace" ref={area}>
      <h1 class="unseen">Locate</h1>
      <div class="stage" tabIndex={-1}>
        <Banners />
        {photo ? <PhotoEditor view={photo} place={`${index + 1} of ${files.length}`} /> : <Gallery />}
      </div>
      <Sidebar />
    </div>
  );
}

function Start() {
  return (
    <Welcome
      title="Box one object. Find it in every photo."
      lead="Label a whole folder from one example, fix the few mistakes, and export. It all runs on this device."
      prompt="Drop a folder or photos here, with their labels or a saved project if you have them"
      actions={
        <>
          <PickButton primary folder onFiles={receive}>
            <Icon name="folder" /> Choose a folder
          </PickButton>
          <PickButton multiple onFiles={receive}>
            <Icon name="image" /> Choose files
          </PickButton>
        </>
      }
    >
      {SAMPLES.map((sample) => (
        <SampleButton
          key={sample.title}
          {...sample}
          images={sample.images.slice(0, 3)}
          onClick={() => openSample(sample)}
        />
      ))}
    </Welcome>
  );
}
