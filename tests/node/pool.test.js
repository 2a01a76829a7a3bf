import assert from "node:assert/strict";
import { test } from "node:test";
import { preview } from "../../pkg/index.js";
import { oriented, paint, png, sample } from "./support.js";

const red = paint(40, 20, () => [200, 0, 0]);

test("bytes, blobs and pixels are all images", async () => {
  for (const image of [png(red), new Blob([png(red)]), new File([png(red)], "a.jpg"), red]) {
    const { width, height } = await preview(image);
    assert.deepEqual([width, height], [40, 20]);
  }
});

test("10,000 invalid calls give real errors, and the next call works", async () => {
  const invalid = [
    null,
    "a.png",
    { width: 2, height: 2, data: new Uint8Array(3) },
    Buffer.from("not an image"),
  ];
  const calls = Array.from({ length: 10_000 }, (_, index) =>
    preview(invalid[index % 4]).catch((error) => error),
  );
  for (const [index, error] of (await Promise.all(calls)).entries()) {
    assert.ok(error instanceof Error);
    assert.equal(error.code, index % 4 === 3 ? "unsupported_format" : "invalid_input");
  }
  assert.equal((await preview(red)).width, 40);
});

test("sizes are those of the upright image, in all eight orientations", async () => {
  for (let orientation = 1; orientation <= 8; orientation++) {
    const { width, height } = await preview(oriented(sample("coffee.jpg"), orientation), { longest: 50 });
    assert.deepEqual([width, height], orientation < 5 ? [600, 400] : [400, 600]);
  }
});

test("a result outlives a 50-megapixel image and 2,000 small ones", async () => {
  const bytes = async ({ blob }) => Buffer.from(await blob.arrayBuffer());
  const kept = await preview(red);
  const huge = { width: 10_000, height: 5000, data: new Uint8Array(2e8).fill(255) };
  assert.equal((await preview(huge)).width, 10_000);
  const later = await Promise.all(Array.from({ length: 2000 }, () => preview(red)));
  assert.deepEqual(await bytes(kept), await bytes(later.at(-1)));
});
