import { signal } from "@preact/signals";
import type { Box } from "likeness";
import { BoxPicker } from "../../ui/BoxPicker.tsx";
import { useIncomingFiles } from "../../ui/files.ts";
import { PickButton } from "../../ui/PickButton.tsx";
import { openPhoto, type Photo } from "../../ui/photo.ts";
import { SampleButton, sample } from "../../ui/samples.tsx";
import { Welcome } from "../../ui/Welcome.tsx";

const photo = signal<Photo>();
const box = signal<Box>();

async function open([file]: File[]) {
  photo.value = (file && (await openPhoto(file))) ?? photo.value;
}

export function Locate() {
  useIncomingFiles(open);
  if (photo.value)
    return (
      <BoxPicker
        photo={photo.value}
        box={box.value}
        onBox={(next) => {
          box.value = next;
        }}
      />
    );
  return (
    <Welcome
      title="Box one object. Find it everywhere."
      lead="Drop a photo to begin."
      actions={
        <PickButton primary onFiles={open}>
          Choose a photo
        </PickButton>
      }
    >
      <SampleButton
        title="Coins"
        images={["coins.jpg"]}
        onClick={async () => open([await sample("coins.jpg")])}
      />
    </Welcome>
  );
}
