// What a search learns from, as the package takes it, and the detector that comes of it.

import { type Example, type Job, LikenessError, type LocateTraining, learnDetector, locate } from "likeness";
import { download } from "../../ui/files.ts";
import { ensureModel } from "../../ui/model.tsx";
import { notify } from "../../ui/notices.tsx";
import { perform } from "./activity.ts";
import { edit, newGroup } from "./edits.ts";
import { jobName } from "./project.ts";
import {
  configure,
  hasExample,
  job,
  labels,
  nameOf,
  overview,
  setAside,
  settings,
  sourceOf,
  update,
} from "./work.ts";

const boxOf = ({ box, class: label, negative, outline }: Job.ChosenExample) => ({
  box,
  label: nameOf(label),
  negative,
  outline,
});

/** The decisions whose photos are within reach. The `paper` method takes only a few, and no whole photos. */
function decisions(): Job.Training {
  const few = { examples: overview.value.examples, labelled: [] };
  const { examples, labelled } = (settings.value.method !== "paper" && job()?.training()) || few;
  const within = {
    examples: examples.filter(({ file }) => sourceOf(file)),
    labelled: labelled.filter(([file]) => sourceOf(file)),
  };
  const boxes = [...within.examples, ...within.labelled.flatMap(([, objects]) => objects)];
  if (boxes.every(({ negative }) => negative))
    throw new Error("the examples' photos are out of reach. Drop their folder again.");
  return within;
}

/** Runs `use` on what there is to learn from. A box that is too plain or small for that is set aside. */
export async function withTraining<Result>(
  use: (training: LocateTraining) => Promise<Result>,
): Promise<Result> {
  const { detector } = settings.value;
  if (detector) return use({ detector: detector.bytes });
  const chosen = decisions();
  const examples = chosen.examples.map(
    (example): Example => ({ image: sourceOf(example.file) as File, ...boxOf(example) }),
  );
  const labelled = chosen.labelled.map(([file, objects]) => ({
    image: sourceOf(file) as File,
    boxes: objects.map(boxOf),
  }));
  return use({ examples, labelled }).catch((error) => {
    if (!(error instanceof LikenessError) || error.example === undefined || error.code === "crashed")
      throw error;
    const { file, box } = chosen.examples[error.example] as Job.ChosenExample;
    if (error.code === "io") setAside(file, examples[error.example]?.image as File, error);
    else {
      update((review) => review.refuseExample(file, box));
      if (!hasExample.value) throw error;
      notify(`A box in ${file} cannot serve as an example, and was left out.`);
    }
    return withTraining(use);
  });
}

export const exportDetector = () =>
  perform("Learning", async (signal) => {
    const { method, detector } = settings.value;
    await ensureModel(method, signal);
    const bytes =
      detector?.bytes ??
      (await withTraining(({ examples, labelled }) => learnDetector({ examples, labelled, method, signal })));
    download(`${jobName()}.detector`, bytes);
    notify(
      "The detector holds no pixels and no file names. Drop it here with other photos, or give it to the command.",
    );
  });

/** Makes a saved detector the one that searches. Its labels join the job as it finds them. */
export async function openDetector(file: File): Promise<void> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const describe = () => locate({ detector: bytes, images: [] });
  const { method } = await describe().catch(async (error) => {
    if (error.code !== "model_missing") throw error;
    await ensureModel("learned");
    return describe();
  });
  configure({ method, detector: { name: file.name, bytes } });
}

/** The id of each label by the name that a search knows it by. A detector's own labels are added when first met. */
export function labelIds(): (name: string) => number {
  const [ids, group] = [new Map(labels.value.map(({ id, name }) => [name, id])), newGroup()];
  return (name) => {
    if (!ids.has(name)) {
      const known = labels.value.find((label) => label.name === name);
      ids.set(name, known?.id ?? (edit({ addLabel: { name } }, group).class as number));
    }
    return ids.get(name) as number;
  };
}
