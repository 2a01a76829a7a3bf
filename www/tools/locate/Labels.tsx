import type { Job } from "likeness";
import { IconButton } from "../../ui/Icon.tsx";
import { notify } from "../../ui/notices.tsx";
import { useBlobUrl } from "../../ui/photo.ts";
import { useTask } from "../../ui/useTask.ts";
import { count } from "../../ui/words.ts";
import { choosePen, edit, pen } from "./edits.ts";
import { look } from "./looking.ts";
import { open } from "./view.ts";
import { colourOf, hasExample, isReachable, nameOf, overview, photos } from "./work.ts";

/** With more labels than this, only the one in hand shows its examples, each of which opens a photo. */
const MOST_WITH_EXAMPLES = 4;

/** Each label with its count, and the examples that the next search learns from. */
export function Labels() {
  const { labels, examples } = overview.value;
  const showsExamples = (id: number) => labels.length <= MOST_WITH_EXAMPLES || id === pen.value;
  return (
    <section class="stack labels">
      <div class="row spread">
        <h2 class="eyebrow">What to find</h2>
        <IconButton icon="plus" label="Add a label" onClick={() => choosePen(edit({ addLabel: {} }).class)} />
      </div>
      {labels.map((label, place) => (
        <div class="label" key={label.id}>
          <div class="row">
            <input
              type="radio"
              name="pen"
              aria-label={`Draw new boxes as ${label.name}`}
              title={`Draw new boxes with this label (${place + 1})`}
              style={{ color: colourOf(label.id) }}
              checked={pen.value === label.id}
              onChange={() => choosePen(label.id)}
            />
            <Name key={label.name} {...label} place={place} />
            <output aria-label={`Count of ${label.name}`}>{label.count.toLocaleString("en")}</output>
            <Actions {...label} place={place} />
          </div>
          {showsExamples(label.id) && (
            <div class="examples">
              {examples
                .filter((example) => example.class === label.id)
                .map((example) => (
                  <Example key={`${example.file} ${example.box}`} {...example} />
                ))}
            </div>
          )}
        </div>
      ))}
      {labels.length > 1 && (
        <p class="muted total">
          {count(
            labels.reduce((sum, label) => sum + label.count, 0),
            "box",
            "boxes",
          )}{" "}
          in all
        </p>
      )}
      {!hasExample.value && (
        <p class="muted">
          Draw a box around one object. The boxes that you later accept or reject become examples too.
        </p>
      )}
    </section>
  );
}

type Placed = Job.LabelCount & { place: number };

function Name({ id, name, place }: Placed) {
  return (
    <input
      type="text"
      aria-label={`Name of label ${place + 1}`}
      defaultValue={name}
      onFocus={({ currentTarget }) => currentTarget.select()}
      onChange={({ currentTarget }) => {
        if (currentTarget.value.trim()) edit({ renameLabel: { class: id, name: currentTarget.value } });
        currentTarget.value = nameOf(id);
      }}
    />
  );
}

/** A native menu, which a phone and a screen reader both know. */
function Actions({ id, name, count: boxes, place }: Placed) {
  const { labels } = overview.value;
  const actions: [title: string, action: Job.Edit][] = [];
  if (place > 0) actions.push(["Move up", { reorderLabel: { class: id, to: place - 1 } }]);
  if (place < labels.length - 1) actions.push(["Move down", { reorderLabel: { class: id, to: place + 1 } }]);
  actions.push(["Delete", { deleteLabel: id }]);
  for (const other of labels)
    if (other.id !== id)
      actions.push([`Merge into ${other.name}`, { mergeLabel: { class: id, into: other.id } }]);
  function act({ currentTarget }: { currentTarget: HTMLSelectElement }) {
    const [, action] = actions[currentTarget.selectedIndex - 1] ?? [];
    currentTarget.selectedIndex = 0;
    if (action) edit(action);
    if (action && "deleteLabel" in action && boxes > 0)
      notify(`Deleted ${name} and its ${count(boxes, "box", "boxes")}. Undo brings them back.`);
  }
  return (
    <select class="more" aria-label={`Change the label ${name}`} title="Move, merge or delete" onChange={act}>
      <option hidden>⋯</option>
      {actions.map(([title]) => (
        <option key={title}>{title}</option>
      ))}
    </select>
  );
}

function Example({ file, box, negative }: Job.ChosenExample) {
  const inputs = [photos.value.get(file), isReachable(file)];
  const url = useBlobUrl(useTask((signal) => look(file, { box, longest: 96, signal }), inputs)?.blob);
  const title = `${negative ? "Not this" : "Example"}: ${file}`;
  return (
    <button
      type="button"
      class={negative ? "negative" : undefined}
      title={title}
      aria-label={title}
      onClick={() => open(file)}
    >
      {url && <img src={url} alt="" />}
    </button>
  );
}
