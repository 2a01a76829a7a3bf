// What the Node and browser tests share: the built package and command, and images made on the spot.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { crc32, deflateSync } from "node:zlib";

export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const samplePath = (name) => inRepository(`www/public/samples/${name}`);

export const sample = (name) => readFileSync(samplePath(name));

/** The cup in the sample coffee.jpg, and in two scenes that have one cup each. */
export const CUP = [75, 15, 482, 392];
export const SCENES = { "scene-1.jpg": [150, 80, 360, 274], "scene-2.jpg": [30, 170, 190, 318] };

/** Runs the native command with `--json`, and gives its result. */
export function command(...args) {
  const options = { maxBuffer: 2 ** 28, stdio: ["ignore", "pipe", "pipe"] };
  return JSON.parse(execFileSync(inRepository("target/release/likeness"), [...args, "--json"], options));
}

/** A temporary folder that holds `files`, a record from path to contents. */
export function folder(files = {}) {
  const root = mkdtempSync(join(tmpdir(), "likeness-"));
  process.setMaxListeners(0).on("exit", () => rmSync(root, { recursive: true, force: true }));
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), contents);
  }
  return root;
}

/** Pixels like `ImageData`, from `colour(x, y)`, which gives red, green, blue and perhaps alpha. */
export function paint(width, height, colour) {
  const data = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) data.set(colour(x, y), (y * width + x) * 4);
  return { width, height, data };
}

/** The pixels as a PNG file. */
export function png({ width, height, data }) {
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  function chunk(type, body) {
    const named = Buffer.concat([Buffer.from(type), body]);
    return Buffer.concat([word(body.length), named, word(crc32(named))]);
  }
  const row = (_, y) => [Buffer.of(0), Buffer.from(data.buffer, y * width * 4, width * 4)];
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([word(width), word(height), Buffer.of(8, 6, 0, 0, 0)])),
    chunk("IDAT", deflateSync(Buffer.concat(Array.from({ length: height }, row).flat()))),
    chunk("IEND", Buffer.of()),
  ]);
}

/** A JPEG with an EXIF orientation added. */
export function oriented(jpeg, orientation) {
  const exif = `ffe10022 457869660000 4d4d002a00000008 0001 0112000300000001000${orientation}0000 00000000`;
  return Buffer.concat([jpeg.subarray(0, 2), Buffer.from(exif.replaceAll(" ", ""), "hex"), jpeg.subarray(2)]);
}

/** Intersection over union. */
export function overlap(a, b) {
  const area = ([x0, y0, x1, y1]) => Math.max(0, x1 - x0) * Math.max(0, y1 - y0);
  const both = area([Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])]);
  return both / (area(a) + area(b) - both);
}

/** A PNG of noisy tinted stripes, `gap` pixels wide. The seed sets their phase and brightness, and the image's shape. */
export function stripes(gap, seed) {
  const noise = (x, y) => (x * x * 7 + y * y * 13 + x * y + seed) % 17;
  const level = (x, y) => 40 + 2 * seed + 120 * (Math.floor((x + seed) / gap) % 2) + noise(x, y);
  return png(paint(90 + 3 * seed, 60, (x, y) => [level(x, y), level(x, y), 90 + seed]));
}

/** The files of two classes of stripes, by their paths under `set/`. */
export const STRIPES = Object.fromEntries(
  Object.entries({ fine: 3, "=broad": 11 }).flatMap(([label, gap]) =>
    [0, 1, 2, 3, 4, 5].map((seed) => [`set/${label}/${seed}.png`, stripes(gap, seed)]),
  ),
);
