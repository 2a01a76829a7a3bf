import assert from "node:assert/strict";
import { test } from "node:test";
import { preview } from "../../pkg/index.js";
import { paint, png } from "./support.js";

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
