import { IconButton } from "../../ui/Icon.tsx";
import { useBlobUrl } from "../../ui/photo.ts";
import { useTask } from "../../ui/useTask.ts";
import { activity } from "./activity.ts";
import { addLabel, pen, removeLabel, renameLabel } from "./edits.ts";
import { colourOf, type Lesson } from "./marks.ts";
import { look } from "./measure.ts";
import { open } from "./view.ts";
import { itemList, labels, lessons, photos } from "./work.ts";

/** Each label, with the examples that the next search learns from. */
export function Labels() {
  const used = new Set(itemList.value.flatMap(({ decided }) => decided.map((mark) => mark.class)));
  return (
    <section class="stack">
      <div class="row spread">
        <h2 class="eyebrow">What to find</h2>
        <IconButton icon="plus" label="Add a label" onClick={addLabel} />
      </div>
      {labels.value.map((name, index) => (
        <div class="label" key={index}>
          <div class="row">
            <input
              type="radio"
              name="pen"
              aria-label={`Draw new boxes as ${name}`}
              title={`Draw new boxes with this label (${index + 1})`}
              style={{ color: colourOf(index) }}
              checked={pen.value === index}
              onChange={() => {
                pen.value = index;
              }}
            />
            <Name key={name} name={name} index={index} />
            {!used.has(index) && (
              <IconButton
                icon="trash"
                label={`Remove the label ${name}`}
                disabled={!!activity.value}
                onClick={() => removeLabel(index)}
              />
            )}
          </div>
          <div class="examples">
            {lessons.value
              .filter(({ decision }) => decision.class === index)
              .map((lesson) => (
                <Example key={`${lesson.file} ${lesson.decision.box}`} {...lesson} />
              ))}
          </div>
        </div>
      ))}
      {used.size === 0 && (
        <p class="muted">
          Draw a box around one object. The boxes that you later accept or reject become examples too.
        </p>
      )}
    </section>
  );
}

function Name({ name, index }: { name: string; index: number }) {
  return (
    <input
      type="text"
      aria-label={`Name of label ${index + 1}`}
      defaultValue={name}
      onFocus={({ currentTarget }) => currentTarget.select()}
      onChange={({ currentTarget }) => {
        renameLabel(index, currentTarget.value);
        currentTarget.value = labels.value[index] ?? name;
      }}
    />
  );
}

function Example({ file, decision: { box, rejected } }: Lesson) {
  const crop = useTask((signal) => look(file, { box, longest: 96, signal }), [photos.value.get(file)]);
  const url = useBlobUrl(crop?.blob);
  const title = `${rejected ? "Not this" : "Example"}: ${file}`;
  return (
    <button
      type="button"
      class={rejected ? "negative" : undefined}
      title={title}
      aria-label={title}
      onClick={() => open(file)}
    >
      {url && <img src={url} alt="" />}
    </button>
  );
}
