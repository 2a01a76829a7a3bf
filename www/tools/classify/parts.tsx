// Small pieces that several of the cards share.

import { type Box, preview } from "likeness";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { readable } from "../../ui/database.ts";
import { Icon } from "../../ui/Icon.tsx";
import { useBlobUrl } from "../../ui/photo.ts";
import { useTask } from "../../ui/useTask.ts";
import { count } from "../../ui/words.ts";
import { relabel, undo, undoable } from "./edits.ts";
import { classNames, type Entry, files } from "./state.ts";
import { noteProblem, problems } from "./training.ts";

const AT_A_TIME = 24;

export const percent = (share: number) => `${Math.round(100 * share)}%`;

/** An entry's preview, or that of a box in it. */
export function usePreview({ id }: Entry, longest: number, box?: Box) {
  const file = files.get(id);
  const shown = useTask(
    (signal) =>
      file &&
      preview(readable(file), { longest, box, signal }).catch((error) => {
        if (!signal.aborted) noteProblem(id, error.message);
        return undefined;
      }),
    [file, box],
  );
  return { ...shown, url: useBlobUrl(shown?.blob) };
}

export function Thumbnail({ entry, box }: { entry: Entry; box?: Box }) {
  const { url } = usePreview(entry, 240, box);
  return (
    <span class="tile-image" title={entry.path}>
      {url && <img src={url} alt="" draggable={false} />}
    </span>
  );
}

interface TilesProps<Item> {
  items: Item[];
  atFirst?: number;
  children(item: Item): ComponentChildren;
}

/** A grid that shows its items a few at a time. */
export function Tiles<Item>({ items, atFirst = AT_A_TIME, children }: TilesProps<Item>) {
  const [limit, setLimit] = useState(atFirst);
  return (
    <>
      <ul class="tiles">{items.slice(0, limit).map(children)}</ul>
      {items.length > limit && (
        <button type="button" onClick={() => setLimit(limit + 2 * AT_A_TIME)}>
          Show more ({items.length - limit} left)
        </button>
      )}
    </>
  );
}

interface LabelMenuProps {
  title: string;
  labels: string[];
  value: string;
  onChange(label: string): void;
}

export function LabelMenu({ title, labels, value, onChange }: LabelMenuProps) {
  const options = labels.includes(value) ? labels : [value, ...labels];
  return (
    <select aria-label={title} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
      {options.map((label) => (
        <option key={label} value={label}>
          {label}
        </option>
      ))}
    </select>
  );
}

interface ClassMenuProps {
  entry: Entry;
  value: string;
  /** A button to go beside the menu. */
  children: ComponentChildren;
}

/** Gives an entry another class. */
export function ClassMenu({ entry, value, children }: ClassMenuProps) {
  return (
    <div class="answer">
      <LabelMenu
        labels={classNames.value}
        value={value}
        title={`Class of ${entry.path}`}
        onChange={(label) => relabel(entry, label)}
      />
      {children}
    </div>
  );
}

interface NameFormProps {
  label: string;
  initial?: string;
  /** What the button says for a name. */
  action(name: string): string;
  onSubmit(name: string): void;
}

export function NameForm({ label, initial = "", action, onSubmit }: NameFormProps) {
  const [text, setText] = useState(initial);
  const name = text.trim().normalize();
  function submit(event: Event) {
    event.preventDefault();
    setText(initial);
    onSubmit(name);
  }
  return (
    <form class="row name-form" onSubmit={submit}>
      <input
        type="text"
        aria-label={label}
        placeholder={label}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <button type="submit" disabled={name === initial || name === ""}>
        {action(name)}
      </button>
    </form>
  );
}

export function Undo() {
  if (!undoable.value) return null;
  return (
    <div class="row spread undo" role="status">
      <span>{undoable.value.text}</span>
      <button type="button" onClick={undo}>
        <Icon name="undo" /> Undo
      </button>
    </div>
  );
}

export function Unreadable({ among }: { among: Entry[] }) {
  const bad = among.filter(({ id }) => problems.value.has(id));
  if (bad.length === 0) return null;
  return (
    <details class="muted">
      <summary>{count(bad.length, "file")} could not be read</summary>
      {bad.map(({ id, path }) => (
        <p key={id}>
          {path}: {problems.value.get(id)}
        </p>
      ))}
    </details>
  );
}
