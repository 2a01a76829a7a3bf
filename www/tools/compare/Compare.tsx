import { pathOf, useIncomingFiles } from "../../ui/files.ts";
import { IconButton } from "../../ui/Icon.tsx";
import { PickButton } from "../../ui/PickButton.tsx";
import { SampleButton, sample } from "../../ui/samples.tsx";
import { Welcome } from "../../ui/Welcome.tsx";
import { Channels, ColourPlane } from "./Figures.tsx";
import { Photos } from "./Photos.tsx";
import { Ranking } from "./Ranking.tsx";
import { Recolour } from "./Recolour.tsx";
import { Save } from "./Save.tsx";
import { Swatches } from "./Swatches.tsx";
import { change, type Letter, many, receive, scene, shown, startOver, swap } from "./state.ts";
import "./compare.css";

const SAMPLES = [
  { title: "Colour", note: "A cat against a cup of coffee", images: ["cat.jpg", "coffee.jpg"] },
  {
    title: "An edit",
    note: "What was retouched, and where",
    images: ["astronaut.jpg", "retouched.jpg"],
    settings: { jointMetric: "euclidean" as const },
  },
  {
    title: "Many images",
    note: "Rank them by likeness to the first",
    images: ["scene-1", "scene-3", "scene-2", "scene-5", "scene-8", "scene-11", "grass", "coffee"].map(
      (name) => `${name}.jpg`,
    ),
  },
];

export function Compare() {
  useIncomingFiles((files, target) => {
    const letter = target?.closest<HTMLElement>("[data-side]")?.dataset.side as Letter | undefined;
    // A folder is ranked wherever it lands.
    receive(files, files.some((file) => pathOf(file).includes("/")) ? undefined : letter);
  });
  const { a, b } = scene.value;
  if (!a && !b) return <Start />;
  const result = shown.value;
  const busy = !!a && !!b && result?.pair !== scene.value;
  return (
    <div class="page stack compare" aria-busy={busy}>
      <header class="verdict">
        <div role="status">
          <h1>
            {result?.comparison.summary ?? (busy ? "Comparing…" : "Add a second image, or a folder to rank.")}
          </h1>
          {result && (
            <p class="muted">
              Distance <strong>{result.comparison.distance.toFixed(4)}</strong>, on a scale from 0 (alike) to
              1
            </p>
          )}
        </div>
        <div class="row">
          {result && <Save pair={result.pair} comparison={result.comparison} />}
          <IconButton icon="swap" label="Swap A and B" disabled={!a || !b} onClick={swap} />
          <IconButton icon="trash" label="Start over" onClick={startOver} />
        </div>
      </header>
      {a && many.value.length > 0 && <Ranking reference={a} files={many.value} />}
      <Photos />
      {result && (
        <>
          <Swatches swatches={result.comparison.joint?.swatches ?? []} />
          <div class="colour-cards">
            <ColourPlane {...result} />
            <Recolour pair={result.pair} isDeep={!!result.scaled[0]} />
          </div>
          <Channels {...result} />
        </>
      )}
    </div>
  );
}

function Start() {
  return (
    <Welcome
      title="See how two images differ"
      lead="Which colours and textures must move, and how far, to turn one image into the other."
      prompt="Drop or paste two images, or a folder to rank"
      actions={
        <>
          <PickButton primary multiple onFiles={(files) => receive(files)}>
            Choose images
          </PickButton>
          <PickButton folder onFiles={(files) => receive(files)}>
            Choose a folder
          </PickButton>
        </>
      }
    >
      {SAMPLES.map(({ images, settings = {}, ...words }) => (
        <SampleButton
          key={words.title}
          {...words}
          images={images.slice(0, 3)}
          onClick={async () => {
            await change(settings);
            await receive(await Promise.all(images.map(sample)));
          }}
        />
      ))}
    </Welcome>
  );
}
