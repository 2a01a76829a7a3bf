import type { Job } from "likeness";
import type { Shape } from "../../ui/Shapes.tsx";
import { colourOf } from "./work.ts";

export const shapeOf = ({ box, outline, state, class: label }: Job.Shown): Shape => ({
  box,
  outline,
  kind: state,
  colour: colourOf(label),
});

/** The boxes that count: all but the rejected. */
export const objectsIn = ({ boxes }: Job.PhotoView) => boxes.filter(({ state }) => state !== "rejected");
