import { IconButton } from "../../ui/Icon.tsx";
import { useKeys } from "../../ui/useKeys.ts";
import { open, openedFile } from "./view.ts";
import { overview, update } from "./work.ts";

/** In the large view, a step back or forth also shows the photo that it changed. */
const travel = (way: "undo" | "redo") => () => {
  const { file } = update((review) => review[way]());
  if (file && openedFile.value && file !== openedFile.value) open(file);
};

const [undo, redo] = [travel("undo"), travel("redo")];

export function History() {
  useKeys({}, { "mod+z": undo, "mod+shift+z": redo, "mod+y": redo });
  return (
    <div class="joined">
      <IconButton repeats icon="undo" label="Undo" disabled={!overview.value.canUndo} onClick={undo} />
      <IconButton repeats icon="redo" label="Redo" disabled={!overview.value.canRedo} onClick={redo} />
    </div>
  );
}
