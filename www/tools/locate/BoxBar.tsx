import type { Job } from "likeness";
import type { ComponentChildren } from "preact";
import { Icon } from "../../ui/Icon.tsx";
import { canOutline } from "../../ui/model.tsx";
import { SearchButton } from "./SearchButton.tsx";
import { canSearch } from "./search.ts";
import { labels, settings } from "./work.ts";

interface Props {
  shown: Job.Shown | undefined;
  onRule(accept: boolean): void;
  onLabel(label: number): void;
  onOutline(): void;
  /** The controls of the tool in hand. */
  children: ComponentChildren;
}

const KEYS = {
  Enter: "done",
  A: "accept",
  R: "reject",
  S: "select",
  B: "new box",
  "1–9": "label",
  "Shift + drag": "pan",
};

/** The next thing to do: box an example, start the search, or rule on the selected box. */
export function BoxBar({ shown, onRule, onLabel, onOutline, children }: Props) {
  const hasSearched = settings.value.search !== undefined;
  return (
    <div class="toolbar box-bar">
      {children}
      {!children && !canSearch.value && (
        <strong class="call">Drag a box around the object that you want to find.</strong>
      )}
      {shown && <Ruling shown={shown} onRule={onRule} onLabel={onLabel} />}
      {shown && !children && (canOutline || shown.outline) && (
        <button
          type="button"
          title="Outline the object in this box, or take its outline away (T)"
          onClick={onOutline}
        >
          <Icon name={shown.outline ? "box" : "wand"} /> {shown.outline ? "Box only" : "Outline"}
        </button>
      )}
      {canSearch.value && !hasSearched && <SearchButton primary />}
      {!children && canSearch.value && hasSearched && !shown && <Keys />}
    </div>
  );
}

function Keys() {
  return (
    <>
      <span class="muted">Drag to draw a box, or select one.</span>
      {Object.entries(KEYS).map(([key, action]) => (
        <span key={key} class="muted key">
          <kbd>{key}</kbd> {action}
        </span>
      ))}
    </>
  );
}

function Ruling({ shown, onRule, onLabel }: Pick<Props, "onRule" | "onLabel"> & { shown: Job.Shown }) {
  const { state, score } = shown;
  return (
    <>
      {labels.value.length > 1 && (
        <select
          aria-label="Label of this box"
          onChange={({ currentTarget }) => onLabel(Number(currentTarget.value))}
        >
          {labels.value.map(({ id, name }) => (
            <option key={id} value={id} selected={id === shown.class}>
              {name}
            </option>
          ))}
        </select>
      )}
      <span class="muted hint" role="status">
        {score !== undefined && `${state}, ${score.toFixed(2)}`}
      </span>
      {state !== "accepted" && (
        <button type="button" onClick={() => onRule(true)}>
          <Icon name="check" /> Accept
        </button>
      )}
      {state !== "rejected" && (
        <button type="button" onClick={() => onRule(false)}>
          <Icon name="close" /> {shown.removable ? "Remove" : "Reject"}
        </button>
      )}
    </>
  );
}
