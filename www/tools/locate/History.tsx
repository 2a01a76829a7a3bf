import { IconButton } from "../../ui/Icon.tsx";
import { useKeys } from "../../ui/useKeys.ts";
import { future, past, redo, undo } from "./edits.ts";
import { open, opened } from "./view.ts";

/** In the large view, a step back or forth also shows the photo that it changed. */
const showing = (travel: typeof undo) => () => {
  const file = travel();
  if (file && opened.value) open(file);
};

export function History() {
  useKeys({ "mod+z": showing(undo), "mod+shift+z": showing(redo), "mod+y": showing(redo) });
  return (
    <div class="joined">
      <IconButton icon="undo" label="Undo" disabled={past.value.length === 0} onClick={showing(undo)} />
      <IconButton icon="redo" label="Redo" disabled={future.value.length === 0} onClick={showing(redo)} />
    </div>
  );
}
