import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exportLabels, findLabels, formatOf, importLabels, labelFormats, locate } from "../../pkg/index.js";
import { CUP, command, folder, inRepository, paint, png, SCENES, sample, samplePath } from "./support.js";

const photo = png(paint(100, 50, (x, y) => [x, y, 0]));
const photos = ["set/a.png", "set/b.png"].map((file) => ({ file, width: 100, height: 50 }));
const coco = readFileSync(inRepository("tests/rust/labels/samples/coco.json"), "utf8");

/** Checks that the command, given `flags` and a place to write, leaves the files that the package gave. */
async function assertWrites(flags, { format, oneFile }, exported) {
  const out = join(folder(), "out");
  command(...flags, "--export", format, "--out", out);
  const entries = oneFile ? [] : readdirSync(out, { recursive: true, withFileTypes: true });
  assert.equal(
    exported.length,
    oneFile ? 1 : entries.filter((it) => it.isFile() && it.name[0] !== ".").length,
  );
  for (const { path, data } of exported) {
    const written = readFileSync(oneFile ? out : join(out, path));
    assert.ok(written.equals(Buffer.from(await data.arrayBuffer())), `${format}: ${path}`);
  }
}

test("a search exports the same bytes from the package as from the command", async () => {
  const files = Object.keys(SCENES).map((name) => new File([sample(name)], samplePath(name)));
  const examples = [{ image: sample("coffee.jpg"), box: CUP, label: "cup" }];
  const result = await locate({ examples, images: files, method: "classic" });
  const source = (name) => files.find((file) => file.name === name);
  const example = ["--example", samplePath("coffee.jpg"), "--box", CUP.join(), "--label", "cup"];
  const flags = ["locate", ...example, "--method", "classic", ...files.map(({ name }) => name)];
  await assertWrites(
    flags,
    { format: "coco", oneFile: true },
    await exportLabels(result, { format: "coco" }),
  );
  const split = await exportLabels(result, { format: "yolo", split: 0.4, source });
  await assertWrites([...flags, "--split", "0.4"], { format: "yolo" }, split);
});

test("a data set converts to the same bytes in the package as in the command, in every format", async () => {
  const set = join(folder({ "set/a.png": photo, "set/b.png": photo, "set/x.json": coco }), "set");
  const imported = await importLabels([{ path: "set/x.json", data: coco }], photos);
  for (const info of await labelFormats()) {
    const withImages = !info.oneFile;
    const exported = await exportLabels(imported, { format: info.format, withImages, source: () => photo });
    await assertWrites(["convert", set, ...(withImages ? ["--with-images"] : [])], info, exported);
  }
});

test("what is kept survives cloning and JSON, even an id that JavaScript could not hold", async () => {
  const imported = await importLabels([{ path: "set/x.json", data: coco }], photos);
  const dataset = JSON.parse(JSON.stringify(structuredClone(imported)));
  const [{ data }] = await exportLabels(dataset, { format: await formatOf(dataset.kept) });
  const bare = (text) => text.replace(/\s/g, "");
  assert.equal(bare(await data.text()), bare(coco));
  assert.equal(await formatOf(undefined), null);
});

test("masks are told from photos, and give outlines", async () => {
  const mask = png(paint(100, 50, (x, y) => Array(3).fill(x < 10 && y < 20 ? 5 : 0)));
  assert.deepEqual(await findLabels(["set/a.png", "set/masks/a.png"]), [false, true]);
  const { images } = await importLabels([{ path: "set/masks/a.png", data: mask }], photos);
  const [{ label, outline }] = images[0].detections;
  assert.deepEqual([label, outline], ["5", [[10, 0, 10, 20, 0, 20, 0, 0]]]);
});

test("imported labels find a photo whose accent is stored apart", async () => {
  const apart = { file: "cafe\u0301.jpg", width: 100, height: 50 };
  const { images } = await importLabels([{ path: "caf\u00e9.txt", data: "0 0.05 0.2 0.1 0.4" }], [apart]);
  assert.deepEqual(images[0].detections[0].box, [0, 0, 10, 20]);
});
