// Figures and numbers as files.

import { signal } from "@preact/signals";
import { type Comparison, type ComparisonExport, exportComparison } from "likeness";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { download } from "../../ui/files.ts";
import { Icon } from "../../ui/Icon.tsx";
import { report } from "../../ui/notices.tsx";
import { Select } from "../../ui/Select.tsx";
import { optionsOf, type Pair } from "./state.ts";

const FIGURES = { channels: "Channels", colours: "Colour plane", heat: "Movement", tiles: "Tiles" };
const CHOICES: [string, string][] = [
  ...Object.entries(FIGURES).flatMap(([what, title]) =>
    ["png", "svg"].map((format): [string, string] => [
      `${what}.${format}`,
      `${title} (${format.toUpperCase()})`,
    ]),
  ),
  ["bins.csv", "Histograms (CSV)"],
  ["flows.csv", "Flows (CSV)"],
  ["comparison.json", "All numbers (JSON)"],
];
const chosen = signal("channels.png");

export const stem = (file: File) => file.name.replace(/\.[^.]*$/, "");

export function SaveButton({ save, children }: { save(): Promise<void>; children: ComponentChildren }) {
  const [saving, setSaving] = useState(false);
  async function click() {
    if (saving) return;
    setSaving(true);
    await save().catch(report);
    setSaving(false);
  }
  return (
    <button type="button" aria-busy={saving} onClick={click}>
      <Icon name="download" /> {children}
    </button>
  );
}

export function Save({ pair, comparison }: { pair: Pair; comparison: Comparison }) {
  const [a, b] = [pair.a.photo.file, pair.b.photo.file];
  async function save() {
    const [what, format] = chosen.value.split(".");
    const options = { ...optionsOf(pair), what, format } as ComparisonExport;
    const name = `${stem(a)}-${stem(b)}-${chosen.value}`;
    download(name, format === "json" ? JSON.stringify(comparison) : await exportComparison(a, b, options));
  }
  return (
    <>
      <Select label="What to save" value={chosen} options={CHOICES} />
      <SaveButton save={save}>Save</SaveButton>
    </>
  );
}
