// The two images, with their boxes, masks and overlays.

import { signal } from "@preact/signals";
import type { Box, Overlay } from "likeness";
import { useMemo } from "preact/hooks";
import { BoxPicker } from "../../ui/BoxPicker.tsx";
import { rectOf } from "../../ui/boxes.ts";
import { Choice } from "../../ui/Choice.tsx";
import { pathOf } from "../../ui/files.ts";
import { PickButton } from "../../ui/PickButton.tsx";
import { useBlobUrl } from "../../ui/photo.ts";
import { Brush, maskOf, type Stroke } from "./Brush.tsx";
import { Setting, Svg } from "./Figures.tsx";
import {
  canLink,
  changeSide,
  hasSelection,
  type Letter,
  link,
  many,
  pointedAt,
  receive,
  type Side,
  scene,
  shown,
} from "./state.ts";

const VIEWS = { photos: "Photos", heat: "Movement", tiles: "Tiles" };
const TOOLS = { box: "Box a region", brush: "Paint to ignore" };
const view = signal<keyof typeof VIEWS>("photos");
/** A finger scrolls the page until a tool is chosen. A mouse draws a box. */
const tool = signal<keyof typeof TOOLS | "scroll">("scroll");
const canTouch = navigator.maxTouchPoints > 0;

function letFingersScroll(event: PointerEvent) {
  if (tool.value === "scroll" && event.pointerType === "touch") event.stopPropagation();
}

const heatMaps = () => (view.value === "photos" ? undefined : shown.value?.[view.value]);

export function Photos() {
  const legend = heatMaps()?.legend;
  return (
    <section class="stack" aria-label="Images">
      <div class="row photo-tools">
        <Choice
          label="Show"
          value={view.value}
          options={VIEWS}
          onChange={(next) => {
            view.value = next;
          }}
        />
        {scene.value.a && (
          <PickButton folder onFiles={(files) => receive(files)}>
            Rank a folder
          </PickButton>
        )}
        {view.value === "tiles" && (
          <Setting
            name="tiles"
            label="Tiles"
            options={[8, 16, 32].map((tiles) => [tiles, `${tiles} across`])}
          />
        )}
        <div class="legend">{legend && <Svg markup={legend} />}</div>
        {(canLink(scene.value) || many.value.length > 0) && (
          <label class="row">
            <input
              type="checkbox"
              checked={scene.value.linked}
              onChange={({ currentTarget }) => link(currentTarget.checked)}
            />
            Link selections
          </label>
        )}
        <Choice<typeof tool.value>
          label="Dragging on an image"
          value={tool.value === "scroll" && !canTouch ? "box" : tool.value}
          options={{ ...(canTouch && { scroll: "Scroll" }), ...TOOLS }}
          onChange={(next) => {
            tool.value = next;
          }}
        />
      </div>
      <div
        class={tool.value === "scroll" ? "photo-pair scrolls" : "photo-pair"}
        onPointerDownCapture={letFingersScroll}
      >
        {(["a", "b"] as const).map((letter) => {
          const side = scene.value[letter];
          return side ? (
            <Filled key={letter} letter={letter} side={side} />
          ) : (
            <Empty key={letter} letter={letter} />
          );
        })}
      </div>
    </section>
  );
}

function Empty({ letter }: { letter: Letter }) {
  return (
    <div class="drop-zone" data-side={letter}>
      <p>Drop or paste image {letter.toUpperCase()}</p>
      <PickButton primary multiple onFiles={(files) => receive(files, letter)}>
        Choose images
      </PickButton>
    </div>
  );
}

function Filled({ letter, side }: { letter: Letter; side: Side }) {
  const { photo, box, strokes = [] } = side;
  const paint = (all: Stroke[]) => changeSide(letter, { strokes: all, painted: maskOf(all, photo) });
  const clear = () =>
    changeSide(letter, { box: undefined, maskFile: undefined, strokes: undefined, painted: undefined });
  const overlays = shown.value?.pair[letter].photo === photo && <Overlays letter={letter} />;
  return (
    <figure class="stack" data-side={letter}>
      {tool.value !== "brush" ? (
        <BoxPicker photo={photo} box={box} onBox={(next) => changeSide(letter, { box: next })}>
          {overlays}
        </BoxPicker>
      ) : (
        <Brush photo={photo} box={box} strokes={strokes} onStrokes={paint}>
          {overlays}
        </Brush>
      )}
      <figcaption class="row">
        <strong class={`letter ${letter}`}>{letter.toUpperCase()}</strong>
        <span class="file-name" title={`${photo.width} × ${photo.height}`}>
          {pathOf(photo.file)}
        </span>
        {hasSelection(side) && (
          <button type="button" onClick={clear}>
            Use all
          </button>
        )}
        <PickButton onFiles={([file]) => file && changeSide(letter, { maskFile: file })}>
          Mask file
        </PickButton>
        <PickButton onFiles={(files) => receive(files, letter)}>Replace</PickButton>
      </figcaption>
    </figure>
  );
}

function Overlays({ letter }: { letter: Letter }) {
  const result = shown.value;
  if (!result) return null;
  const index = letter === "a" ? 0 : 1;
  const spotlight = pointedAt.value === undefined ? undefined : result.spotlights[pointedAt.value];
  const { box } = result.comparison[letter];
  return (
    <>
      <Layer png={result.scaled[index]} box={box} kind="scaled" />
      <Layer
        png={(spotlight ?? heatMaps()?.images)?.[index]}
        box={box}
        kind={spotlight ? "spotlight" : "heat"}
      />
      <Layer png={result.ignored[index]} box={box} kind="ignored" />
    </>
  );
}

function Layer({ png, box, kind }: { png?: Overlay | null; box: Box; kind: string }) {
  const url = useBlobUrl(useMemo(() => (png ? new Blob([png], { type: "image/png" }) : undefined), [png]));
  return url ? <image class={kind} href={url} {...rectOf(box)} preserveAspectRatio="none" /> : null;
}
