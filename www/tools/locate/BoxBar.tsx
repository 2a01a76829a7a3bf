import { Icon } from "../../ui/Icon.tsx";
import { type AnyMark, kindOf } from "./marks.ts";
import { hasExample, labels } from "./work.ts";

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

/** What can be done to the selected box, or else a hint. */
export function BoxBar({ mark, onRule, onLabel }: Props) {
  if (!mark) {
    return (
      <div class="toolbar box-bar">
        {hasExample.value ? (
          <>
            <span class="muted">Drag to draw a box, or select one.</span>
            {Object.entries(KEYS).map(([key, action]) => (
              <span key={key} class="muted key">
                <kbd>{key}</kbd> {action}
              </span>
            ))}
          </>
        ) : (
          <strong class="call">Drag a box around the object that you want to find.</strong>
        )}
      </div>
    );
  }
  const kind = kindOf(mark);
  return (
    <div class="toolbar box-bar">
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
      <span class="muted" role="status">
        {mark.score === undefined ? "drawn" : `${kind}, ${mark.score.toFixed(2)}`}
      </span>
      <button type="button" disabled={kind === "accepted"} onClick={() => onRule(true)}>
        <Icon name="check" /> Accept
      </button>
      <button type="button" disabled={kind === "rejected"} onClick={() => onRule(false)}>
        <Icon name="close" /> {mark.score === undefined ? "Remove" : "Reject"}
      </button>
    </div>
  );
}
