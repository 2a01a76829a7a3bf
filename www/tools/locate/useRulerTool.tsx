// Setting the scale, by a line of known length.

import type { Point } from "likeness";
import { useLayoutEffect, useState } from "preact/hooks";
import { report } from "../../ui/notices.tsx";
import { distance } from "../../ui/polygons.ts";
import { toolInHand } from "./selection.ts";
import type { EditorTool } from "./tool.ts";
import { configure, settings } from "./work.ts";

export function useRulerTool(file: string): EditorTool {
  const [ends, setEnds] = useState<Point[]>([]);
  useLayoutEffect(() => setEnds([]), [file, toolInHand.value]);
  const [from, to] = ends;
  const pixels = from && to ? distance(from, to) : 0;

  function submit(event: Event) {
    event.preventDefault();
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    const [length, unit] = [Number(fields.get("length")), String(fields.get("unit")).trim()];
    if (!(length > 0) || !unit) return report("Give the line's length, above 0, and its unit.");
    configure({ scale: { length: length / pixels, unit } });
    toolInHand.value = "box";
  }

  return {
    help: "Arrows move the crosshair, and Space sets each end of a line whose length you know.",
    tap: (at) => setEnds(ends.length === 1 ? [...ends, at] : [at]),
    grab: (at) => (end) => end && setEnds([at, end]),
    overlay: () => (
      <g class="outline editing">
        <path class="halo" d={ends.length > 0 ? `M${ends.join(" ")}` : ""} />
        <path class="line" d={ends.length > 0 ? `M${ends.join(" ")}` : ""} />
        <path class="vertices" d={ends.map((end) => `M${end}h0`).join("")} />
      </g>
    ),
    bar:
      pixels > 0 ? (
        <form class="scale" onSubmit={submit}>
          <span class="muted">{pixels.toFixed(1)} px are</span>
          <input type="number" name="length" aria-label="Length" step="any" min="0" required />
          <input
            type="text"
            name="unit"
            aria-label="Unit"
            defaultValue={settings.value.scale?.unit ?? "mm"}
            required
          />
          <button type="submit">Set</button>
        </form>
      ) : (
        <span class="muted">
          Drag along something whose length you know. The scale holds for every photo.
        </span>
      ),
  };
}
