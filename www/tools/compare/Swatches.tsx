import type { Swatch } from "likeness";
import { Icon } from "../../ui/Icon.tsx";
import { pointedAt } from "./state.ts";

const point = (index?: number) => () => {
  pointedAt.value = index;
};

/** The largest flows. Pointing at one, or giving it the focus, lights up its pixels. */
export function Swatches({ swatches }: { swatches: Swatch[] }) {
  if (swatches.length === 0) return null;
  return (
    <section class="stack">
      <h2 class="eyebrow">The largest flows · point at one to see its pixels</h2>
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
