import type { Swatch } from "likeness";
import { Icon } from "../../ui/Icon.tsx";
import { Setting } from "./Figures.tsx";
import { pointedAt } from "./state.ts";

const point = (index?: number) => () => {
  pointedAt.value = index;
};

/** The largest flows. Pointing at one, or giving it the focus, lights up its pixels. */
export function Swatches({ swatches }: { swatches: Swatch[] }) {
  return (
    <section class="stack">
      <div class="row card-head">
        <h2 class="eyebrow">The largest flows · point at one</h2>
        <Setting
          name="jointMetric"
          label="How colours move"
          options={[
            ["sqeuclidean", "All colours shift together"],
            ["euclidean", "Shared colours stay put"],
          ]}
        />
      </div>
      {swatches.length === 0 && <p class="muted">No colour moved noticeably.</p>}
      <div class="swatches">
        {swatches.map(({ share, from, to, text }, index) => (
          <button
            key={index}
            type="button"
            onPointerEnter={point(index)}
            onFocus={point(index)}
            onClick={point(index)}
            onPointerLeave={point()}
            onBlur={point()}
          >
            <i style={{ background: from }} />
            <Icon name="forward" />
            <i style={{ background: to }} />
            <span>
              <strong>{share < 0.005 ? "<1" : Math.round(100 * share)}%</strong> {text}
            </span>
          </button>
        ))}
      </div>
    </section>
  );
}
