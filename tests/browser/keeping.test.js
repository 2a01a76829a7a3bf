import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CUP, command, folder, overlap, SCENES, samplePath, stripes } from "../node/support.js";
import { clearRows, countRows, whileDiskIsBusy } from "./database.js";
import { boxesByPhoto, cups, searched, startSearch } from "./labelling.js";
import { button, downloadFrom, dragBox, drop, noticed, saved, visit } from "./support.js";

test("cleared storage is visible, and the project file restores the work and runs in the command", async (t) => {
  const { page, context, site } = await visit(t);
  const photos = cups();
  await startSearch(page, photos);
  await searched(page);
  await button(page, "Accept the boxes in cups/b/2.jpg").click();
  const before = await boxesByPhoto(page);
  await saved(page);
  const session = await context.newCDPSession(page);
  await session.send("Storage.clearDataForOrigin", {
    origin: new URL(site.url).origin,
    storageTypes: "indexeddb",
  });
  await page.getByRole("alert").filter({ hasText: "Not saved" }).waitFor();
  const project = join(
    folder({ "cups.likeness": await downloadFrom(button(page, "Save a project file")) }),
    "cups.likeness",
  );
  await button(page, "Try again").click();
  await saved(page);
  assert.equal(await countRows(page, "locate", "items"), 4);
  rmSync(photos, { recursive: true });

  const { page: fresh } = await visit(t);
  await drop(fresh, [project]);
  assert.deepEqual(await boxesByPhoto(fresh), before);
  await button(fresh, "Search again").click();
  await searched(fresh);

  const { method, images } = command("locate", "--project", project, samplePath("scene-1.jpg"));
  assert.equal(method, "classic");
  assert.ok(overlap(images[0].detections[0].box, SCENES["scene-1.jpg"]) > 0.6);
});

test("full storage is visible, and saving resumes when there is room", async (t) => {
  const { page } = await visit(t);
  await drop(page, [cups()]);
  await page.getByRole("application").waitFor();
  await saved(page);
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...args) {
      if (!globalThis.hasRoom) throw new DOMException("full", "QuotaExceededError");
      return put.apply(this, args);
    };
  });
  await dragBox(page, CUP);
  await page.getByRole("alert").filter({ hasText: "Not saved" }).waitFor();
  await page.evaluate("globalThis.hasRoom = true");
  await page.getByLabel("Name of label 1").fill("cup");
  await page.keyboard.press("Enter");
  await saved(page);
  await page.reload();
  assert.deepEqual((await boxesByPhoto(page))["a.jpg"][0], { box: CUP, label: "cup" });
});

test("photos out of reach are reattached by dropping their folder, even renamed", async (t) => {
  const { page } = await visit(t);
  const photos = cups();
  await startSearch(page, photos);
  await searched(page);
  const before = await boxesByPhoto(page);
  await saved(page);
  await clearRows(page, "locate", "photos");
  await page.reload();
  await page.getByText("cannot reach 4 photos").waitFor();
  renameSync(photos, `${photos}-2`);
  await drop(page, [`${photos}-2`]);
  await page.getByText("cannot reach").waitFor({ state: "detached" });
  assert.deepEqual(await boxesByPhoto(page), before);
});

test("erasing leaves nothing", async (t) => {
  const { page } = await visit(t);
  await drop(page, [cups()]);
  await dragBox(page, CUP);
  await saved(page);
  page.on("dialog", (dialog) => dialog.accept());
  await button(page, "Erase all").click();
  await button(page, "Choose a folder").waitFor();
  for (const name of ["items", "photos"]) assert.equal(await countRows(page, "locate", name), 0);
});

test("the stored copies serve once the folder has been renamed, and a reload returns to the open photo", async (t) => {
  const { page } = await visit(t, "", { onDisk: true });
  const more = Array.from({ length: 36 }, (_, index) => [`d/${index}.png`, stripes(3, index)]);
  const photos = cups(Object.fromEntries(more));
  await drop(page, [photos]);
  await dragBox(page, CUP);
  await saved(page);
  renameSync(photos, `${photos}-2`);
  await button(page, "All photos (Esc)").click();
  await page.locator(".gallery").evaluate((gallery) => gallery.scrollTo(0, 1e6));
  await button(page, /^cups\/d\/35\.png/).click();
  await page.getByRole("application", { name: /^35\.png/ }).waitFor();
  await saved(page);
  await page.reload();
  await page.getByRole("application", { name: /^35\.png/ }).waitFor();
  assert.equal(await countRows(page, "locate", "photos"), 40);
  await drop(page, [`${photos}-2`]);
  await noticed(page, "Recognised 40 photos");
  assert.equal(Object.keys(await boxesByPhoto(page)).length, 40);
});

test("a sample that is left open in one tab cannot erase the work of another", async (t) => {
  const { page, context, site } = await visit(t);
  await button(page, /^Count things/).click();
  await searched(page);
  const other = await context.newPage();
  await other.goto(site.url);
  await drop(other, [cups()]);
  await other.getByRole("application", { name: /^a\.jpg/ }).waitFor();
  await dragBox(other, CUP);
  await button(page, "Work here").click();
  await button(page, "Erase all").waitFor();
  assert.equal(await button(page, "Close sample").count(), 0);
  assert.deepEqual((await boxesByPhoto(page))["a.jpg"], [{ box: CUP, label: "object" }]);
});

test("work on a sample is given up only after asking", async (t) => {
  const { page } = await visit(t);
  await button(page, /^Count things/).click();
  await searched(page);
  await dragBox(page, [5, 5, 25, 20]);
  const asked = page.waitForEvent("dialog");
  await drop(page, [samplePath("cat.jpg")]);
  await (await asked).dismiss();
  await button(page, "Erase all").waitFor();
  await button(page, /more photo|Search again/).waitFor();
  const boxes = await boxesByPhoto(page);
  assert.deepEqual([boxes["coins.jpg"][1].box, boxes["cat.jpg"]], [[5, 5, 25, 20], []]);
});

test("photos that are dropped while the old work is being erased are kept", async (t) => {
  const { page } = await visit(t);
  page.on("dialog", (dialog) => dialog.accept());
  await drop(page, [cups()]);
  await dragBox(page, CUP);
  await saved(page);
  await whileDiskIsBusy(page, "locate", async () => {
    await button(page, "Erase all").click();
    await drop(page, [samplePath("cat.jpg")]);
  });
  await button(page, "Find in 1 photo").first().waitFor();
  assert.deepEqual(await boxesByPhoto(page), { "cat.jpg": [] });
});

test("photos that are dropped while the work is being loaded join it, and a tab catches up at the focus", async (t) => {
  const { page, context, site } = await visit(t);
  await drop(page, [samplePath("coffee.jpg")]);
  await dragBox(page, CUP);
  await saved(page);
  const other = await context.newPage();
  await whileDiskIsBusy(page, "locate", async () => {
    await other.goto(site.url);
    await drop(other, [samplePath("cat.jpg")]);
  });
  await button(other, "Find in 2 photos").waitFor();
  await saved(other);
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await page.getByText("1 of 2").waitFor();
  assert.deepEqual(await boxesByPhoto(page), {
    "coffee.jpg": [{ box: CUP, label: "object" }],
    "cat.jpg": [],
  });
});
