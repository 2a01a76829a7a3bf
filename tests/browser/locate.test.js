import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { CUP, folder, oriented, overlap, paint, png, SCENES, sample } from "../node/support.js";
import { countRows } from "./database.js";
import { boxesByPhoto, cups, exported, searched, startSearch } from "./labelling.js";
import { assertAccessible, button, dragBox, drop, noticed, saved, visit } from "./support.js";

const tile = (page, file) => button(page, new RegExp(`^${file}: `));

test("a folder is dropped, searched, reviewed, reloaded and exported", async (t) => {
  const { page, site, context } = await visit(t);
  const addresses = [];
  context.on("request", (request) => addresses.push(request.url()));
  const strangers = {
    "empty.jpg": "",
    "half.jpg": sample("cat.jpg").subarray(0, 9000),
    ".DS_Store": "x",
    "._a.jpg": "x",
    "notes.txt": "x",
  };
  await startSearch(page, cups(strangers));
  await searched(page);
  assert.match(
    await page.getByRole("group").filter({ hasText: "2 files skipped" }).textContent(),
    /empty\.jpg.*half\.jpg/,
  );
  await assertAccessible(page);

  await page.getByLabel("Name of label 1").fill("<b>cup</b>");
  await tile(page, "cups/b/1.jpg").click();
  await page.getByRole("application").press("a");
  await assertAccessible(page);
  await page.keyboard.press("n");
  await page.getByText("cups/b/2.jpg").waitFor();
  await page.keyboard.press("r");
  await page.keyboard.press("n");
  await page.getByRole("application", { name: /^c\.jpg/ }).waitFor();
  await dragBox(page, [100, 100, 200, 220]);
  await dragBox(page, [200, 220, 240, 260]);
  await dragBox(page, [150, 150, 300, 150]);
  await page.keyboard.press("Control+z");
  await button(page, "Search again").click();
  await searched(page);
  await page.getByRole("slider", { name: "Threshold" }).fill("1");
  await saved(page);

  await page.reload();
  const boxes = await boxesByPhoto(page);
  assert.deepEqual(Object.keys(boxes), ["a.jpg", "b/1.jpg", "b/2.jpg", "c.jpg"]);
  assert.deepEqual(boxes["a.jpg"][0], { box: CUP, label: "<b>cup</b>" });
  assert.ok(overlap(boxes["b/1.jpg"][0].box, SCENES["scene-1.jpg"]) > 0.6);
  assert.ok(
    boxes["b/2.jpg"].every(({ box }) => overlap(box, SCENES["scene-2.jpg"]) < 0.7),
    "the rejection holds",
  );
  assert.deepEqual(boxes["c.jpg"][0].box, [100, 100, 240, 260]);

  assert.deepEqual(
    addresses.filter((address) => !address.replace("blob:", "").startsWith(new URL(site.url).origin)),
    [],
  );
  assert.deepEqual(
    site.requests.filter((request) => !/^GET [^?]*$/.test(request)),
    [],
  );
});

test("a sample is searched in one click, and each method explains itself", async (t) => {
  const { page } = await visit(t, "", { viewport: { width: 390, height: 800 } });
  await button(page, /^Label a folder/).click();
  await searched(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await tile(page, "scene-1.jpg").click();
  for (const method of ["Classic", "Paper"]) {
    await page.getByRole("radio", { name: method }).check();
    await button(page, "Explain").click();
    await page.getByText(/^1 of \d+: /).waitFor();
    await page.getByRole("slider", { name: "Step" }).press("End");
    await page.getByText(/^(\d+) of \1: /).waitFor();
    await assertAccessible(page);
    await button(page, "Close").click();
  }
});

test("boxes are drawn, moved and relabelled by keyboard, and drawn by touch", async (t) => {
  const { page, context } = await visit(t, "", { hasTouch: true });
  await drop(page, [
    join(folder({ "<img onerror=x>.png": png(paint(600, 300, (x, y) => [x, y, 0])) }), "<img onerror=x>.png"),
  ]);
  await button(page, "Add a label").click();
  await button(page, "Add a label").click();
  for (const key of ["b", "Alt+ArrowRight", "Alt+Shift+ArrowDown", "1"])
    await page.getByRole("application").press(key);
  const [{ box, label }] = (await boxesByPhoto(page))["<img onerror=x>.png"];
  assert.deepEqual([box[0] + box[2], box[1] + box[3], label], [602, 301, "object"]);

  const session = await context.newCDPSession(page);
  const touch = (type, ...points) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y]) => ({ x, y })) });
  await touch("touchStart", [50, 250]);
  await touch("touchMove", [150, 350]);
  await touch("touchEnd");
  assert.equal((await boxesByPhoto(page))["<img onerror=x>.png"].length, 2);
});

test("a nested folder of 250 is taken whole; a cancelled search goes on from where it stopped", async (t) => {
  const { page } = await visit(t);
  const more = Array.from({ length: 246 }, (_, index) => [
    `d/${index % 2}/${index}.jpg`,
    sample("scene-1.jpg"),
  ]);
  // Only 20 searches reach a worker, so there is still something to cancel on any machine.
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    let searches = 0;
    Worker.prototype.postMessage = function (request) {
      if (request.task !== "find" || ++searches <= 20) post.call(this, request);
    };
  });
  await startSearch(page, cups(Object.fromEntries(more)));
  await page.getByText(/^20 of 250/).waitFor();
  await button(page, "Cancel").click();
  await button(page, "Search 230 more photos").waitFor();
  assert.equal(Object.keys(await boxesByPhoto(page)).length, 250);
});

test("a worker that dies costs one photo, and is replaced", async (t) => {
  const { page } = await visit(t);
  await page.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (request) {
      if (request.task !== "find" || request.args[0].name !== "1.jpg") return post.call(this, request);
      this.terminate();
      this.dispatchEvent(new ErrorEvent("error", { message: "out of memory" }));
    };
  });
  await page.reload();
  await startSearch(page, cups());
  await searched(page);
  await page.getByText("cups/b/1.jpg: the worker stopped: out of memory").waitFor();
  const boxes = await boxesByPhoto(page);
  assert.deepEqual(Object.keys(boxes), ["a.jpg", "b/2.jpg", "c.jpg"]);
  assert.ok(overlap(boxes["b/2.jpg"][0].box, SCENES["scene-2.jpg"]) > 0.6);
});

test("labels that come with a folder serve as examples, and an exported archive can be dropped again", async (t) => {
  const { page } = await visit(t);
  page.on("dialog", (dialog) => dialog.accept());
  await drop(page, [
    cups({
      "classes.txt": "mug\ncup\n",
      "a.txt": "1 0.465 0.51 0.68 0.94\n",
      "gone.txt": "0 0.5 0.5 0.1 0.1",
    }),
  ]);
  await page.getByText("cups/gone.txt: there is no image of this name").waitFor();
  await page.getByRole("radio", { name: "Classic" }).check();
  await button(page, /^Find in/).click();
  await searched(page);
  const before = await boxesByPhoto(page);
  assert.deepEqual(before["a.jpg"][0], { box: [75, 16, 483, 392], label: "cup" });
  assert.equal(before["b/1.jpg"][0].label, "cup");

  const archive = join(folder({ "voc.zip": await exported(page, "Pascal VOC") }), "voc.zip");
  await button(page, "Erase all").click();
  await drop(page, [cups(), archive]);
  await noticed(page, "boxes on 4 photos");
  const after = await boxesByPhoto(page);
  assert.deepEqual(after["b/1.jpg"][0].box, before["b/1.jpg"][0].box.map(Math.round));
});

test("an unreadable file, or another under the same name, leaves the work as it was", async (t) => {
  const { page } = await visit(t);
  const file = (bytes, name = "image.jpg") => join(folder({ [name]: bytes }), name);
  await drop(page, [file(sample("coffee.jpg"))]);
  await dragBox(page, CUP);
  await drop(page, [
    file("not a project", "old.likeness"),
    file("words", "bad.png"),
    file(sample("cat.jpg")),
  ]);
  await page.getByText("old.likeness: the archive is damaged").waitFor();
  await page.getByText(/^bad\.png: /).waitFor();
  await button(page, "Find in 2 photos").first().waitFor();
  assert.deepEqual(await boxesByPhoto(page), {
    "image.jpg": [{ box: CUP, label: "object" }],
    "image (2).jpg": [],
  });
});

test("a photo with an EXIF orientation is shown and labelled upright", async (t) => {
  const { page } = await visit(t);
  await drop(page, [join(folder({ "turned.jpg": oriented(sample("coffee.jpg"), 6) }), "turned.jpg")]);
  await dragBox(page, [300, 20, 390, 580]);
  // The thumbnail may still be standing in, so only the shape is certain.
  const shape = await page.locator("svg image").evaluate(async (image) => {
    for (;;) {
      const bitmap = await createImageBitmap(image).catch(() => undefined);
      if (bitmap) return bitmap.width / bitmap.height;
      await new Promise(requestAnimationFrame);
    }
  });
  assert.equal(shape.toFixed(2), (400 / 600).toFixed(2));
  assert.match(String(await exported(page, "CSV")), /turned.jpg,400,600,object,,300,20,390,580/);
});

test("a pasted photo is zoomed and panned, and its boxes stay in its own pixels", async (t) => {
  const { page } = await visit(t);
  await button(page, "Choose files").waitFor();
  await page.evaluate(async () => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await (await fetch("samples/coffee.jpg")).blob()], "image.png"));
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  const view = async () =>
    (await page.getByRole("application").locator("svg").getAttribute("viewBox")).split(" ").map(Number);
  const [, , whole] = await view();
  await button(page, "Zoom in (+)").click();
  await page.getByRole("application").press("ArrowRight");
  const [left, , width] = await view();
  assert.ok(Math.abs(width - whole / 1.5) < 0.01 && left > 300 - width / 2);
  await dragBox(page, [250, 150, 330, 240]);
  assert.deepEqual((await boxesByPhoto(page))["image.png"][0].box, [250, 150, 330, 240]);
});

test("a photo is removed only after asking, and takes its part of the history with it", async (t) => {
  const { page } = await visit(t);
  await drop(page, [cups()]);
  await dragBox(page, CUP);
  await page.keyboard.press("n");
  await page.getByRole("application", { name: /^1\.jpg/ }).press("b");
  const questions = [];
  page.on("dialog", (dialog) => (questions.push(dialog.message()) > 1 ? dialog.accept() : dialog.dismiss()));
  await button(page, "Remove this photo").click();
  await button(page, "Remove this photo").click();
  await page.getByText("2 of 3").waitFor();
  assert.deepEqual(
    questions.map((question) => question.split(" from")[0]),
    Array(2).fill("Remove cups/b/1.jpg and its 1 box"),
  );
  await button(page, "Undo").click();
  await saved(page);
  await page.reload();
  assert.deepEqual(await boxesByPhoto(page), { "a.jpg": [], "b/2.jpg": [], "c.jpg": [] });
  assert.equal(await countRows(page, "locate", "photos"), 3);
});
