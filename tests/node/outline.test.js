import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as likeness from "../../pkg/index.js";
import { command, folder, inRepository, overlap, paint, png } from "./support.js";

const { loadModel, loadOutlineModel, measure, measurementsCsv, outline, prepareOutlines } = likeness;
const WEIGHTS = inRepository("target/release/sam2.1-hiera-tiny.bin");

/** Red discs of radius 9 on grey, each `[x, y]`. */
const discs = (centres) =>
  paint(120, 90, (x, y) =>
    centres.some(([cx, cy]) => Math.hypot(x + 0.5 - cx, y + 0.5 - cy) < 9) ? [200, 40, 30] : [170, 170, 160],
  );
const CENTRES = [15, 45, 75, 105].flatMap((x) => [20, 65].map((y) => [x, y]));
const boxOf = ([x, y]) => [x - 9, y - 9, x + 9, y + 9];
const click = (at) => ({ points: [{ at, inside: true }] });

test("a missing or wrong model is a clear error, and a right one can follow", async () => {
  const request = { image: discs(CENTRES), prompts: [click([15, 20])] };
  await assert.rejects(outline(request), { code: "model_missing", message: /loadOutlineModel/ });
  await assert.rejects(loadModel(WEIGHTS), { code: "damaged_model", message: /holds SAM 2.1 tiny/ });
  await assert.rejects(loadOutlineModel(readFileSync(WEIGHTS).subarray(0, 1e6)), { message: /cut short/ });
  for (const load of [loadModel, loadOutlineModel])
    for (const wrong of [42, {}, [1, 2], true, "", null])
      await assert.rejects(load(wrong), { code: "invalid_input" });
  await loadOutlineModel(pathToFileURL(WEIGHTS).href);
});

test("boxes and clicks give the command's outlines and measurements, bit for bit", async () => {
  const file = png(discs(CENTRES));
  const prompts = [...CENTRES.map((centre) => ({ box: boxOf(centre) })), click([45, 65])];
  const scale = { length: 0.5, unit: "mm" };
  const steps = [];
  const image = new Blob([file]);
  const { outlines } = await outline({ image, prompts, onProgress: ({ done }) => steps.push(done) });
  const { measurements } = await measure({ image, outlines: outlines.map((found) => found.outline), scale });

  const flags = [...CENTRES.map((centre) => `--box=${boxOf(centre)}`), "--point=45,65", "--scale=2px=1mm"];
  assert.deepEqual(
    outlines.map((found, index) => ({ ...found, measurement: measurements[index] })),
    command("outline", join(folder({ "discs.png": file }), "discs.png"), ...flags).outlines,
  );
  assert.ok(steps.length > 1 && steps.at(-1) === prompts.length);
  for (const { area } of outlines) assert.ok(Math.abs(area / (Math.PI * 81) - 1) < 0.08, `${area}`);
  assert.ok(overlap(outlines.at(-1).box, boxOf([45, 65])) > 0.85);
  assert.ok(Math.abs(measurements[0].length - 9) < 0.4);
});

test("pixels that change in place are not answered from memory", async () => {
  const image = discs([[30, 45]]);
  const centreOfClick = async () => {
    const [{ box }] = (await outline({ image, prompts: [click([35, 45])], quick: true })).outlines;
    return Math.round((box[0] + box[2]) / 2);
  };
  await prepareOutlines({ image });
  assert.equal(await centreOfClick(), 30);
  image.data.set(discs([[40, 45]]).data);
  assert.equal(await centreOfClick(), 40);
});

test("bad prompts are refused with the cause, and calls can be cancelled", async () => {
  const image = discs(CENTRES);
  for (const [prompt, code, message] of [
    [{}, "invalid_input", /needs a box, or a point inside/],
    [{ points: [{ at: [5, 5], inside: false }] }, "invalid_input", /needs a box, or a point inside/],
    [click([500, 5]), "invalid_input", /outside the 120 x 90 image/],
    [{ box: [9, 9, 9, 20] }, "invalid_box", /empty/],
    [{ point: [5, 5] }, "invalid_input", /unknown key "point"/],
    [null, "invalid_input", /prompts/],
  ])
    await assert.rejects(outline({ image, prompts: [prompt] }), { code, message });
  assert.deepEqual(await outline({ image, prompts: [] }), { outlines: [] });

  const stop = new AbortController();
  const prompts = CENTRES.map((centre) => ({ box: boxOf(centre) }));
  const call = outline({ image, prompts, signal: stop.signal });
  stop.abort();
  await assert.rejects(call, { code: "aborted" });
});

test("the table has a row for every object, and labels stay text", async () => {
  const square = [[10, 15, 20, 15, 20, 25, 10, 25]];
  const { measurements } = await measure({ image: discs(CENTRES), outlines: [square, null, []] });
  assert.deepEqual(measurements.slice(1), [null, null]);
  const objects = ["=1+1", "a, b"].map((label, index) => ({ label, measurement: measurements[index] }));
  assert.deepEqual((await measurementsCsv([{ file: "x.png", objects }])).trim().split("\n").slice(1), [
    "x.png,1,'=1+1,px,100,36,10,10,11.4891,11.4891,0,15,20,200,40,30",
    'x.png,2,"a, b",,,,,,,,,,,,,',
  ]);
  const scale = { length: 0, unit: "mm" };
  await assert.rejects(measure({ image: discs([]), outlines: [square], scale }), { code: "invalid_input" });
});

test("a search outlines what it finds, alike in the package and the command", async () => {
  const file = png(discs(CENTRES));
  const [path, box] = [join(folder({ "a.png": file }), "a.png"), boxOf(CENTRES[0])];
  await loadOutlineModel(WEIGHTS);
  const request = { examples: [{ image: file, box }], images: [file], method: "classic", outlines: true };
  const [{ detections }] = (await likeness.locate(request)).images;
  const native = command(
    "locate",
    "--method",
    "classic",
    "--example",
    path,
    "--box",
    `${box}`,
    "--outlines",
    path,
  );
  assert.deepEqual(detections, native.images[0].detections);
  const { measurements } = await measure({ image: file, outlines: detections.map((found) => found.outline) });
  assert.equal(measurements.length, CENTRES.length);
  for (const { area } of measurements) assert.ok(Math.abs(area / (81 * Math.PI) - 1) < 0.15, `${area}`);
});
