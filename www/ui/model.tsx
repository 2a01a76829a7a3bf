// The choice of method, and the models that `learned` and outlines need.

import { loadModel, loadOutlineModel, type Method } from "likeness";
import { Choice } from "./Choice.tsx";
import { type Published, Weights } from "./weights.ts";

/** Set by the build, which may lack either. */
declare const MODELS: { learned?: Published; outlines?: Published };

const learned =
  MODELS.learned &&
  new Weights(
    MODELS.learned,
    loadModel,
    "the model cannot be fetched. Go online and try again, or choose Classic.",
  );
const outlines =
  MODELS.outlines &&
  new Weights(
    MODELS.outlines,
    loadOutlineModel,
    "the model for outlines cannot be fetched. Go online and try again, or draw by hand.",
  );

export const defaultMethod: Method = learned ? "learned" : "classic";

/** Whether this site has the model for outlines. */
export const canOutline = outlines !== undefined;

/** Loads the model, the first time that `method` needs it. */
export async function ensureModel(method: Method, signal?: AbortSignal): Promise<void> {
  if (method !== "learned") return;
  if (!learned) throw new Error("this site was built without the model. Choose Classic.");
  await learned.ensure(signal);
}

/** Loads the model for outlines, the first time. */
export async function ensureOutliner(signal?: AbortSignal): Promise<void> {
  if (!outlines) throw new Error("this site was built without the model for outlines. Draw them by hand.");
  await outlines.ensure(signal);
}

const megabytes = (weights: Weights) => Math.round(weights.bytes / 1e6);

function Arrival({ what, share }: { what: string; share: number }) {
  return (
    <label class="muted">
      Fetching {what}: {Math.round(100 * share)}%
      <progress value={share} />
    </label>
  );
}

/** Shown while the model for outlines downloads. */
export function OutlinerProgress() {
  if (outlines?.arrived.value === undefined) return null;
  return (
    <Arrival
      what={`the model for outlines (${megabytes(outlines)} MB, once)`}
      share={outlines.arrived.value}
    />
  );
}

const NOTES: Record<Method, string> = {
  learned: "The most accurate.",
  classic: "The fastest. Needs no model.",
  paper: "The method as published, for study.",
};

export function MethodChoice({ value, onChange }: { value: Method; onChange(method: Method): void }) {
  const options = { ...(learned && { learned: "Learned" }), classic: "Classic", paper: "Paper" };
  return (
    <div class="method">
      <Choice<Method> label="Method" value={value} options={options} onChange={onChange} />
      {learned?.arrived.value === undefined ? (
        <p class="muted">
          {NOTES[value]}
          {value === "learned" &&
            learned?.loaded.value === false &&
            ` Fetches a ${megabytes(learned)} MB model from this site, once.`}
        </p>
      ) : (
        <Arrival what="the model" share={learned.arrived.value} />
      )}
    </div>
  );
}
