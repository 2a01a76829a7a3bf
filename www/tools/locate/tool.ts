import type { Box } from "likeness";
import type { ComponentChildren } from "preact";
import type { Tool } from "../../ui/useGestures.ts";

/** A tool of the photo editor, with what it shows under the photo. */
export interface EditorTool extends Tool {
  bar: ComponentChildren;
  /** Takes a box that was dragged. */
  onDraw?(box: Box): void;
}
