import type { Box } from "likeness";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { BoxEditor } from "../../ui/BoxEditor.tsx";
import { Icon, IconButton } from "../../ui/Icon.tsx";
import type { Photo } from "../../ui/photo.ts";
import { useKeys } from "../../ui/useKeys.ts";
import { useTask } from "../../ui/useTask.ts";
import { count } from "../../ui/words.ts";
import { activity } from "./activity.ts";
import { BoxBar } from "./BoxBar.tsx";
import { Explain } from "./Explain.tsx";
import { decide, discard, draw, edit, finish, pen, removePhoto } from "./edits.ts";
import { History } from "./History.tsx";
import { type AnyMark, accepted, colourOf, type Item, isDecided, kindOf, suggestions } from "./marks.ts";
import { knownThumbnail, look, measure } from "./measure.ts";
import { boxesOf, close, dropOpened, step } from "./view.ts";
import { hasExample, labels, photos, threshold } from "./work.ts";

/** The thumbnail stands in until the large picture is ready. */
function usePhoto(item: Item): Photo | undefined {
  const { file, problem } = item;
  const source = photos.value.get(file);
  const large = useTask((signal) => (problem ? undefined : look(file, { signal })), [source, problem]);
  // Boxes can be exported without their photo only if its size is known.
  useTask((signal) => measure([item], signal), [source]);
  const shown = large ?? knownThumbnail(source);
  return source && shown && { ...shown, file: source };
}

const captionOf = (mark: AnyMark) =>
  isDecided(mark) ? labels.value[mark.class] : `${labels.value[mark.class]} ${mark.score?.toFixed(2)}`;

function removeIfSure(item: Item) {
  const boxes = accepted(item).length;
  const what = boxes > 0 ? `${item.file} and its ${count(boxes, "box", "boxes")}` : item.file;
  if (!confirm(`Remove ${what} from this job? This cannot be undone. Your own file is not touched.`)) return;
  dropOpened();
  removePhoto(item.file);
}

/** One photo, large, with its boxes to draw and rule on. */
export function Review({ item, place }: { item: Item; place: string }) {
  const photo = usePhoto(item);
  const [chosen, choose] = useState<AnyMark>();
  const [explaining, setExplaining] = useState(false);
  const open = suggestions(item, threshold.value);
  const marks = [...item.decided, ...open];
  const index = chosen ? marks.indexOf(chosen) : -1;
  const selected = marks[index];

  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => frame.current?.querySelector<HTMLElement>("[role=application]")?.focus({ preventScroll: true }),
    [photo?.file],
  );

  /** Rules on the selected box, or else the best suggestion, and moves on to the next. */
  function rule(accept: boolean, mark = selected ?? open[0]) {
    if (!mark) return;
    if (accept) decide(item, mark, { rejected: false });
    else discard(item, mark);
    choose(open.find((other) => other !== mark));
  }
  function relabel(label: number) {
    pen.value = label;
    if (selected) choose(decide(item, selected, { class: label, rejected: false }));
  }
  function next() {
    if (item.found || item.decided.length > 0) finish(item);
    step(1);
  }
  useKeys({
    ...Object.fromEntries(labels.value.slice(0, 9).map((_, label) => [label + 1, () => relabel(label)])),
    a: () => rule(true),
    r: () => rule(false),
    s: () => choose(marks[(index + 1) % marks.length]),
    n: () => step(1),
    p: () => step(-1),
    arrowright: () => step(1),
    arrowleft: () => step(-1),
    enter: next,
    escape: selected ? () => choose(undefined) : close,
  });

  return (
    <>
      <div class="toolbar">
        <IconButton icon="grid" label="All photos (Esc)" onClick={close} />
        <span class="title">
          <strong>{item.file}</strong>{" "}
          <span class="muted">{count(boxesOf(item).length, "box", "boxes")}</span>
        </span>
        <IconButton
          icon="trash"
          label="Remove this photo"
          disabled={!!activity.value}
          onClick={() => removeIfSure(item)}
        />
        <div class="joined">
          <IconButton icon="back" label="Previous photo (P)" onClick={() => step(-1)} />
          <span class="muted">{place}</span>
          <IconButton icon="forward" label="Next photo (N)" onClick={() => step(1)} />
        </div>
        <History />
        <button
          type="button"
          class="quiet"
          disabled={!hasExample.value || !photo}
          onClick={() => setExplaining(true)}
        >
          Explain
        </button>
        {item.done ? (
          <button type="button" onClick={() => edit([[item.file, { done: false }]])}>
            Reopen
          </button>
        ) : (
          <button type="button" title="Accept these boxes and go on (Enter)" onClick={next}>
            <Icon name="check" /> Done
          </button>
        )}
      </div>
      <div class="canvas" ref={frame}>
        {photo ? (
          <BoxEditor
            key={item.file}
            zoomable
            photo={photo}
            boxes={marks.map((mark) => ({
              box: mark.box,
              kind: kindOf(mark),
              colour: colourOf(mark.class),
              caption: marks.length <= 12 || mark === selected ? captionOf(mark) : undefined,
            }))}
            selected={selected && index}
            onSelect={(at) => choose(marks[at ?? -1])}
            onDraw={(box: Box) => choose(draw(item, box))}
            onChange={(at, box) => choose(decide(item, marks[at] as AnyMark, { box, rejected: false }))}
            onRemove={(at) => rule(false, marks[at])}
          />
        ) : (
          <p class="muted absent">
            {item.problem ??
              (photos.value.has(item.file) ? "Opening…" : "Drop this photo's folder again to see it.")}
          </p>
        )}
      </div>
      <BoxBar mark={selected} onRule={rule} onLabel={relabel} />
      {explaining && photo && <Explain photo={photo} onClose={() => setExplaining(false)} />}
    </>
  );
}
