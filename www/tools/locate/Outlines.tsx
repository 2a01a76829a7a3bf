import { Icon, IconButton } from "../../ui/Icon.tsx";
import { canOutline, OutlinerProgress } from "../../ui/model.tsx";
import { count } from "../../ui/words.ts";
import { activity } from "./activity.ts";
import { outlineAll } from "./outlining.ts";
import { toolInHand } from "./selection.ts";
import { configure, overview, settings } from "./work.ts";

/** Outlines for the whole folder, and the scale at which they are measured. */
export function Outlines() {
  const [{ unoutlined }, { scale }] = [overview.value, settings.value];
  const offersOutlines = canOutline && unoutlined > 0;
  if (!offersOutlines && !scale) return null;
  return (
    <section class="stack" aria-label="Outlines">
      {offersOutlines && (
        <button type="button" disabled={!!activity.value} onClick={outlineAll}>
          <Icon name="wand" /> Outline {count(unoutlined, "accepted box", "accepted boxes")}
        </button>
      )}
      {toolInHand.value !== "click" && <OutlinerProgress />}
      {scale && (
        <div class="row spread">
          <span class="muted">
            A pixel is {Number(scale.length.toPrecision(4))} {scale.unit}
          </span>
          <IconButton
            icon="close"
            label="Measure in pixels"
            onClick={() => configure({ scale: undefined })}
          />
        </div>
      )}
    </section>
  );
}
