// Classify in the page: which classes a drop makes, and that no edit loses work.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { command, folder, inRepository, STRIPES, sample, stripes } from "../node/support.js";
import { assertAccessible, button, downloadFrom, drop, noticed, saved, visit } from "./support.js";

const TOP = { x: 400, y: 70 };

const stripesIn = (path, gap, seeds = [0, 1, 2, 3]) =>
  Object.fromEntries(seeds.map((seed) => [`${path}/${seed}.png`, stripes(gap, seed)]));

const showsClasses = (page, ...wanted) =>
  page.waitForFunction(
    (text) =>
      [...document.querySelectorAll(".class-row button")].map((row) => row.textContent).join("; ") === text,
    wanted.join("; "),
  );

async function dropOn(locator, paths) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  await drop(locator.page(), paths, { x: x + width / 2, y: y + height / 2 });
}

async function trainClassic(page) {
  await page.getByLabel("Classic").check();
  await button(page, "Train").click();
}

async function rename(page, from, to, action) {
  await button(page, new RegExp(`^${from}`)).click();
  await page.getByLabel("Name of the class").fill(to);
  await button(page, action).click();
}

test("folders stay separate classes, which can be made, renamed, merged and brought back", async (t) => {
  const root = folder({
    ...stripesIn("monet/images", 3),
    ...stripesIn("lautrec/images", 11),
    ...stripesIn("degas/images", 6),
    ...STRIPES,
    "loose.png": stripes(4, 1),
  });
  const { page } = await visit(t, "#classify");
  for (const path of ["monet/images", "lautrec/images", "monet/images", "degas"])
    await drop(page, [join(root, path)], TOP);
  await showsClasses(page, "degas 4 images", "images 4 images", "images 2 4 images");
  await dropOn(page.locator(".class-row").first(), [join(root, "set/fine"), join(root, "set/=broad")]);
  await button(page, /^fine 6 images/).waitFor();

  await page.getByLabel("Name of a new class").fill("empty");
  await button(page, "Add the class").click();
  await dropOn(page.locator("[data-label=empty]"), [join(root, "loose.png")]);
  await button(page, /^empty 1 image/).waitFor();
  await rename(page, "images 2", "lautrec", "Rename");
  await rename(page, "empty", "degas", "Merge");
  const after = ["=broad 6 images", "degas 5 images", "fine 6 images", "images 4 images", "lautrec 4 images"];
  await showsClasses(page, ...after);

  await button(page, /^fine/).click();
  await assertAccessible(page);
  await button(page, "Remove the class").click();
  await button(page, /^fine/).waitFor({ state: "detached" });
  await button(page, "Undo").click();
  await showsClasses(page, ...after);
});

test("a split gives the real classes, and is validated on", async (t) => {
  const root = folder({
    ...stripesIn("set/train/fine", 3),
    ...stripesIn("set/train/broad", 11),
    ...stripesIn("set/test/fine", 3, [7, 8]),
    ...stripesIn("set/test/broad", 11, [7]),
  });
  const { page } = await visit(t, "#classify");
  await drop(page, [join(root, "set")]);
  await showsClasses(page, "broad 4 images, 1 to test", "fine 4 images, 2 to test");
  await trainClassic(page);
  await page.getByRole("heading", { name: "On your own held-out images" }).waitFor();
  assert.deepEqual(await page.locator(".confusion td[class]").allTextContents(), ["1", "0", "0", "2"]);
});

test("a move outlasts a second drop, and a copy in two classes is pointed out", async (t) => {
  const root = folder({ ...STRIPES, "again/=broad/copy.png": STRIPES["set/fine/1.png"] });
  const { page } = await visit(t, "#classify");
  await drop(page, [join(root, "set")]);
  await button(page, /^fine/).click();
  await page.getByLabel("Class of set/fine/0.png").selectOption("=broad");
  await button(page, "Close").click();
  for (const path of ["set", "set/fine", "again/=broad"]) await drop(page, [join(root, path)], TOP);
  await noticed(page, "6 images had been added already");
  await showsClasses(page, "=broad 8 images", "fine 5 images");
  await trainClassic(page);
  await page.getByText("balanced accuracy").waitFor();
  await button(page.locator(".conflicts"), "Remove =broad/copy.png").click();
  await page.locator(".conflicts").waitFor({ state: "detached" });
});

test("corrections add to a model from a file, and the table says whose each label is", async (t) => {
  const root = folder({
    ...STRIPES,
    ...stripesIn("set/middling", 6, [0, 1, 2, 3, 4, 5]),
    "new/a.png": stripes(3, 9),
    "new/astronaut.jpg": sample("astronaut.jpg"),
    "new/b.png": stripes(6, 9),
  });
  command("train", "images", join(root, "set"), "--method", "classic", "--out", join(root, "three.model"));
  const { page } = await visit(t, "#classify");
  await drop(page, [join(root, "three.model")]);
  await drop(page, [join(root, "new")], TOP);
  await page
    .locator("li.unsure", { has: page.getByTitle("astronaut.jpg") })
    .getByText("Like no class")
    .waitFor();
  await button(page, "Confirm the class of new/a.png").click();
  await button(page, "Train again with 1 correction").click();
  await page.getByText("The model is untested: it builds on").waitFor();
  await saved(page);
  await page.reload();
  await page.getByRole("heading", { name: "model of 3 classes" }).waitFor();
  const table = String(await downloadFrom(button(page, "CSV")));
  assert.match(table, /a\.png,fine,,false,user,fine,0\./);
  assert.match(table, /b\.png,middling,[\d.]+,\w+,model,middling/);

  await drop(page, [join(root, "three.model")], TOP);
  await page
    .getByRole("dialog", { name: "Replace your model?" })
    .getByRole("button", { name: "Close" })
    .click();
  assert.notDeepEqual(
    await downloadFrom(button(page, "Save the model")),
    readFileSync(join(root, "three.model")),
  );
});

test("a validation that is cancelled says so, over a reload too, and can be taken up", async (t) => {
  const { page } = await visit(t, "#classify");
  await drop(page, [join(folder(STRIPES), "set")]);
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (request) {
      if (request.task !== "evaluate") post.call(this, request);
    };
  });
  await trainClassic(page);
  await page.getByText("Testing on held-out images").waitFor();
  await button(page, "Cancel").click();
  await page.getByText("The model is untested").waitFor();
  await saved(page);
  await page.reload();
  await button(page, "Test it").click();
  await page.getByText("100% balanced accuracy").waitFor();
});

test("a bad archive is named, the rest of its drop goes on, and notices go with their causes", async (t) => {
  const whole = readFileSync(inRepository("tests/fixtures/awkward/dot-slash.zip"));
  const root = folder({ ...STRIPES, "cut.zip": whole.subarray(0, 9000) });
  const { page } = await visit(t, "#classify");
  await drop(page, [join(root, "cut.zip"), join(root, "set/fine")]);
  await page.getByRole("alert").getByText("cut.zip: the archive is damaged or cut short").waitFor();
  await showsClasses(page, "fine 6 images");
  await trainClassic(page);
  await page.getByRole("alert").getByText("two or more classes").waitFor();
  await drop(page, [join(root, "set/=broad")], TOP);
  await page.getByRole("heading", { name: "Ready to train" }).waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
});
