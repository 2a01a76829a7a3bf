// Awkward image files, through the release wasm and the command alike.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compare, locate, preview, rank } from "../../pkg/index.js";
import { command, folder, inRepository, overlap, paint, png, sample, samplePath } from "./support.js";

const CUP = [75, 15, 482, 392];
const coffee = sample("coffee.jpg");
const search = (method, image, box, ...files) =>
  command("locate", "--method", method, "--example", image, "--box", box.join(), ...files);

/** The JPEG with an EXIF orientation. */
function turned(jpeg, orientation) {
  const exif = `Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0${String.fromCharCode(orientation)}`;
  const segment = Buffer.from(`\xff\xe1\0\x22${exif}`.padEnd(36, "\0"), "latin1");
  return Buffer.concat([jpeg.subarray(0, 2), segment, jpeg.subarray(2)]);
}

/** An 8-bit grey BMP, which is quick to make at any size. Its width is a multiple of 4. */
function greyBitmap(width, height, level) {
  const start = 54 + 1024;
  const file = Buffer.alloc(start + width * height);
  const header = Uint32Array.of(file.length, 0, start, 40, width, -height, (8 << 16) | 1);
  const palette = Uint32Array.from({ length: 256 }, (_, grey) => grey * 0x010101);
  file.write("BM");
  file.set(new Uint8Array(header.buffer), 2);
  file.set(new Uint8Array(palette.buffer), 54);
  for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) file[start + y * width + x] = level(x, y);
  return file;
}

test("all eight orientations give the same upright size and boxes in wasm as natively", async () => {
  const { width, height } = await preview(coffee);
  const images = [1, 2, 3, 4, 5, 6, 7, 8].map((orientation) => turned(coffee, orientation));
  const root = folder(Object.fromEntries(images.map((bytes, index) => [`${index}.jpg`, bytes])));
  const wasm = await locate({
    examples: [{ image: coffee, box: CUP }],
    images,
    method: "paper",
    minScore: 0,
  });
  const native = search("paper", samplePath("coffee.jpg"), CUP, root, "--min-score", "0");
  for (const [index, image] of wasm.images.entries()) {
    assert.deepEqual([image.width, image.height], index < 4 ? [width, height] : [height, width]);
    assert.equal(image.detections.length, 1);
    assert.deepEqual({ ...image, file: "" }, { ...native.images[index], file: "" });
  }
});

test("shrinking a translucent image gives the same result in wasm as natively", async () => {
  const veil = png(
    paint(1100, 700, (x, y) => [x, y, (x * y) >> 9, (x >> 5) * (y >> 5) * 37].map((v) => v & 255)),
  );
  const path = join(folder({ "veil.png": veil }), "veil.png");
  const box = [200, 100, 900, 600];
  const wasm = await locate({
    examples: [{ image: veil, box }],
    images: [veil],
    method: "paper",
    minScore: 0,
  });
  assert.equal(wasm.images[0].detections.length, 1);
  assert.deepEqual(
    wasm.images[0].detections,
    search("paper", path, box, path, "--min-score", "0").images[0].detections,
  );
});

test("in an untidy folder, bad images are named with their causes and other files are ignored", async () => {
  const good = {
    "IMG.JPEG": coffee,
    "really a png.jpg": png(paint(9, 9, () => [9, 9, 9])),
    "é 猫 it's.jpg": coffee,
  };
  const heic = Buffer.from("\0\0\0\x18ftypheic\0\0\0\0mif1heic");
  const bad = { "a.heic": heic, "empty.jpg": "", "half.jpg": coffee.subarray(0, coffee.length / 2) };
  const root = folder({ ...good, ...bad, ".DS_Store": "x", "._a.jpg": "x", "notes.txt": "x" });
  const names = [...Object.keys(good), ...Object.keys(bad)];
  const images = names.map((name) => new File([readFileSync(join(root, name))], join(root, name)));
  const wasm = await locate({ examples: [{ image: coffee, box: CUP }], images, method: "classic" });
  for (const result of [wasm, search("classic", samplePath("coffee.jpg"), CUP, root)]) {
    assert.deepEqual(
      [...result.images, ...result.skipped].map(({ file }) => file),
      images.map(({ name }) => name),
    );
    assert.deepEqual(
      result.skipped.map(({ message }) => message.match(/HEIC|empty|cut short/)?.[0]),
      ["HEIC", "empty", "cut short"],
    );
  }
});

test("photos of 24 and 50 megapixels get boxes in full-size pixels, after one past the limit", async () => {
  const tiles = (u, v) => ((Math.floor(u * 7) * 89 + Math.floor(v * 5 + u) ** 2 * 53) % 200) + 40;
  const scene = (width, height, [x0, y0, x1, y1]) =>
    greyBitmap(width, height, (x, y) =>
      x < x0 || x >= x1 || y < y0 || y >= y1 ? 0 : tiles((x - x0) / (x1 - x0), (y - y0) / (y1 - y0)),
    );
  const box = [40, 40, 200, 200];
  const truths = [
    [3000, 1500, 4800, 3300],
    [900, 2600, 3500, 5200],
  ];
  const huge = greyBitmap(4, 1, () => 0);
  huge.set(new Uint8Array(Uint32Array.of(20_000, 20_000).buffer), 18);
  const images = [huge, scene(5712, 4284, truths[0]), scene(8192, 6144, truths[1])];
  const result = await locate({ examples: [{ image: scene(240, 240, box), box }], images, method: "paper" });
  assert.match(result.skipped[0].message, /20000 x 20000, past the limit of 128 megapixels/);
  assert.deepEqual(
    result.images.map(({ width }) => width),
    [5712, 8192],
  );
  for (const [index, truth] of truths.entries())
    assert.ok(overlap(result.images[index].detections[0].box, truth) > 0.6);
});

test("nothing is found in tiny, thin and flat images", async () => {
  const images = [
    [1, 1],
    [1, 500],
    [500, 1],
    [300, 200],
  ].map(([width, height]) => png(paint(width, height, () => [90, 90, 90])));
  for (const method of ["paper", "classic"]) {
    const result = await locate({ examples: [{ image: coffee, box: CUP }], images, method });
    assert.deepEqual(
      result.images.map(({ detections }) => detections),
      [[], [], [], []],
    );
  }
});

test("awkward files give the same distances in wasm as natively, alone or in a ranking", async () => {
  const root = inRepository("tests/rust/images/awkward");
  const paths = readdirSync(root).flatMap((name) => (name === "right" ? [] : join(root, name)));
  const first = join(root, "alpha-12-bits.tif");
  const [reference, ...images] = [first, ...paths].map((path) => readFileSync(path));
  const native = command("rank", first, ...paths).images.map(({ distance }) => distance);
  const wasm = (await rank({ reference, images })).images.map(({ distance }) => distance);
  assert.equal(native.length, 21);
  assert.deepEqual(wasm, native);
  for (const [index, image] of images.entries())
    assert.equal((await compare(reference, image)).distance, native[index], paths[index]);
});
