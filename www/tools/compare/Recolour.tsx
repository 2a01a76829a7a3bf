import { type Signal, signal } from "@preact/signals";
import { type RecolourOptions, recolour } from "likeness";
import { download } from "../../ui/files.ts";
import { useBlobUrl } from "../../ui/photo.ts";
import { useTask } from "../../ui/useTask.ts";
import { SaveButton, stem } from "./Save.tsx";
import { optionsOf, type Pair } from "./state.ts";

const PREVIEW_SIDE = 1400;
const FORMATS = { png: "PNG", jpeg: "JPEG", cube: ".cube LUT" };
/** Both in percent. */
const strength = signal(100);
const divider = signal(50);

const slide = (percent: Signal<number>) => ({
  type: "range" as const,
  value: percent.value,
  onInput({ currentTarget }: { currentTarget: HTMLInputElement }) {
    percent.value = currentTarget.valueAsNumber;
  },
});

export function Recolour({ pair, isDeep }: { pair: Pair; isDeep: boolean }) {
  const { photo } = pair.a;
  const run = (options: RecolourOptions) =>
    recolour(photo.file, pair.b.photo.file, { ...optionsOf(pair), ...options });
  const after = useBlobUrl(useTask((signal) => run({ longest: PREVIEW_SIDE, signal }), [pair.a, pair.b]));
  // A deep image is recoloured on the scale that it shares with B, not as its preview shows it.
  const scaled = useTask(
    (signal) => (isDeep ? run({ longest: PREVIEW_SIDE, strength: 0, signal }) : undefined),
    [pair.a, pair.b],
  );
  async function save(format: keyof typeof FORMATS) {
    const extension = format === "jpeg" ? "jpg" : format;
    download(
      `${stem(photo.file)}-recoloured.${extension}`,
      await run({ format, strength: strength.value / 100 }),
    );
  }
  return (
    <section class="card recolour">
      <div class="row card-head">
        <h2>A in B’s colours</h2>
        <label class="row">
          Strength <input {...slide(strength)} /> <span class="percent">{strength.value}%</span>
        </label>
      </div>
      <div class="before-after" style={{ "--divider": `${divider.value}%` }}>
        <img src={useBlobUrl(scaled ?? photo.blob)} alt="A as it is" />
        {/* Strength is linear in the samples, so fading the full result in shows exactly what will be saved. */}
        {after && (
          <img class="after" src={after} alt="A recoloured" style={{ opacity: strength.value / 100 }} />
        )}
        <span>Before</span>
        <span>{after ? "After" : "Recolouring…"}</span>
        <input {...slide(divider)} aria-label="Divider between before and after" />
      </div>
      <div class="row">
        {(Object.keys(FORMATS) as (keyof typeof FORMATS)[]).map((format) => (
          <SaveButton key={format} save={() => save(format)}>
            {FORMATS[format]}
          </SaveButton>
        ))}
      </div>
    </section>
  );
}
