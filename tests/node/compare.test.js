// Compare and transport in the package, against the native command.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as likeness from "../../pkg/index.js";
import { command, folder, paint, png, sample, samplePath } from "./support.js";

const [cat, coffee] = [sample("cat.jpg"), sample("coffee.jpg")];
const pair = [samplePath("cat.jpg"), samplePath("coffee.jpg")];
const bytes = async (blob) => Buffer.from(await blob.arrayBuffer());

test("a comparison equals the command's to the last digit", async () => {
  assert.deepEqual(await likeness.compare(cat, coffee, { bins: undefined }), command("compare", ...pair));
  const mask = paint(60, 40, (x) => (x < 20 ? [255, 255, 255] : [0, 0, 0]));
  const maskPath = join(folder({ "mask.png": png(mask) }), "mask.png");
  const flags =
    "--bins 20 --box-a 10,20,300,200 --joint lab-texture --joint-bins 400 --joint-metric euclidean --tiles 5".split(
      " ",
    );
  const options = { bins: 20, boxA: [10, 20, 300, 200], joint: "lab-texture", jointBins: 400, tiles: 5 };
  assert.deepEqual(
    await likeness.compare(cat, coffee, { ...options, jointMetric: "euclidean", maskB: mask }),
    command("compare", ...pair, ...flags, "--mask-b", maskPath),
  );
});

test("exports and recolourings are the command's files", async () => {
  const root = folder();
  for (const name of ["channels.svg", "colours.svg", "bins.csv", "flows.csv"]) {
    const [what, format] = name.split(".");
    command("compare", ...pair, "--export", what, "--out", join(root, name));
    const exported = await likeness.exportComparison(cat, coffee, { what, format });
    assert.equal(await exported.text(), readFileSync(join(root, name), "utf8"), name);
  }
  for (const format of ["cube", "png"]) {
    const out = join(root, `out.${format}`);
    command("recolour", ...pair, "--strength", "0.5", "--out", out);
    const recoloured = await likeness.recolour(cat, coffee, { strength: 0.5, format });
    assert.ok(readFileSync(out).equals(await bytes(recoloured)), format);
  }
});

test("errors name the image or the option", async () => {
  const clear = paint(4, 4, () => [9, 9, 9, 0]);
  await assert.rejects(likeness.compare(cat, clear), { code: "no_visible_pixels", message: /^image B/ });
  await assert.rejects(likeness.compare(new File(["x"], "x.jpg"), cat), { message: /^x\.jpg: / });
  await assert.rejects(likeness.compare(cat, cat, { boxA: [5, 5, 1, 1] }), { code: "invalid_box" });
  await assert.rejects(likeness.compare(cat, cat, { bins: 1 }), { code: "invalid_input", message: /bins/ });
  await assert.rejects(likeness.recolour(cat, cat, { strength: 2 }), { message: /strength/ });
  await assert.rejects(likeness.distanceMatrix({ images: [cat], bins: 0 }), { message: /bins/ });
});

test("a ranking and a matrix agree with single comparisons, and skip what is unreadable", async () => {
  const images = [new File([coffee], "=1+1.jpg"), new File([], "empty.jpg"), new File([cat], "cat.jpg")];
  const { distance } = await likeness.compare(cat, coffee);
  const ranking = await likeness.rank({ reference: cat, images });
  assert.deepEqual(
    ranking.images.map(({ index, rank, distance }) => [index, rank, distance]),
    [
      [0, 2, distance],
      [2, 1, 0],
    ],
  );
  assert.equal(ranking.skipped[0].file, "empty.jpg");
  assert.match(
    await likeness.distancesCsv(ranking),
    /^rank,file,distance,summary\n1,cat.jpg,0,.*\n2,'=1\+1.jpg,/,
  );
  const matrix = await likeness.distanceMatrix({ images });
  assert.deepEqual(matrix.distances, [
    [0, distance],
    [distance, 0],
  ]);
  assert.match(await likeness.distancesCsv(matrix), /^file,'=1\+1.jpg,cat.jpg\n/);
  const { data } = await likeness.exportMatrix({ images, names: ["a", "b", "c"] });
  assert.equal(
    await data.text(),
    `file,a,c\na,0.000000,${distance.toFixed(6)}\nc,${distance.toFixed(6)},0.000000\n`,
  );
});

test("transport breaks ties as the command does", async () => {
  const grid = (side, mass) => ({
    points: Array.from({ length: side * side }, (_, at) => [at % side, Math.floor(at / side)]),
    mass: Array.from({ length: side * side }, (_, at) => mass(at)),
  });
  const [source, target] = [grid(21, (at) => at % 5), grid(18, () => 1)];
  const cost = source.mass.map((_, from) =>
    target.mass.map((_, to) => ((from + to) % 11 ? (from * to) % 7 : null)),
  );
  for (const rest of [{ metric: "euclidean" }, { metric: "sqeuclidean" }, { cost }]) {
    const problem = { source, target, ...rest };
    const native = command("transport", join(folder({ "p.json": JSON.stringify(problem) }), "p.json"));
    // By way of JSON, which has no negative zero.
    const [ours, theirs] = [await likeness.transport(problem), native].map((solution) =>
      JSON.stringify({ ...solution, seconds: 0 }),
    );
    assert.deepEqual(JSON.parse(ours), JSON.parse(theirs));
  }
});

test("transport takes typed arrays, and names a bad field", async () => {
  const source = { points: Float32Array.of(0, 1, 2), mass: Float32Array.of(0.5, 0.5, 0) };
  const solve = (target) => likeness.transport({ source, target, metric: "euclidean" });
  const { plan, field } = await solve({ points: [[0], [1], [2]], mass: [0, 1, 1] });
  assert.deepEqual(
    [plan, field],
    [
      [
        [0, 1, 0.5],
        [1, 2, 0.5],
      ],
      [[0.5], [0.5], [0]],
    ],
  );
  await assert.rejects(solve({ points: [0, 1], mass: [1, Number.NaN] }), { message: /target\.mass\[1\]/ });
  await assert.rejects(solve({ points: [[0], ["1"]], mass: [1, 1] }), { message: /target\.points\[1\]/ });
  await assert.rejects(solve(undefined), { code: "invalid_input", message: /target\.mass/ });
});
