// The paper's visual words: their typical patches, and where they fall on an image.

import { type Descriptor, findWords, train, visualWords, type Word } from "likeness";
import { useState } from "preact/hooks";
import { rectOf } from "../../ui/boxes.ts";
import { IconButton } from "../../ui/Icon.tsx";
import { useAttempt, Waiting } from "../../ui/useAttempt.tsx";
import { useTask } from "../../ui/useTask.ts";
import { percent, Thumbnail, usePreview } from "./parts.tsx";
import { type Entry, fileOf, type Lesson } from "./state.ts";

const PATCHES_SHOWN = 4;

/** Steps of the golden angle keep neighbouring words apart. */
const colourOf = (word: number) => `oklch(${word % 2 ? 0.82 : 0.68} 0.18 ${word * 137.5})`;

export function Words({ classes, lesson, descriptor }: Lesson & { descriptor: Descriptor }) {
  const [chosen, setChosen] = useState<number>();
  const [image, setImage] = useState(0);
  const learning = useAttempt(
    async (signal) => {
      const { model } = await train({ classes, method: "paper", descriptor, signal });
      return { model, ...(await visualWords({ model, classes, signal })) };
    },
    [classes, descriptor],
  );
  const learned = learning.result;
  if (!learned) return <Waiting on={learning} label="Finding the visual words" />;
  const used = learned.words
    .map((word, index) => ({ ...word, index }))
    .filter(({ patches }) => patches.length > 0);
  const entry = lesson[image % lesson.length] as Entry;
  function choose({ index, patches }: Word & { index: number }) {
    setChosen(index === chosen ? undefined : index);
    if (index !== chosen) setImage(patches[0]?.image ?? image);
  }
  return (
    <div class="words">
      <div class="stack word-map">
        <Spots model={learned.model} entry={entry} only={chosen} />
        <div class="answer">
          <IconButton
            icon="back"
            label="Previous image"
            onClick={() => setImage((image || lesson.length) - 1)}
          />
          <span class="muted">{entry.path}</span>
          <IconButton icon="forward" label="Next image" onClick={() => setImage(image + 1)} />
        </div>
        <p class="muted">
          A word is a typical change of colour and texture across an edge. Choose one to see where it falls.
        </p>
      </div>
      <div class="word-list">
        {used.map((word) => {
          const most = Math.max(...word.shares);
          return (
            <button
              key={word.index}
              type="button"
              aria-pressed={word.index === chosen}
              style={{ "--word": colourOf(word.index) }}
              onClick={() => choose(word)}
            >
              <span class="pair">
                {word.patches.slice(0, PATCHES_SHOWN).map(({ image, box }) => (
                  <Thumbnail key={image} entry={lesson[image] as Entry} box={box} />
                ))}
              </span>
              <span class="muted">
                {percent(most)} of {learned.labels[word.shares.indexOf(most)]}
              </span>
            </button>
          );
        })}
      </div>
    </div>
  );
}

function Spots({ model, entry, only }: { model: Uint8Array; entry: Entry; only?: number }) {
  const { url, width = 1, height = 1 } = usePreview(entry, 900);
  const spots = useTask(
    (signal) => (url ? findWords({ model, image: fileOf(entry), signal }) : undefined),
    [model, url],
  );
  return (
    <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label={`The words on ${entry.path}`}>
      <image href={url} width={width} height={height} />
      {spots?.map(({ word, box }, index) => {
        const { x, y, width, height } = rectOf(box);
        const radius = width / (only === undefined ? 8 : 5);
        return (
          (only ?? word) === word && (
            <circle key={index} cx={x + width / 2} cy={y + height / 2} r={radius} fill={colourOf(word)} />
          )
        );
      })}
    </svg>
  );
}
