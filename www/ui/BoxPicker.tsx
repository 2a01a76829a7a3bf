import type { Box } from "likeness";
import type { ComponentChildren } from "preact";
import { BoxEditor } from "./BoxEditor.tsx";
import type { Photo } from "./photo.ts";

interface Props {
  photo: Photo;
  box: Box | undefined;
  /** Called when a drag ends; with undefined after Delete, or a click outside the box. */
  onBox(box: Box | undefined): void;
  /** SVG over the photo, in its pixels. */
  children?: ComponentChildren;
}

/** An image with at most one box. It is 4:3 unless its class is given another height. */
export function BoxPicker({ photo, box, onBox, children }: Props) {
  return (
    <div class="box-picker">
      <BoxEditor
        key={photo}
        photo={photo}
        boxes={box ? [{ box }] : []}
        selected={box && 0}
        onSelect={(index) => box && index === undefined && onBox(undefined)}
        onDraw={onBox}
        onChange={(_, changed) => onBox(changed)}
        onRemove={() => onBox(undefined)}
      >
        {children}
      </BoxEditor>
    </div>
  );
}
