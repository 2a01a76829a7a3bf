// What callers hand to the package.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import * as likeness from "../../pkg/index.js";
import { command, folder, sample } from "./support.js";

const cat = sample("cat.jpg");
const line = { points: [0, 1], mass: [1, 1] };

test("an unknown key is named", async () => {
  const calls = {
    distance: () => likeness.transport({ source: line, target: line, distance: "euclidean" }),
    weights: () => likeness.transport({ source: { ...line, weights: [1, 3] }, target: line }),
    box_a: () => likeness.compare(cat, cat, { box_a: [0, 0, 9, 9] }),
    amount: () => likeness.recolour(cat, cat, { amount: 0.5 }),
    size: () => likeness.preview(cat, { size: 9 }),
    Bins: () => likeness.rank({ reference: cat, images: [cat], Bins: 8 }),
    epochs: () => likeness.train({ classes: { a: [cat], b: [cat] }, epochs: 3 }),
    threshold: () => likeness.predict({ model: cat, images: [cat], threshold: 0.9 }),
    files: () => likeness.distanceMatrix({ images: [cat], files: [] }),
  };
  for (const [key, call] of Object.entries(calls))
    await assert.rejects(call, { code: "invalid_input", message: new RegExp(`unknown key "${key}"`) });
  const root = folder({ "a.json": JSON.stringify({ source: line, target: line, distance: "euclidean" }) });
  assert.throws(() => command("transport", `${root}/a.json`), /unknown field `distance`/);
});

test("of a large buffer, only the part in view goes to a worker", async (t) => {
  const large = Buffer.alloc(50e6);
  large.set(cat, 1000);
  const pixels = { width: 2, height: 2, data: new Uint8ClampedArray(large.buffer, 2000, 16) };
  const post = t.mock.method(Worker.prototype, "postMessage");
  const { a } = await likeness.compare(large.subarray(1000, 1000 + cat.length), pixels);
  const [first, second] = post.mock.calls.at(-1).arguments[0].args[0];
  assert.deepEqual(
    [a.width, first.image.buffer.byteLength, second.image.data.buffer.byteLength],
    [(await likeness.preview(cat)).width, cat.length, 16],
  );
});
