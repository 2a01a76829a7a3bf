// Times Locate through the package and the command, beside opencv.js. All on one thread, in CPU time.
//
//     ./build.sh bench locate [PHOTOS]
//
// The JPEGs under PHOTOS, or else the samples, are resized to 640 x 480, and one of them to 12 megapixels.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { loadModel, locate, setWorkers } from "../pkg/index.js";
import { CUP, folder, inRepository, sample, samplePath } from "../tests/node/support.js";

const peer = createRequire(inRepository("target/peers/"));
const cv = await (await import(peer.resolve("@opencvjs/web"))).loadOpenCV();
const jpeg = peer("jpeg-js");

const [source = samplePath("")] = process.argv.slice(2);
const names = readdirSync(source, { recursive: true }).filter((name) => /\.jpe?g$/i.test(name));
const decode = (bytes) => cv.matFromImageData(jpeg.decode(bytes, { useTArray: true }));

/** The photo at a size. `shift` changes its pixels, so that it counts as another photo. */
function resized(name, width, height, shift = 0) {
  const photo = decode(readFileSync(join(source, name)));
  cv.resize(photo, photo, new cv.Size(width, height), 0, 0, cv.INTER_CUBIC);
  const file = jpeg.encode({ width, height, data: photo.data.fill(shift, 0, 4 * width * 8) }, 90).data;
  photo.delete();
  return file;
}

async function seconds(work) {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

const best = async (work) => Math.min(await seconds(work), await seconds(work), await seconds(work));

/** Grey templates at 11 scales and their mirror images. Decoding is left out of the peer's time. */
function templateSearch(photo, example) {
  const [grey, template, response] = [new cv.Mat(), new cv.Mat(), new cv.Mat()];
  cv.cvtColor(photo, grey, cv.COLOR_RGBA2GRAY);
  for (let step = 0; step < 11; step++) {
    const width = Math.round(40 * 2 ** (step / 3.2));
    cv.resize(example, template, new cv.Size(width, Math.round((width * example.rows) / example.cols)));
    for (const _ of ["as it is", "mirrored"]) {
      cv.matchTemplate(grey, template, response, cv.TM_CCOEFF_NORMED);
      cv.minMaxLoc(response);
      cv.flip(template, template, 1);
    }
  }
  for (const matrix of [grey, template, response]) matrix.delete();
}

/** The command's CPU seconds and peak megabytes, start-up and learning the example included. */
function natively(method, images) {
  const root = folder(Object.fromEntries(images.map((image, index) => [`${index}.jpg`, image])));
  const measure =
    "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True); " +
    "u = r.getrusage(r.RUSAGE_CHILDREN); print(u.ru_utime + u.ru_stime, u.ru_maxrss / 1000)";
  const flags = [
    "--threads",
    "1",
    "--method",
    method,
    "--example",
    samplePath("coffee.jpg"),
    "--box",
    CUP.join(),
  ];
  const run = ["-c", measure, inRepository("target/release/likeness"), "locate", ...flags, root];
  return execFileSync("python3", run, { encoding: "utf8" }).split(" ").map(Number);
}

const ms = (time) => `${Math.round(time * 1000)} ms`;
const cup = { image: sample("coffee.jpg"), box: CUP };
const photos = Array.from({ length: 200 }, (_, i) => resized(names[(i * 7) % names.length], 640, 480, i));
const [few, large] = [photos.slice(0, 12), resized(names[0], 4000, 3000)];
setWorkers(1);

const example = decode(cup.image).roi(new cv.Rect(CUP[0], CUP[1], CUP[2] - CUP[0], CUP[3] - CUP[1]));
cv.cvtColor(example, example, cv.COLOR_RGBA2GRAY);
const decoded = few.map(decode);
const theirs = (await best(() => decoded.map((photo) => templateSearch(photo, example)))) / few.length;
const ours = (await best(() => locate({ examples: [cup], images: few }))) / few.length;
console.log(
  `classic, wasm, 640 x 480: ${ms(ours)}; ${(theirs / ours).toFixed(1)}x opencv.js (${ms(theirs)})`,
);
console.log(
  `classic, wasm, 12 megapixels: ${ms(await best(() => locate({ examples: [cup], images: [large] })))}`,
);

await loadModel(inRepository("target/release/dinov2-small.bin"));
const first = await seconds(() => locate({ examples: [cup], images: photos }));
console.log(`learned, wasm, 640 x 480: ${ms(first / photos.length)}`);
const rejected = { image: sample("cat.jpg"), negative: true };
const again = await seconds(() => locate({ examples: [cup, rejected], images: photos }));
console.log(`learned, wasm, those ${photos.length} photos again with a rejected box: ${again.toFixed(1)} s`);
console.log(
  `learned, wasm, 12 megapixels: ${ms(await seconds(() => locate({ examples: [cup], images: [large] })))}`,
);

for (const method of ["classic", "learned"])
  for (const [size, images] of [
    ["640 x 480", photos.slice(0, 60)],
    ["12 megapixels", [large, large, large]],
  ]) {
    const [time, megabytes] = natively(method, images);
    console.log(`${method}, command, ${size}: ${ms(time / images.length)}, ${Math.round(megabytes)} MB`);
  }
