import { computed } from "@preact/signals";
import { Icon } from "../../ui/Icon.tsx";
import { count } from "../../ui/words.ts";
import { ruleOnAll } from "./edits.ts";
import { candidates } from "./marks.ts";
import { configure, itemList, remaining, threshold } from "./work.ts";

const BINS = 40;

/** Bar heights in 0..1, on a log scale: weak candidates far outnumber the rest. */
const bars = computed(() => {
  const counts = new Array<number>(BINS).fill(0);
  for (const { score = 1 } of itemList.value.flatMap(candidates)) {
    const bin = Math.min(BINS - 1, Math.floor(score * BINS));
    counts[bin] = (counts[bin] ?? 0) + 1;
  }
  const tallest = Math.log1p(Math.max(1, ...counts));
  return counts.map((number) => Math.log1p(number) / tallest);
});

export function Threshold() {
  const { boxes, photos } = remaining.value;
  return (
    <section class="stack">
      <div class="row spread">
        <h2 class="eyebrow">Threshold</h2>
        <strong>{threshold.value.toFixed(2)}</strong>
      </div>
      <div class="threshold">
        <svg
          viewBox={`0 0 ${BINS} 1`}
          preserveAspectRatio="none"
          role="img"
          aria-label="Scores of the undecided boxes"
        >
          {bars.value.map((height, bin) => (
            <rect
              key={bin}
              class={(bin + 0.5) / BINS >= threshold.value ? "above" : undefined}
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
      <button type="button" disabled={boxes === 0} onClick={() => ruleOnAll(itemList.value, false)}>
        <Icon name="check" /> Accept all above the threshold
      </button>
    </section>
  );
}
