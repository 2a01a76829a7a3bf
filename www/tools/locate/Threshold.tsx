import { Icon } from "../../ui/Icon.tsx";
import { count } from "../../ui/words.ts";
import { edit } from "./edits.ts";
import { configure, overview, threshold } from "./work.ts";

export function Threshold() {
  const { suggestions: boxes, toReview: photos, scores } = overview.value;
  // On a log scale, since weak candidates far outnumber the rest.
  const bars = scores.map((number) => Math.log1p(number) / Math.log1p(Math.max(1, ...scores)));
  return (
    <section class="stack">
      <div class="row spread">
        <h2 class="eyebrow">Threshold</h2>
        <strong>{threshold.value.toFixed(2)}</strong>
      </div>
      <div class="threshold">
        <svg
          viewBox={`0 0 ${bars.length} 1`}
          preserveAspectRatio="none"
          role="img"
          aria-label="Scores of the undecided boxes"
        >
          {bars.map((height, bin) => (
            <rect
              key={bin}
              class={(bin + 0.5) / bars.length >= threshold.value ? "above" : undefined}
              x={bin + 0.1}
              y={1 - height}
              width="0.8"
              height={height}
            />
          ))}
        </svg>
        <input
          type="range"
          aria-label="Threshold"
          min="0"
          max="1"
          step="0.01"
          value={threshold.value}
          onInput={({ currentTarget }) => configure({ threshold: currentTarget.valueAsNumber })}
        />
      </div>
      <p class="muted">
        {boxes > 0
          ? `${count(boxes, "box", "boxes")} to review, in ${count(photos, "photo")}`
          : "No boxes to review"}
      </p>
      <Quality />
      <button type="button" disabled={boxes === 0} onClick={() => edit({ ruleOnAll: { accept: true } })}>
        <Icon name="check" /> Accept all above the threshold
      </button>
    </section>
  );
}

/** Precision and recall, which follow the threshold. */
function Quality() {
  const { photos, found, objects, right } = overview.value.quality;
  if (found + objects === 0) return null;
  const share = (of: number) => (of > 0 ? `${Math.round((100 * right) / of)}%` : "–");
  return (
    <p
      class="muted"
      title="On the photos that you have finished, as they were searched before they were learned from"
    >
      Precision {share(found)}, recall {share(objects)} on {count(photos, "finished photo")}
    </p>
  );
}
