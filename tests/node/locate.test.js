import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { countsCsv, explain, learnDetector, loadModel, locate } from "../../pkg/index.js";
import { CUP, command, folder, inRepository, overlap, paint, SCENES, sample, samplePath } from "./support.js";

const examples = [{ image: sample("coffee.jpg"), box: CUP, label: "cup" }];
const exampleFlags = ["--example", samplePath("coffee.jpg"), "--box", CUP.join(), "--label", "cup"];
const names = Object.keys(SCENES);
const files = names.map((name) => new File([sample(name)], samplePath(name)));

async function assertAgreesWithCommand(method) {
  const result = await locate({ examples, images: files, method, minScore: 0 });
  const native = command(
    "locate",
    ...exampleFlags,
    "--method",
    method,
    "--min-score",
    "0",
    ...names.map(samplePath),
  );
  assert.equal(result.method, method);
  assert.equal(result.defaultMinScore, native.default_min_score);
  assert.deepEqual(result.images, native.images);
  assert.ok(result.images[0].detections.length > 0);
}

for (const method of ["paper", "classic"]) {
  test(`${method} gives the same boxes in wasm as natively`, () => assertAgreesWithCommand(method));
}

test("a batch keeps its order, reports progress, and skips what it cannot read", async () => {
  const seen = [];
  const images = [files[0], Buffer.from("text"), sample(names[1]), null];
  const result = await locate({ examples, images, onProgress: (progress) => seen.push(progress) });
  assert.equal(result.method, "classic");
  assert.deepEqual(
    result.images.map(({ file }) => file),
    [files[0].name, 2],
  );
  assert.deepEqual(
    result.skipped.map(({ file, code }) => [file, code]),
    [
      [1, "unsupported_format"],
      [3, "invalid_input"],
    ],
  );
  assert.deepEqual(
    seen.map(({ done }) => done),
    [1, 2, 3, 4],
  );
  assert.ok(overlap(result.images[0].detections[0].box, SCENES[names[0]]) > 0.6);
});

test("a bad request names its fault", async () => {
  const grey = paint(80, 80, () => [128, 128, 128]);
  const cases = [
    [undefined, { code: "invalid_input" }],
    [{ examples: [] }, { code: "invalid_input" }],
    [
      { examples, method: "best" },
      { code: "invalid_input", message: /best/ },
    ],
    [{ examples, minScore: 2 }, { code: "invalid_input" }],
    [{ examples, method: "learned" }, { code: "model_missing" }],
    [{ examples: [...examples, { image: grey }] }, { code: "nothing_to_match", example: 1 }],
    [{ examples: [{ ...examples[0], box: [700, 0, 800, 50] }] }, { code: "invalid_box" }],
  ];
  for (const [request, failure] of cases)
    await assert.rejects(locate(request && { ...request, images: files }), failure);
});

test("cancelling stops a batch, and the next call works", async () => {
  const running = new AbortController();
  let reports = 0;
  function onProgress() {
    reports++;
    running.abort();
  }
  const images = Array(500).fill(files[0]);
  await assert.rejects(locate({ examples, images, signal: running.signal, onProgress }), { code: "aborted" });
  assert.equal((await locate({ examples, images: files })).images.length, files.length);
  assert.equal(reports, 1);
});

test("searches that run at once keep their own examples", async () => {
  const search = (label) => locate({ examples: [{ ...examples[0], label }], images: files.slice(0, 2) });
  for (const [index, { images }] of (await Promise.all(["0", "1", "2"].map(search))).entries()) {
    assert.deepEqual(
      images.map(({ detections }) => detections[0].label),
      [`${index}`, `${index}`],
    );
  }
});

test("a detector learned from labelled images gives the same boxes and counts here and in the command", async () => {
  const { images } = await locate({ examples, images: files });
  const labelled = images.map(({ detections }, index) => ({
    image: files[index],
    boxes: detections.map(({ box, label }) => ({ box, label })),
  }));
  const detector = await learnDetector({ labelled });
  const result = await locate({ detector, images: files, minScore: 0 });
  const [path, table] = ["cups.detector", "counts.csv"].map((name) => join(folder(), name));
  writeFileSync(path, detector);
  const native = command(
    "locate",
    "--detector",
    path,
    "--min-score",
    "0",
    "--counts",
    table,
    ...names.map(samplePath),
  );
  assert.deepEqual([result.images, result.counts], [native.images, native.counts]);
  assert.deepEqual(result.counts, { cup: 2 });
  assert.equal(await countsCsv(result.images), readFileSync(table, "utf8"));
  await assert.rejects(locate({ detector: detector.subarray(0, 999), images: [] }), {
    code: "damaged_model",
  });
  await assert.rejects(locate({ detector, examples, images: [] }), { code: "invalid_input" });
});

test("an explanation ends on the box that won", async () => {
  const { steps } = await explain({ examples, image: files[0] });
  const { images } = await locate({ examples, images: [files[0]] });
  assert.deepEqual(steps.at(-1).boxes[0], images[0].detections[0].box);
});

test("a script that uses the package exits by itself", () => {
  const script = `import { preview } from "./pkg/index.js";
    console.log((await preview({ width: 2, height: 1, data: new Uint8Array(8) })).width);`;
  const options = { cwd: inRepository(""), timeout: 60_000, encoding: "utf8" };
  assert.equal(execFileSync(process.execPath, ["--input-type=module", "-e", script], options), "2\n");
});

// Last, since a model stays loaded.
test("a damaged model is refused, and a whole one makes learned the default", async () => {
  const path = inRepository("target/release/dinov2-small.bin");
  await assert.rejects(loadModel(readFileSync(path).subarray(0, 1e6)), { code: "damaged_model" });
  assert.equal((await locate({ examples, images: [] })).method, "classic");
  await loadModel(path);
  assert.equal((await locate({ examples, images: [] })).method, "learned");
  await assertAgreesWithCommand("learned");
});
