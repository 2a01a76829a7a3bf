// Classify in the package, against the native command.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as likeness from "../../pkg/index.js";
import { command, folder, inRepository, STRIPES, sample, stripes } from "./support.js";

const fresh = { "a.png": stripes(3, 9), "b.png": stripes(11, 9), "cat.jpg": sample("cat.jpg") };
const root = folder({ ...STRIPES, ...fresh, "pairs.csv": "a,b\na.png,b.png\ncat.jpg,a.png" });
const [set, saved] = [join(root, "set"), join(root, "model")];
const of = (label) =>
  Object.keys(STRIPES).flatMap((path) => (path.includes(label) ? new Blob([STRIPES[path]]) : []));
const classes = { fine: of("fine"), "=broad": of("=broad") };
const images = Object.entries(fresh).map(([name, bytes]) => new File([bytes], name));
const verdicts = ({ predictions }) =>
  predictions.map(({ label, score, unsure }) => ({ label, score, unsure }));

async function assertAgreesWithCommand({ kind, ...options }) {
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  command("train", kind, set, "--out", saved, ...flags);
  const { model } = await likeness.train({ classes, kind, ...options });
  assert.ok(readFileSync(saved).equals(model), `${kind} ${flags}`);
  const [a, b, cat] = images;
  assert.deepEqual(
    verdicts(
      await likeness.predict({
        model,
        pairs: [
          [a, b],
          [cat, a],
        ],
      }),
    ),
    verdicts(command("predict", saved, "--pairs", join(root, "pairs.csv"))),
  );
  if (kind === "pairs") return;
  assert.deepEqual(
    verdicts(await likeness.predict({ model, images })),
    verdicts(command("predict", saved, ...images.map(({ name }) => join(root, name)))),
  );
}

test("models and answers equal the command's to the last bit", async () => {
  await assertAgreesWithCommand({ kind: "images", method: "classic" });
  await assertAgreesWithCommand({ kind: "images", method: "paper", radius: 5 });
  await assertAgreesWithCommand({ kind: "pairs", method: "paper", descriptor: "dfield", learner: "svm" });
});

test("indices count the unreadable images too", async () => {
  const messy = { ...classes, fine: [new Uint8Array(3), ...classes.fine, classes.fine[0], images[1]] };
  const result = await likeness.evaluate({ classes: messy });
  assert.deepEqual([result.skipped[0].file, result.duplicates], [0, 1]);
  assert.equal(result.files[result.mistakes[0].images[0]], "b.png");

  const { model } = await likeness.train({ classes });
  const { predictions } = await likeness.predict({
    model,
    images: [new Uint8Array(3), images[1]],
    unsureBelow: 0,
  });
  assert.equal(predictions[0].index, 1);
  assert.match(await likeness.predictionsCsv(predictions), /\nb\.png,'=broad,0\.\d+,false\n$/);
  assert.deepEqual(await likeness.sortedPaths(predictions), ["=broad/b.png"]);
});

test("words and class differences refer to the images given", async () => {
  const { model } = await likeness.train({ classes, method: "paper" });
  const { labels, words } = await likeness.visualWords({ model, classes });
  const word = words.findIndex(
    ({ shares }) => shares[labels.indexOf("fine")] > 0.02 + shares[labels.indexOf("=broad")],
  );
  const [{ image, box }] = words[word].patches;
  const spots = await likeness.findWords({ model, image: Object.values(classes).flat()[image] });
  assert.ok(spots.some((spot) => spot.word === word && `${spot.box}` === `${box}`));
  const { channels } = await likeness.classDifference({ a: classes["=broad"], b: classes.fine });
  assert.ok(channels[4].shift > 1, "fine stripes have more contrast");
});

test("a caller's mistakes have codes", async () => {
  const { model } = await likeness.train({ classes, kind: "pairs" });
  for (const [call, request, code] of [
    [likeness.train, undefined, "invalid_input"],
    [likeness.train, { classes: { fine: classes.fine } }, "invalid_input"],
    [likeness.train, { classes: { ...classes, none: [new Uint8Array(3)] } }, "invalid_input"],
    [likeness.train, { classes, method: "paper", bins: 1 }, "invalid_input"],
    [likeness.train, { classes, method: "best" }, "invalid_input"],
    [likeness.train, { classes, method: "learned" }, "model_missing"],
    [likeness.train, { classes, signal: AbortSignal.abort() }, "aborted"],
    [likeness.evaluate, { classes, protocol: "leave-one-out" }, "invalid_input"],
    [likeness.predict, { model, images }, "invalid_input"],
    [likeness.predict, { model, pairs: [images] }, "invalid_input"],
    [likeness.predict, { model: model.subarray(0, 99), images }, "damaged_model"],
    [likeness.predict, { model: model.with(8, 99), images }, "newer_version"],
    [likeness.findWords, { model, image: images[0] }, "invalid_input"],
  ]) {
    await assert.rejects(call(request), { code }, `${call.name} ${Object.keys(request ?? {})}`);
  }
});

// Last, since the weights stay loaded.
test("learned agrees with the command too", async () => {
  await likeness.loadModel(inRepository("target/release/dinov2-small.bin"));
  await assertAgreesWithCommand({ kind: "images", method: "learned" });
});
