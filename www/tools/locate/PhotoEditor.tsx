import type { Box, Job } from "likeness";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { BoxEditor } from "../../ui/BoxEditor.tsx";
import { Icon, IconButton } from "../../ui/Icon.tsx";
import { report } from "../../ui/notices.tsx";
import type { Photo } from "../../ui/photo.ts";
import { useKeys } from "../../ui/useKeys.ts";
import { useTask } from "../../ui/useTask.ts";
import { count } from "../../ui/words.ts";
import { activity } from "./activity.ts";
import { BoxBar } from "./BoxBar.tsx";
import { Explain } from "./Explain.tsx";
import { choosePen, edit, pen, removePhoto, targetOf } from "./edits.ts";
import { History } from "./History.tsx";
import { knownThumbnail, look } from "./looking.ts";
import { outlineBoxes } from "./outlining.ts";
import { canSearch, searchAhead } from "./search.ts";
import { select, selection, TOOLS, toolInHand } from "./selection.ts";
import { objectsIn, shapeOf } from "./shapes.ts";
import { useClickTool } from "./useClickTool.tsx";
import { usePolygonTool } from "./usePolygonTool.tsx";
import { useRulerTool } from "./useRulerTool.tsx";
import { close, dropOpened, step } from "./view.ts";
import { isReachable, labels, nameOf, note, photos } from "./work.ts";

/** With more boxes than this, only the selected one has a caption. */
const MOST_CAPTIONS = 12;

/** The thumbnail stands in until the large picture is ready. */
function usePhoto({ file, problem, size }: Job.PhotoView): Photo | undefined {
  const source = photos.value.get(file);
  const inputs = [source, problem, isReachable(file)];
  const large = useTask((signal) => (problem ? undefined : look(file, { signal })), inputs);
  const shown = large ?? knownThumbnail(source);
  // Its size is noted before a box can be drawn, so that boxes can be exported whatever becomes of the file.
  useLayoutEffect(() => {
    if (shown && !size) note([{ file, size: [shown.width, shown.height] }]);
  }, [shown, size]);
  return useMemo(() => source && shown && { ...shown, file: source }, [source, shown]);
}

/** With one label, its name would only hide the photo. */
const captionOf = ({ class: label, state, score }: Job.Shown) =>
  [labels.value.length > 1 && nameOf(label), state === "suggested" && score?.toFixed(2)]
    .filter(Boolean)
    .join(" ");

function removeIfSure({ file, boxes }: Job.PhotoView) {
  const accepted = boxes.filter(({ state }) => state === "accepted").length;
  const what = accepted > 0 ? `${file} and its ${count(accepted, "box", "boxes")}` : file;
  if (!confirm(`Remove ${what} from this job? This cannot be undone. Your own file is not touched.`)) return;
  dropOpened();
  removePhoto(file);
}

/** One photo, large, with its boxes to draw and rule on. */
export function PhotoEditor({ view, place }: { view: Job.PhotoView; place: string }) {
  const { file, boxes } = view;
  const photo = usePhoto(view);
  const [explaining, setExplaining] = useState(false);
  const selected = selection.value;
  const targetAt = (index = -1) => boxes[index] && targetOf(file, boxes[index]);
  const shapes = useMemo(() => {
    const hasCaption = (index: number) => boxes.length <= MOST_CAPTIONS || index === selected?.index;
    return boxes.map((shown, index) => ({
      ...shapeOf(shown),
      caption: hasCaption(index) ? captionOf(shown) : undefined,
    }));
  }, [boxes, selected?.index]);
  const tools = {
    box: undefined,
    click: useClickTool(view),
    polygon: usePolygonTool(view),
    ruler: useRulerTool(file),
  };
  const tool = tools[toolInHand.value];

  const frame = useRef<HTMLDivElement>(null);
  const focusPhoto = () =>
    frame.current?.querySelector<HTMLElement>("[role=application]")?.focus({ preventScroll: true });
  useLayoutEffect(focusPhoto, [photo?.file, toolInHand.value]);

  /** Rules on the selected box, or else the best suggestion, and moves on to the next. */
  function rule(accept: boolean) {
    const suggested = [...boxes.keys()].filter((index) => boxes[index]?.state === "suggested");
    const index = selected?.index ?? suggested[0];
    const target = targetAt(index);
    if (!target || !photo) return;
    edit(accept ? { accept: [target] } : { reject: [target] });
    select(target.state === "suggested" ? targetAt(suggested.find((other) => other !== index)) : undefined);
  }
  function relabel(label: number) {
    choosePen(label);
    if (selected) select(edit({ relabel: { targets: [selected.target], class: label } }).target);
  }
  function toggleOutline() {
    if (selected?.shown.outline) select(edit({ outline: [[selected.target, null]] }).target);
    else if (selected) outlineBoxes(file, [selected.target]).catch(report);
  }
  function draw(box: Box) {
    if (tool?.onDraw) tool.onDraw(box);
    else select(edit({ draw: { file, box, class: pen.value } }).target);
  }
  // Nothing is ruled on that has not been seen.
  const mayFinish = !!photo || !!view.problem;
  function finish() {
    if (!mayFinish) return;
    if (photo) edit({ finish: file });
    step(1);
    searchAhead();
  }
  const takeUp = (name: string) => () => {
    toolInHand.value = name as keyof typeof TOOLS;
  };
  useKeys(
    {
      ...Object.fromEntries(labels.value.slice(0, 9).map(({ id }, place) => [place + 1, () => relabel(id)])),
      ...Object.fromEntries(Object.entries(TOOLS).map(([name, { key }]) => [key, takeUp(name)])),
      a: () => rule(true),
      r: () => rule(false),
      delete: selected && (() => rule(false)),
      t: toggleOutline,
      enter: finish,
      escape: selected ? () => select(undefined) : tool ? takeUp("box") : close,
    },
    {
      s: () => select(targetAt(((selected?.index ?? -1) + 1) % boxes.length)),
      n: () => step(1),
      p: () => step(-1),
      arrowright: () => step(1),
      arrowleft: () => step(-1),
    },
  );

  return (
    <>
      <div class="toolbar">
        <IconButton icon="grid" label="All photos (Esc)" onClick={close} />
        <span class="title">
          <strong>{file}</strong> <span class="muted">{tally(view)}</span>
        </span>
        <IconButton
          icon="trash"
          label="Remove this photo"
          disabled={!!activity.value}
          onClick={() => removeIfSure(view)}
        />
        <div class="joined">
          <IconButton repeats icon="back" label="Previous photo (P)" onClick={() => step(-1)} />
          <span class="muted">{place}</span>
          <IconButton repeats icon="forward" label="Next photo (N)" onClick={() => step(1)} />
        </div>
        <History />
        <button
          type="button"
          class="quiet"
          disabled={!canSearch.value || !photo}
          onClick={() => setExplaining(true)}
        >
          Explain
        </button>
        {view.done ? (
          <button type="button" onClick={() => edit({ reopen: file })}>
            Reopen
          </button>
        ) : (
          <button
            type="button"
            title="Accept these boxes and go on (Enter)"
            disabled={!mayFinish}
            onClick={finish}
          >
            <Icon name="check" /> Done
          </button>
        )}
      </div>
      <div class="canvas" ref={frame}>
        {photo ? (
          <BoxEditor
            key={file}
            zoomable
            photo={photo}
            boxes={shapes}
            selected={selected?.index}
            tool={tool}
            onSelect={(index) => select(targetAt(index))}
            onDraw={draw}
            onChange={(_, to) => selected && select(edit({ move: { target: selected.target, to } }).target)}
            onRemove={() => rule(false)}
          />
        ) : (
          <p class="muted absent">
            {view.problem ?? (isReachable(file) ? "Opening…" : "Drop this photo's folder again to see it.")}
          </p>
        )}
        {photo && <Tools onChoose={takeUp} />}
      </div>
      <BoxBar shown={selected?.shown} onRule={rule} onLabel={relabel} onOutline={toggleOutline}>
        {tool?.bar}
      </BoxBar>
      {explaining && photo && <Explain photo={photo} onClose={() => setExplaining(false)} />}
    </>
  );
}

/** "12 boxes", or with several labels "12 boxes: 9 red, 3 white". */
function tally(view: Job.PhotoView): string {
  const objects = objectsIn(view);
  const counts = labels.value.map(
    ({ id, name }) => [objects.filter((it) => it.class === id).length, name] as const,
  );
  const parts = counts.filter(([number]) => number > 0).map((part) => part.join(" "));
  return count(objects.length, "box", "boxes") + (parts.length > 1 ? `: ${parts.join(", ")}` : "");
}

function Tools({ onChoose }: { onChoose(name: string): () => void }) {
  return (
    <fieldset class="tools" aria-label="Tool">
      {Object.entries(TOOLS).map(([name, { icon, title }]) => (
        <button
          key={name}
          type="button"
          class="quiet square"
          aria-label={title}
          title={title}
          aria-pressed={toolInHand.value === name}
          onClick={onChoose(name)}
        >
          <Icon name={icon} />
        </button>
      ))}
    </fieldset>
  );
}
