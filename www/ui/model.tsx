// The choice of method, and the model that `learned` needs.

import { signal } from "@preact/signals";
import { loadModel, type Method } from "likeness";
import { Choice } from "./Choice.tsx";

/** Set by the build; null if it had no model. */
declare const MODEL: { url: string; bytes: number } | null;

export const defaultMethod: Method = MODEL ? "learned" : "classic";

/** The share of the model that has arrived, while it downloads. */
const arrived = signal<number>();
const loaded = signal(false);
let loading: Promise<void> | undefined;

/** Counting the chunks of a `fetch` would pass them all through the page's thread, in one long task. */
function download(url: string, bytes: number): Promise<Blob> {
  const request = new XMLHttpRequest();
  request.open("GET", url);
  request.responseType = "blob";
  request.onprogress = ({ loaded }) => {
    arrived.value = loaded / bytes;
  };
  arrived.value = 0;
  return new Promise((resolve, reject) => {
    request.onloadend = () => {
      arrived.value = undefined;
      if (request.status === 200) resolve(request.response);
      else reject(new Error("the model cannot be fetched. Go online once, or choose Classic."));
    };
    request.send();
  });
}

/** Only a model that has loaded is kept, so a download that was cut short is tried again. */
async function load(): Promise<void> {
  if (!MODEL) throw new Error("this site was built without the model. Choose Classic.");
  const cache = await globalThis.caches
    ?.open(`likeness-model ${location.pathname.replace(/index\.html$/, "")}`)
    .catch(() => undefined);
  const kept = await (await cache?.match(MODEL.url))?.blob();
  const model = kept ?? (await download(MODEL.url, MODEL.bytes));
  await loadModel(model);
  loaded.value = true;
  if (kept || !cache) return;
  for (const older of await cache.keys()) await cache.delete(older);
  // With storage full, it is fetched again next time.
  await cache.put(MODEL.url, new Response(model)).catch(() => undefined);
}

/** Loads the model, the first time that `method` needs it. */
export async function ensureModel(method: Method): Promise<void> {
  if (method !== "learned") return;
  loading ??= load().catch((error) => {
    loading = undefined;
    throw error;
  });
  await loading;
}

const NOTES: Record<Method, string> = {
  learned: "The most accurate.",
  classic: "The fastest. Needs no model.",
  paper: "The method as published, for study.",
};

export function MethodChoice({ value, onChange }: { value: Method; onChange(method: Method): void }) {
  const options = { ...(MODEL && { learned: "Learned" }), classic: "Classic", paper: "Paper" };
  return (
    <div class="method">
      <Choice<Method> label="Method" value={value} options={options} onChange={onChange} />
      {arrived.value === undefined ? (
        <p class="muted">
          {NOTES[value]}
          {value === "learned" &&
            MODEL &&
            !loaded.value &&
            ` Fetches a ${Math.round(MODEL.bytes / 1e6)} MB model from this site, once.`}
        </p>
      ) : (
        <label class="muted">
          Fetching the model: {Math.round(100 * arrived.value)}%
          <progress value={arrived.value} />
        </label>
      )}
    </div>
  );
}
