// A hundred boxes at a glance, the least certain first, to be ruled on by selection.

import { signal } from "@preact/signals";
import type { Box, Job } from "likeness";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { inside, rectOf } from "../../ui/boxes.ts";
import { Icon, IconButton } from "../../ui/Icon.tsx";
import { report } from "../../ui/notices.tsx";
import { useKeys } from "../../ui/useKeys.ts";
import { count } from "../../ui/words.ts";
import { activity } from "./activity.ts";
import { edit, newGroup } from "./edits.ts";
import { look } from "./looking.ts";
import { chosenLabel, open } from "./view.ts";
import { colourOf, items, job, labels, nameOf, overview } from "./work.ts";

export const STATES: Record<Job.State, string> = {
  suggested: "To review",
  accepted: "Accepted",
  rejected: "Rejected",
};
export const stateFilter = signal<Job.State>("suggested");

const PAGE = 100;
const SIDE = 128;
/** A crop is this many times as wide as its box, to show whether the box fits. */
const CONTEXT = 1.5;
/** The most pixels on a side of the picture that a photo's crops are cut from. */
const LONGEST = 4096;

const keyOf = ({ file, box, class: label }: Job.Target) => `${file} ${box} ${label}`;

/** The square that a box's crop shows. */
function surround([x0, y0, x1, y1]: Box): Box {
  const [x, y, half] = [(x0 + x1) / 2, (y0 + y1) / 2, (CONTEXT * Math.max(x1 - x0, y1 - y0)) / 2];
  return [x - half, y - half, x + half, y + half];
}

/** Paints the crops of one photo from a single decoding. */
async function paint(
  file: string,
  crops: [Job.Target, HTMLCanvasElement][],
  signal: AbortSignal,
): Promise<void> {
  const [width, height] = items.value.get(file)?.size ?? [1, 1];
  const squares = crops.map(([{ box }]) => surround(box));
  const edges = [0, 1, 2, 3].map((side) =>
    Math[side < 2 ? "min" : "max"](...squares.map((box) => box[side] as number)),
  );
  const box = inside(edges as Box, { width, height });
  const region = rectOf(box);
  const zoom = SIDE / Math.min(...squares.map((square) => rectOf(square).width));
  const longest = Math.min(LONGEST, Math.ceil(zoom * Math.max(region.width, region.height)));
  const picture = await look(file, { box, longest, signal });
  if (!picture) return;
  const bitmap = await createImageBitmap(picture.blob);
  for (const [target, canvas] of crops) {
    const [context, square] = [
      canvas.getContext("2d") as CanvasRenderingContext2D,
      rectOf(surround(target.box)),
    ];
    const [scale, { x, y, width, height }] = [SIDE / square.width, rectOf(target.box)];
    context.setTransform(scale, 0, 0, scale, -square.x * scale, -square.y * scale);
    context.drawImage(bitmap, region.x, region.y, region.width, region.height);
    for (const [strokeStyle, pixels] of [
      ["#0008", 5],
      [colourOf(target.class), 3],
    ] as const)
      Object.assign(context, { strokeStyle, lineWidth: pixels / scale }).strokeRect(x, y, width, height);
    canvas.dataset.painted = "";
  }
  bitmap.close();
}

export function Crops() {
  const [state, label] = [stateFilter.value, chosenLabel.value];
  const [skip, setSkip] = useState(0);
  const [rulings, setRulings] = useState(0);
  const [chosen, choose] = useState<ReadonlySet<string>>(new Set());
  const [painted, setPainted] = useState<Job.Target[]>();
  // While a search runs, only the user's own rulings change the page, so nothing moves under the pointer.
  const moment = activity.value ? rulings : overview.value;
  const [entries = [], total = 0] = useMemo(
    () => job()?.leastCertain(state, label, skip, PAGE) ?? [],
    [state, label, skip, moment],
  );
  const targets = useMemo(() => entries.map(([target]) => target), [entries.map(([it]) => keyOf(it)).join()]);
  useEffect(() => setSkip(0), [state, label]);
  useEffect(() => setSkip(skip < total ? skip : Math.max(0, skip - PAGE)), [total]);

  const grid = useRef<HTMLUListElement>(null);
  useEffect(() => {
    const running = new AbortController();
    const canvases = [...(grid.current?.querySelectorAll("canvas") ?? [])];
    const crops = targets.map((target, index): [Job.Target, HTMLCanvasElement] => [
      target,
      canvases[index] as HTMLCanvasElement,
    ]);
    const blank = crops.filter(([, canvas]) => !("painted" in canvas.dataset));
    const painting = [...new Set(blank.map(([{ file }]) => file))].map((file) =>
      paint(
        file,
        blank.filter(([target]) => target.file === file),
        running.signal,
      ),
    );
    Promise.all(painting).then(() => setPainted(targets), report);
    return () => running.abort();
  }, [targets]);

  const anchor = useRef(0);
  function toggle(index: number, asRange: boolean) {
    const [next, isOn] = [new Set(chosen), !chosen.has(keyOf(targets[index] as Job.Target))];
    const from = asRange ? anchor.current : index;
    for (const target of targets.slice(Math.min(from, index), Math.max(from, index) + 1))
      next[isOn ? "add" : "delete"](keyOf(target));
    anchor.current = index;
    choose(next);
  }
  const selected = targets.filter((target) => chosen.has(keyOf(target)));
  const rest = targets.filter((target) => !chosen.has(keyOf(target)));
  function rule(...actions: Job.Edit[]) {
    const group = newGroup();
    for (const action of actions) edit(action, group);
    choose(new Set());
    setRulings(rulings + 1);
  }
  useKeys({
    a: () => rule({ accept: selected }),
    r: () => rule({ reject: selected }),
    "mod+a": () => choose(new Set(targets.map(keyOf))),
    escape: () => choose(new Set()),
  });

  return (
    <>
      <div class="crops">
        {total === 0 && <p class="muted absent">No box fits these filters.</p>}
        <ul ref={grid} aria-label="Boxes">
          {entries.map(([target, score], index) => (
            <li key={keyOf(target)}>
              <button
                type="button"
                aria-pressed={chosen.has(keyOf(target))}
                aria-label={`${nameOf(target.class)} ${score?.toFixed(2) ?? ""} in ${target.file}`}
                title={`${nameOf(target.class)} in ${target.file}. Double-click to open it.`}
                onClick={({ shiftKey }) => toggle(index, shiftKey)}
                onDblClick={() => open(target.file, target)}
              >
                <canvas width={SIDE} height={SIDE} />
                {score !== null && <span>{score.toFixed(2)}</span>}
              </button>
            </li>
          ))}
        </ul>
      </div>
      <div class="toolbar box-bar">
        <div class="joined">
          <IconButton
            repeats
            icon="back"
            label="Previous boxes"
            disabled={skip === 0}
            onClick={() => setSkip(skip - PAGE)}
          />
          <span class="muted">
            {total > 0 && `${skip + 1}–${skip + targets.length} of ${total.toLocaleString("en")}`}
          </span>
          <IconButton
            repeats
            icon="forward"
            label="Next boxes"
            disabled={skip + PAGE >= total}
            onClick={() => setSkip(skip + PAGE)}
          />
        </div>
        {selected.length > 0 ? (
          <Rulings targets={selected} onRule={rule} />
        ) : (
          total > 0 && <span class="muted hint">Select the wrong ones.</span>
        )}
        {state === "suggested" && rest.length > 0 && (
          <button
            type="button"
            class="primary"
            disabled={painted !== targets}
            onClick={() => rule({ reject: selected }, { accept: rest })}
          >
            {selected.length > 0
              ? `Reject ${selected.length}, accept the rest`
              : `Accept ${count(rest.length, "box", "boxes")}`}
          </button>
        )}
      </div>
    </>
  );
}

function Rulings({ targets, onRule }: { targets: Job.Target[]; onRule(action: Job.Edit): void }) {
  const state = targets[0]?.state;
  return (
    <>
      {labels.value.length > 1 && (
        <select
          aria-label="Label of these boxes"
          onChange={({ currentTarget }) =>
            onRule({ relabel: { targets, class: Number(currentTarget.value) } })
          }
        >
          <option hidden>Relabel</option>
          {labels.value.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      )}
      {state !== "accepted" && (
        <button type="button" onClick={() => onRule({ accept: targets })}>
          <Icon name="check" /> Accept
        </button>
      )}
      {state !== "rejected" && (
        <button type="button" onClick={() => onRule({ reject: targets })}>
          <Icon name="close" /> Reject
        </button>
      )}
    </>
  );
}
