// One click outlines an object, and more clicks add and remove its parts.

import { type Box, type Job, outline, type Point, type Prompt, prepareOutlines } from "likeness";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { areaOf, gripAt, pathOf } from "../../ui/boxes.ts";
import { Choice } from "../../ui/Choice.tsx";
import { ensureOutliner, OutlinerProgress } from "../../ui/model.tsx";
import { notify, report } from "../../ui/notices.tsx";
import { queue } from "../../ui/pace.ts";
import { boundsOf, type Outline } from "../../ui/polygons.ts";
import type { Tap } from "../../ui/useGestures.ts";
import { useTask } from "../../ui/useTask.ts";
import { edit, pen, targetOf } from "./edits.ts";
import { fromPhoto } from "./looking.ts";
import { outlineBoxes } from "./outlining.ts";
import { select, selection, toolInHand } from "./selection.ts";
import { outlinedAt } from "./shapes.ts";
import type { EditorTool } from "./tool.ts";
import { opened } from "./view.ts";
import { colourOf, generation, viewOf } from "./work.ts";

const HELP =
  "Arrows move the crosshair. Space outlines the object there; with one selected, Shift and Space add a part, and X removes one.";

const INTENTS = { object: "New", add: "Add part", remove: "Remove part" };

/** Clicks take effect in their order, however fast they come. */
const inOrder = queue();

/** The prompt that gave the selected outline, to which further clicks add. */
let last: { outline: string; prompt: Prompt } | undefined;

/** Outlines a new object, or the `target` anew. */
async function answer(file: string, prompt: Prompt, view?: Box, target?: Job.Target): Promise<void> {
  const began = generation.value;
  await ensureOutliner();
  const result = await fromPhoto(file, (image) => outline({ image, prompts: [prompt], view }));
  const found = result?.outlines[0];
  if (!found || began !== generation.value) return;
  if (found.outline.length === 0) return notify("No object was found there.");
  const box = boundsOf(found.outline);
  const action: Job.Edit = target
    ? { reshape: { target, outline: found.outline } }
    : { draw: { file, box, class: pen.value, outline: found.outline } };
  select(edit(action).target);
  last = { outline: String(selection.value?.shown.outline), prompt };
}

function refine(file: string, at: Point, inside: boolean, view: Box): Promise<void> | undefined {
  if (!selection.value) return inside ? answer(file, { points: [{ at, inside }] }, view) : undefined;
  const { target, shown } = selection.value;
  const before = last?.outline === String(shown.outline) ? last.prompt : { box: shown.box };
  // A box would keep out a part that lies beyond it.
  const box = before.box && inside ? boundsOf([[...before.box, ...at]]) : before.box;
  return answer(file, { box, points: [...(before.points ?? []), { at, inside }] }, view, target);
}

/** A click selects an outline, or outlines the smallest box around it, or else makes a new object. */
async function choose(file: string, at: Point, view: Box): Promise<void> {
  const photo = viewOf(file);
  if (!photo) return;
  const outlined = outlinedAt(photo, at);
  if (outlined) return select(outlined);
  const boxes = photo.boxes.filter((it) => it.state !== "rejected" && !it.outline && gripAt(it.box, at, 0));
  const [smallest] = boxes.sort((a, b) => areaOf(a.box) - areaOf(b.box));
  if (!smallest) return answer(file, { points: [{ at, inside: true }] }, view);
  select(targetOf(file, smallest));
  await outlineBoxes(file, [targetOf(file, smallest)]);
}

/** Gets the open photo ready, and then the next. */
function usePrepared(file: string, isInHand: boolean): boolean {
  const { files = [], index = 0 } = opened.value ?? {};
  const prepare = (file: string) => fromPhoto(file, (image) => prepareOutlines({ image }));
  async function getReady(signal: AbortSignal) {
    await ensureOutliner(signal).catch((error) => {
      if (!signal.aborted) toolInHand.value = "box";
      throw error;
    });
    await prepare(file);
    if (!signal.aborted) prepare(files[index + 1] ?? "").catch(report);
    return true;
  }
  return !!useTask((signal) => (isInHand ? getReady(signal) : undefined), [file, isInHand]);
}

/** The outline that a click would give. One question is in flight, and only the latest place waits behind it. */
function usePreview(photo: Job.PhotoView) {
  const [shape, setShape] = useState<Outline>();
  const wanted = useRef<{ file: string; at: Point; view: Box }>(undefined);
  const isAsking = useRef(false);
  async function ask() {
    isAsking.current = true;
    for (let asked: typeof wanted.current; wanted.current && wanted.current !== asked; ) {
      asked = wanted.current;
      const [prompts, { file, view }] = [[{ points: [{ at: asked.at, inside: true }] }], asked];
      const result = await fromPhoto(file, (image) => outline({ image, prompts, view, quick: true }));
      if (wanted.current?.file === file) setShape(result?.outlines[0]?.outline);
    }
  }
  function follow(at?: Point, view?: Box) {
    wanted.current = at && view && !outlinedAt(photo, at) ? { file: photo.file, at, view } : undefined;
    if (!wanted.current) setShape(undefined);
    else if (!isAsking.current)
      ask()
        .catch(report)
        .finally(() => {
          isAsking.current = false;
        });
  }
  useLayoutEffect(() => follow(), [photo, toolInHand.value]);
  return { shape, follow };
}

export function useClickTool(photo: Job.PhotoView): EditorTool {
  const { file } = photo;
  const isReady = usePrepared(file, toolInHand.value === "click");
  const preview = usePreview(photo);
  const [chosenIntent, setIntent] = useState<keyof typeof INTENTS>("object");
  const intent = selection.value ? chosenIntent : "object";
  useLayoutEffect(() => setIntent("object"), [!selection.value]);
  const [waiting, setWaiting] = useState<{ file: string; at: Point }[]>([]);

  function enqueue(at: Point, task: () => Promise<void> | undefined) {
    const click = { file, at };
    setWaiting((clicks) => [...clicks, click]);
    inOrder(async () => task())
      .catch(report)
      .finally(() => setWaiting((clicks) => clicks.filter((other) => other !== click)));
  }

  function tap(at: Point, { adds, removes, view }: Tap) {
    const isOutside = removes || (intent === "remove" && !adds);
    const refines = adds || removes || intent !== "object";
    enqueue(at, () => (refines ? refine(file, at, !isOutside, view) : choose(file, at, view)));
  }

  const overlay = (unit: number) => (
    <g class="outline editing" style={{ color: colourOf(selection.value?.shown.class ?? pen.value ?? 0) }}>
      {selection.value?.shown.outline && <path class="line" d={pathOf(selection.value.shown.outline)} />}
      {preview.shape && <path class="preview" d={pathOf(preview.shape)} />}
      {waiting.map(
        ({ file: its, at: [cx, cy] }, index) =>
          its === file && <circle key={index} cx={cx} cy={cy} r={4 * unit} />,
      )}
    </g>
  );

  const bar = !isReady ? (
    <span class="muted preparing" role="status">
      <OutlinerProgress /> Getting ready to outline…
    </span>
  ) : selection.value ? (
    <Choice<keyof typeof INTENTS>
      label="The next click"
      value={intent}
      options={INTENTS}
      onChange={setIntent}
    />
  ) : (
    <span class="muted">Click an object, or drag a box around it.</span>
  );

  return {
    help: HELP,
    tap,
    hover: isReady && intent === "object" ? preview.follow : undefined,
    drawsBoxes: true,
    onDraw: (box) => enqueue([(box[0] + box[2]) / 2, (box[1] + box[3]) / 2], () => answer(file, { box })),
    overlay,
    bar,
  };
}
