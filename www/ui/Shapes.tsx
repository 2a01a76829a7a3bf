// Boxes and outlines as SVG, in the pixels of their image.

import type { Box } from "likeness";
import { cornersOf, pathOf, rectOf } from "./boxes.ts";

export interface Shape {
  box: Box;
  outline?: number[][];
  caption?: string;
  colour?: string;
  /** A class for its look. */
  kind?: string;
}

/** More shapes than this get thin lines with no halo, which would hide small objects. */
const MOST_WITH_HALOS = 150;

/** Any number of shapes, as one path for each look: an element for each would make a crowd slow. */
export function Shapes({
  shapes,
  mostWithHalos = MOST_WITH_HALOS,
}: {
  shapes: Shape[];
  mostWithHalos?: number;
}) {
  const looks = new Map<string, Shape[]>();
  for (const shape of shapes) {
    const look = `${shape.kind} ${shape.colour}`;
    (looks.get(look) ?? looks.set(look, []).get(look))?.push(shape);
  }
  const isDense = shapes.length > mostWithHalos;
  return [...looks].map(([look, alike]) => {
    const { kind = "", colour } = alike[0] as Shape;
    const d = alike.map(({ box, outline }) => pathOf(outline ?? cornersOf(box))).join("");
    return (
      <g key={look} class={`outline ${kind} ${isDense ? "dense" : ""}`} style={{ color: colour }}>
        {!isDense && <path class="halo" d={d} />}
        <path class="line" d={d} />
      </g>
    );
  });
}

/** A box with handles at its corners. */
export function Handled({ box, colour, kind = "", unit }: Shape & { unit: number }) {
  const [x0, y0, x1, y1] = box;
  return (
    <g class={`outline selected ${kind}`} style={{ color: colour }}>
      <rect class="halo" {...rectOf(box)} />
      <rect class="line" {...rectOf(box)} />
      {[x0, x1].flatMap((cx) =>
        [y0, y1].map((cy) => <circle key={`${cx} ${cy}`} cx={cx} cy={cy} r={4.5 * unit} />),
      )}
    </g>
  );
}

export function Caption({ box: [x0, y0], caption, kind = "", unit }: Shape & { unit: number }) {
  return (
    <g class={`outline ${kind}`}>
      <text transform={`translate(${x0} ${y0}) scale(${unit})`} x="5" y={y0 < 20 * unit ? 16 : -7}>
        {caption}
      </text>
    </g>
  );
}
