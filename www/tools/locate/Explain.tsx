import { type Box, explain, preview } from "likeness";
import { useEffect, useRef, useState } from "preact/hooks";
import { inside } from "../../ui/boxes.ts";
import { Dialog } from "../../ui/Dialog.tsx";
import { readable } from "../../ui/database.ts";
import { IconButton } from "../../ui/Icon.tsx";
import { ensureModel } from "../../ui/model.tsx";
import type { Photo } from "../../ui/photo.ts";
import { useTask } from "../../ui/useTask.ts";
import { paintStep } from "./paint.ts";
import { withTraining } from "./training.ts";
import { settings } from "./work.ts";

async function prepare(photo: Photo, signal: AbortSignal) {
  const { method, threshold: minScore } = settings.value;
  await ensureModel(method, signal);
  const { steps, image, box } = await withTraining(async (training) => {
    const { example, steps } = await explain({
      ...training,
      image: readable(photo.file),
      method,
      minScore,
      signal,
    });
    const ofPhotos = training.labelled?.flatMap(({ image, boxes }) =>
      boxes.filter(({ negative }) => !negative).map(({ box }) => ({ image, box })),
    );
    // A saved detector has no examples to show.
    const { image = readable(photo.file), box = [0, 0, photo.width, photo.height] as Box } =
      training.examples?.[example] ?? ofPhotos?.[0] ?? {};
    return { steps, image, box };
  });
  const margin = 0.15 * Math.max(box[2] - box[0], box[3] - box[1]);
  const around: Box = [box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin];
  const [crop, whole] = await Promise.all([
    preview(image, { box: around, signal }),
    preview(readable(photo.file), { signal }),
  ]);
  return {
    steps,
    example: { bitmap: await createImageBitmap(crop.blob), region: inside(around, crop) },
    target: { bitmap: await createImageBitmap(whole.blob), region: [0, 0, photo.width, photo.height] as Box },
  };
}

/** Steps through the search of one photo, with the example beside it. */
export function Explain({ photo, onClose }: { photo: Photo; onClose(): void }) {
  const scene = useTask(
    (signal) =>
      prepare(photo, signal).catch((error) => {
        onClose();
        throw error;
      }),
    [photo.file],
  );
  const [index, setIndex] = useState(0);
  const canvas = useRef<HTMLCanvasElement>(null);
  const step = scene?.steps[index];
  const last = (scene?.steps.length ?? 1) - 1;
  useEffect(() => {
    if (scene && step && canvas.current) paintStep(canvas.current, scene.example, scene.target, step);
  }, [scene, step]);
  return (
    <Dialog wide title="How the search sees this photo" onClose={onClose}>
      <div class="explain">
        {step ? (
          <canvas
            ref={canvas}
            role="img"
            aria-label={`The example and the photo at the step: ${step.title}`}
          />
        ) : (
          <p class="muted">{scene ? "There is nothing to match in this photo." : "Searching…"}</p>
        )}
      </div>
      <div class="joined steps">
        <IconButton
          icon="back"
          label="Previous step"
          disabled={index === 0}
          onClick={() => setIndex(index - 1)}
        />
        <input
          type="range"
          aria-label="Step"
          min="0"
          max={last}
          value={index}
          onInput={({ currentTarget }) => setIndex(currentTarget.valueAsNumber)}
        />
        <IconButton
          icon="forward"
          label="Next step"
          disabled={index >= last}
          onClick={() => setIndex(index + 1)}
        />
      </div>
      <p class="step-caption" aria-live="polite">
        {step && (
          <>
            <strong>
              {index + 1} of {last + 1}: {step.title}.
            </strong>{" "}
            {step.caption}
          </>
        )}
      </p>
    </Dialog>
  );
}
