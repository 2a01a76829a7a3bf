import "./locate.css";
import { useIncomingFiles } from "../../ui/files.ts";
import { Icon } from "../../ui/Icon.tsx";
import { PickButton } from "../../ui/PickButton.tsx";
import { SampleButton } from "../../ui/samples.tsx";
import { Welcome } from "../../ui/Welcome.tsx";
import { Banners } from "./Banners.tsx";
import { Gallery } from "./Gallery.tsx";
import { receive } from "./intake.ts";
import { Review } from "./Review.tsx";
import { Sidebar } from "./Sidebar.tsx";
import { openSample, SAMPLES } from "./samples.ts";
import { store } from "./storage.ts";
import { opened } from "./view.ts";
import { items } from "./work.ts";

export function Locate() {
  useIncomingFiles(receive);
  if (store.isLoading.value) return null;
  if (items.value.size === 0) return <Start />;
  const { files = [], index = 0 } = opened.value ?? {};
  const item = items.value.get(files[index] ?? "");
  return (
    <div class="workspace">
      <h1 class="unseen">Locate</h1>
      <div class="stage">
        <Banners />
        {item ? <Review item={item} place={`${index + 1} of ${files.length}`} /> : <Gallery />}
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
