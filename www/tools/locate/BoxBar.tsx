import { Icon } from "../../ui/Icon.tsx";
import { type AnyMark, kindOf } from "./marks.ts";
import { SearchButton } from "./SearchButton.tsx";
import { hasExample, labels, settings } from "./work.ts";

interface Props {
  mark: AnyMark | undefined;
  onRule(accept: boolean): void;
  onLabel(label: number): void;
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
export function BoxBar({ mark, onRule, onLabel }: Props) {
  const hasSearched = settings.value.search !== undefined;
  return (
    <div class="toolbar box-bar">
      {!hasExample.value && <strong class="call">Drag a box around the object that you want to find.</strong>}
      {mark && <Ruling mark={mark} onRule={onRule} onLabel={onLabel} />}
      {hasExample.value && !hasSearched && <SearchButton primary />}
      {hasExample.value && hasSearched && !mark && <Keys />}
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

function Ruling({ mark, onRule, onLabel }: Props & { mark: AnyMark }) {
  const kind = kindOf(mark);
  return (
    <>
      {labels.value.length > 1 && (
        <select
          aria-label="Label of this box"
          onChange={({ currentTarget }) => onLabel(currentTarget.selectedIndex)}
        >
          {labels.value.map((name, index) => (
            <option key={name} selected={index === mark.class}>
              {name}
            </option>
          ))}
        </select>
      )}
      <span class="muted" role="status">
        {mark.score !== undefined && `${kind}, ${mark.score.toFixed(2)}`}
      </span>
      {kind !== "accepted" && (
        <button type="button" onClick={() => onRule(true)}>
          <Icon name="check" /> Accept
        </button>
      )}
      {kind !== "rejected" && (
        <button type="button" onClick={() => onRule(false)}>
          <Icon name="close" /> {mark.score === undefined ? "Remove" : "Reject"}
        </button>
      )}
    </>
  );
}
