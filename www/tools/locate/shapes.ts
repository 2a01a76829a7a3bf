import type { Job, Point } from "likeness";
import { areaOf, gripAt } from "../../ui/boxes.ts";
import { contains } from "../../ui/polygons.ts";
import type { Shape } from "../../ui/Shapes.tsx";
import { targetOf } from "./edits.ts";
import { colourOf } from "./work.ts";

export const shapeOf = ({ box, outline, state, class: label }: Job.Shown): Shape => ({
  box,
  outline,
  kind: state,
  colour: colourOf(label),
});

/** The boxes that count: all but the rejected. */
export const objectsIn = ({ boxes }: Job.PhotoView) => boxes.filter(({ state }) => state !== "rejected");

/** The smallest outlined object at a point. */
export function outlinedAt({ file, boxes }: Job.PhotoView, at: Point): Job.Target | undefined {
  const under = boxes.filter(
    ({ box, outline, state }) =>
      state !== "rejected" && outline && gripAt(box, at, 0) && contains(outline, at),
  );
  const smallest = under.sort((a, b) => areaOf(a.box) - areaOf(b.box))[0];
  return smallest && targetOf(file, smallest);
}
