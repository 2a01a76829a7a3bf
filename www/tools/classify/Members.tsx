// One class: its name and its images.

import { Dialog } from "../../ui/Dialog.tsx";
import { IconButton } from "../../ui/Icon.tsx";
import { PickButton } from "../../ui/PickButton.tsx";
import { relabel, renameClass } from "./edits.ts";
import { receive } from "./intake.ts";
import { ClassMenu, NameForm, Thumbnail, Tiles, Undo } from "./parts.tsx";
import { classNames, type Entry } from "./state.ts";

export function Members({ label, members, onClose }: { label: string; members: Entry[]; onClose(): void }) {
  function rename(name: string | undefined) {
    onClose();
    if (name !== label) renameClass(label, name);
  }
  return (
    <Dialog wide title={label} onClose={onClose}>
      <div class="row spread">
        <NameForm
          label="Name of the class"
          initial={label}
          action={(name) => (name !== label && classNames.value.includes(name) ? "Merge" : "Rename")}
          onSubmit={rename}
        />
        <div class="row">
          <PickButton multiple onFiles={(files) => receive(files, { label })}>
            Add images
          </PickButton>
          <button type="button" onClick={() => rename(undefined)}>
            Remove the class
          </button>
        </div>
      </div>
      <Undo />
      <Tiles items={members}>{(entry) => <Member key={entry.id} entry={entry} />}</Tiles>
    </Dialog>
  );
}

export function Member({ entry }: { entry: Entry }) {
  return (
    <li>
      <Thumbnail entry={entry} />
      <ClassMenu entry={entry} value={entry.label as string}>
        <IconButton icon="close" label={`Remove ${entry.path}`} onClick={() => relabel(entry, undefined)} />
      </ClassMenu>
    </li>
  );
}
