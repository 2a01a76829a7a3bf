// Ordinary actions that must neither lose work nor rule on what was never seen.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CUP, folder, inRepository, paint, png, sample, samplePath } from "../node/support.js";
import { boxesByPhoto, cups, exported, searched, startSearch, unzipped, zipped } from "./labelling.js";
import { assertAccessible, button, clickAt, dragBox, drop, noticed, saved, visit } from "./support.js";

const tile = (page, file) => button(page, new RegExp(`^${file}: `));
const editor = (page, name) => page.getByRole("application", { name: new RegExp(`^${name}`) });
const countOf = (page, label) => page.getByLabel(`Count of ${label}`).textContent().then(Number);

const YOLO = {
  "classes.txt": "cup\nspoon\n",
  "a.txt": "0 0.25 0.25 0.1 0.1\n0 0.5 0.5 0.1 0.1\n1 0.75 0.75 0.1 0.1\n",
  "c.txt": "",
};

test("edits stand when a labelled folder, or a copy of it, is dropped again", async (t) => {
  const { page } = await visit(t);
  const photos = cups(YOLO);
  await drop(page, [photos]);
  await tile(page, "cups/a.jpg").click();
  await clickAt(page, [150, 100]);
  await dragBox(page, [150, 100, 150, 300]);
  await clickAt(page, [300, 200]);
  await button(page, "Remove").click();
  await page.getByLabel("Name of label 2").fill("fork");
  await page.keyboard.press("Enter");
  const edited = await boxesByPhoto(page);
  assert.deepEqual(edited["a.jpg"], [
    { box: [120, 280, 180, 320], label: "cup" },
    { box: [420, 280, 480, 320], label: "fork" },
  ]);
  await saved(page);
  await page.reload();
  cpSync(photos, `${photos} copy`, { recursive: true });
  for (const again of [photos, `${photos} copy`]) {
    await page.evaluate(() => notices.clear());
    for (const dismiss of await button(page, "Dismiss").all()) await dismiss.click().catch(() => {});
    await drop(page, [again]);
    await noticed(page, "3 boxes had been imported before");
    assert.deepEqual(await boxesByPhoto(page), edited);
  }
  assert.equal(await page.getByLabel(/^Name of label/).count(), 2);
});

test("an empty label file and Done both make a reviewed background photo", async (t) => {
  const { page } = await visit(t);
  await drop(page, [cups(YOLO)]);
  await tile(page, "cups/b/1.jpg").click();
  await button(page, "Done").click();
  await editor(page, "2.jpg").waitFor();
  await button(page, "Export").click();
  await page.getByLabel("Only the photos that I have reviewed").check();
  await button(page, "Close").click();
  assert.deepEqual(Object.keys(await boxesByPhoto(page)), ["a.jpg", "b/1.jpg", "c.jpg"]);
});

test("another photo of the same name and length does not inherit the first one's boxes", async (t) => {
  const { page } = await visit(t);
  // Bytes after a PNG's end make the lengths equal.
  const photo = (level) => Buffer.concat([png(paint(90, 60, (x) => [level, x, 0]))], 2000);
  const archive = async (level) =>
    join(folder({ "set.zip": await zipped({ "1.png": photo(level) }) }), "set.zip");
  await drop(page, [await archive(0)]);
  await dragBox(page, [10, 10, 40, 40]);
  await drop(page, [await archive(200)]);
  await button(page, "Find in 2 photos").first().waitFor();
  assert.deepEqual(await boxesByPhoto(page), {
    "1.png": [{ box: [10, 10, 40, 40], label: "object" }],
    "1 (2).png": [],
  });
});

test("awkward archives open with their folders, and one that is cut short or locked is named", async (t) => {
  const { page } = await visit(t);
  page.on("dialog", (dialog) => dialog.accept());
  const archive = (name) => inRepository(`tests/fixtures/awkward/${name}.zip`);
  for (const name of ["backslashes", "dot-slash", "root-entry", "deflate64"]) {
    await drop(page, [archive(name)]);
    await page.getByRole("application").waitFor();
    const files = Object.keys(await boxesByPhoto(page));
    assert.deepEqual(
      files.filter((file) => file.endsWith(".jpg")),
      ["cats/cat.jpg", "cats/coffee.jpg", "dogs/coins.jpg", "dogs/rocket.jpg"],
    );
    assert.equal(files.includes("cats/cat.bmp"), name === "deflate64");
    await button(page, "Erase all").click();
    await button(page, "Choose a folder").waitFor();
  }
  const bad = folder({
    "cut.zip": readFileSync(archive("dot-slash")).subarray(0, 5000),
    "locked.zip": await zipped({ "a.jpg": sample("cat.jpg") }, { password: "secret" }),
  });
  await drop(page, [join(bad, "cut.zip"), join(bad, "locked.zip"), samplePath("cat.jpg")]);
  await noticed(page, "cut.zip: the archive is damaged or cut short");
  await noticed(page, "locked.zip: the archive has a password");
  await editor(page, "cat.jpg").waitFor();
});

test("a double click or a held key is one action", async (t) => {
  const { page } = await visit(t);
  await startSearch(page, cups());
  await searched(page);
  await page.getByRole("slider", { name: "Threshold" }).fill("0");
  await page.getByLabel("Status").selectOption("To review");
  const toReview = () => page.locator(".tile").count();
  const before = await toReview();
  await button(page, /^Accept the boxes in/)
    .first()
    .dblclick();
  assert.equal(await toReview(), before - 1);
  await button(page, "Undo").click();

  await page.getByLabel("Status").selectOption("Any status");
  await tile(page, "cups/b/1.jpg").click();
  await editor(page, "1.jpg").press("s");
  const boxes = await countOf(page, "object");
  await button(page, "Reject").dblclick();
  assert.equal(await countOf(page, "object"), boxes - 1);
  await button(page, "Done").dblclick();
  await editor(page, "2.jpg").focus();
  for (let repeat = 0; repeat < 5; repeat++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await editor(page, "c.jpg").waitFor();
  await button(page, "Done").waitFor();
  await page.keyboard.press("p");
  await button(page, "Reopen").dblclick();
  await editor(page, "2.jpg").waitFor();
  await button(page, "Done").waitFor();
});

test("a removed box leaves no suggestion in its place", async (t) => {
  const { page } = await visit(t);
  await drop(page, [samplePath("coffee.jpg")]);
  await dragBox(page, CUP);
  await page.getByRole("radio", { name: "Classic" }).check();
  await button(page, /^Find in/)
    .first()
    .click();
  await searched(page);
  await button(page, "Remove").click();
  assert.deepEqual(await boxesByPhoto(page), { "coffee.jpg": [] });
});

test("labels are renamed, reordered, merged and deleted in steps that undo", async (t) => {
  const { page } = await visit(t);
  await drop(page, [cups(YOLO)]);
  const state = async () => {
    const files = await unzipped(await exported(page, "YOLO"));
    const ids =
      Object.entries(files)
        .find(([path]) => path.endsWith("a.txt"))[1]
        .match(/^\d/gm) ?? [];
    return `${files["classes.txt"].trim().split("\n")} ${ids}`;
  };
  const states = [await state()];
  await page.getByLabel("Name of label 1").fill("mug");
  await page.keyboard.press("Enter");
  states.push(await state());
  for (const action of ["Move down", "Merge into spoon"]) {
    await page.getByLabel("Change the label mug").selectOption(action);
    states.push(await state());
  }
  assert.deepEqual(states, ["cup,spoon 0,0,1", "mug,spoon 0,0,1", "spoon,mug 1,1,0", "spoon 0,0,0"]);
  await assertAccessible(page);
  await page.getByLabel("Change the label spoon").selectOption("Delete");
  assert.deepEqual((await boxesByPhoto(page))["a.jpg"], []);
  for (const expected of states.reverse()) {
    await button(page, "Undo").click();
    assert.equal(await state(), expected);
  }
});

test("the focus stays in the page, names keep their case, and a phone's notice is clear of Export", async (t) => {
  const { page } = await visit(t, "", { viewport: { width: 390, height: 800 } });
  await drop(page, [cups()], { x: 200, y: 300 });
  const focused = () =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent.trim());
  await editor(page, "a.jpg").press("Escape");
  await tile(page, "cups/a.jpg").waitFor();
  assert.match(await focused(), /^cups\/a\.jpg/);
  await exported(page, "CSV");
  assert.equal(await focused(), "Export");
  await drop(page, [join(folder({ "bad.png": "words" }), "bad.png")], { x: 200, y: 300 });
  const notice = await page
    .getByRole("alert")
    .filter({ hasText: /^bad\.png: / })
    .boundingBox();
  assert.ok(notice.y + notice.height < (await button(page, "Export").boundingBox()).y);
});

test("crops of many boxes are judged together, the least certain first", async (t) => {
  const { page } = await visit(t);
  await button(page, /^Count things/).click();
  await searched(page);
  const before = await countOf(page, "coin");
  await button(page, "All photos (Esc)").click();
  await page.getByRole("radio", { name: "Boxes", exact: true }).check();
  const crops = page.getByRole("list", { name: "Boxes" }).getByRole("button");
  await crops.first().click();
  const scores = (await crops.allTextContents()).map(Number);
  assert.deepEqual([scores.length, scores], [before - 1, scores.toSorted()]);
  await crops.nth(2).click({ modifiers: ["Shift"] });
  await assertAccessible(page);
  await button(page, "Reject 3, accept the rest").click();
  await page.getByText("No boxes to review").waitFor();
  assert.equal(await countOf(page, "coin"), before - 3);
  await button(page, "Undo").click();
  await crops.first().dblclick();
  await page.getByText(`suggested, ${scores[0].toFixed(2)}`).waitFor();
  assert.equal(await countOf(page, "coin"), before);
});
