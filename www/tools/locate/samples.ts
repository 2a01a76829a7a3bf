import type { Box } from "likeness";
import { sample } from "../../ui/samples.tsx";
import { addPhotos } from "./intake.ts";
import { search } from "./search.ts";
import { store } from "./storage.ts";
import { open } from "./view.ts";
import { items, noWork, patch, replaceWork, settings } from "./work.ts";

interface Sample {
  title: string;
  note: string;
  images: string[];
  /** One box for each label, on the first image. */
  boxes: Record<string, Box>;
}

const scenes = (name: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${name}-${index + 1}.jpg`);

export const SAMPLES: Sample[] = [
  {
    title: "Label a folder",
    note: "One cup, twelve photos",
    images: ["coffee.jpg", ...scenes("scene", 11)],
    boxes: { cup: [75, 15, 482, 392] },
  },
  {
    title: "Count things",
    note: "One coin finds the rest",
    images: ["coins.jpg"],
    boxes: { coin: [78, 172, 126, 218] },
  },
];

export async function openSample(chosen: Sample): Promise<void> {
  await store.admit(() => setUp(chosen));
  if (settings.value.sample) await search();
}

/** Samples use `classic`, so that they answer before the model could have arrived. */
async function setUp({ images, boxes }: Sample): Promise<void> {
  // The user's own photos may have arrived since the click.
  if (items.value.size > 0 && !settings.value.sample) return;
  const files = await Promise.all(images.map(sample));
  const work = noWork();
  replaceWork({
    ...work,
    settings: { ...work.settings, method: "classic", labels: Object.keys(boxes), sample: true },
  });
  await addPhotos(files);
  const first = images[0] as string;
  patch([
    [first, { decided: Object.values(boxes).map((box, index) => ({ box, class: index, rejected: false })) }],
  ]);
  if (images.length === 1) open(first);
}
