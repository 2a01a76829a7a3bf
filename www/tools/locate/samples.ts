import type { Box } from "likeness";
import { sample } from "../../ui/samples.tsx";
import { addPhotos } from "./intake.ts";
import { search } from "./search.ts";
import { store } from "./storage.ts";
import { open } from "./view.ts";
import { items, noWork, replaceWork, settings, workOf } from "./work.ts";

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
  if (items.value.size > 0) return;
  const files = await Promise.all(images.map(sample));
  const first = images[0] as string;
  const labels = { list: Object.keys(boxes).map((name, id) => ({ id, name })) };
  const decided = Object.values(boxes).map((box, id) => ({ box, class: id, rejected: false }));
  const record = JSON.stringify({ file: first, bytes: files[0]?.size, decided, done: false });
  const work = await workOf({ ...noWork().settings, method: "classic", sample: "untouched" }, labels, [
    record,
  ]);
  replaceWork({ ...work, photos: new Map([[first, files[0] as File]]) });
  await addPhotos(files.slice(1));
  if (images.length === 1) open(first);
}
