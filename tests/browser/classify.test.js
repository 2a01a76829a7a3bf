// Classify in the page, from folders to exports.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { command, folder, STRIPES, sample, stripes } from "../node/support.js";
import { countRows, whileDiskIsBusy } from "./database.js";
import { assertAccessible, button, downloadFrom, drop, saved, visit } from "./support.js";

test("folders are learned, corrected, kept over a reload and exported", async (t) => {
  const root = folder({
    ...STRIPES,
    "set/fine/empty.jpg": "",
    "new/a.png": stripes(3, 9),
    "new/cat.jpg": sample("cat.jpg"),
  });
  const { page } = await visit(t, "#classify");
  await drop(page, [join(root, "set")]);
  await page.getByLabel("Classic").check();
  await button(page, "Train").click();
  await page.getByText("100% balanced accuracy").waitFor();
  await page.getByText("1 file could not be read").waitFor();

  await drop(page, [join(root, "new")], { x: 400, y: 70 });
  assert.equal(await page.getByLabel("Class of new/a.png", { exact: true }).inputValue(), "fine");
  writeFileSync(join(root, "model"), await downloadFrom(button(page, "Save the model")));
  command("predict", join(root, "model"), join(root, "new"), "--out", join(root, "native.csv"));
  const table = `${await downloadFrom(button(page, "CSV"))}`;
  assert.equal(table, readFileSync(join(root, "native.csv"), "utf8").replaceAll(`${root}/`, ""));
  await assertAccessible(page);

  await page.getByLabel("Class of new/cat.jpg", { exact: true }).selectOption("=broad");
  await button(page, "Train again with 1 correction").click();
  await button(page, "Train again").waitFor();
  await saved(page);
  await page.reload();
  await button(page, /=broad\s*7 images/).waitFor();
  await page.getByText("Set by you").waitFor();
  assert.ok((await downloadFrom(button(page, "Sorted folders"))).includes("=broad/cat.jpg"));

  await button(page, "Start over").click();
  await button(page, "Remove everything").click();
  await drop(page, [join(root, "model")]);
  await page.getByText("The model knows =broad, fine").waitFor();
});

test("the sample opens every view, and answers about pairs", async (t) => {
  const { page } = await visit(t, "#classify");
  await button(page, /Textures/).click();
  await page.getByText("balanced accuracy").waitFor();
  await page.getByLabel("Difference").check();
  await page.getByText(/grass is .* than brick/).waitFor();
  await page.getByLabel("Visual words").check();
  await button(page, /% of gravel/)
    .first()
    .click();
  await page.locator(".word-map circle").first().waitFor();
  await page.getByLabel("Descriptors").check();
  await page.locator(".bars dt").nth(2).waitFor();
  await assertAccessible(page);

  await page.getByLabel("Same or different?").check();
  await button(page, "Train again").click();
  const answers = page.locator("[data-place=new] li strong");
  await answers.first().waitFor();
  assert.deepEqual(await answers.allTextContents(), ["same", "same", ...Array(6).fill("different")]);
});

test("cancelling and bad files leave the classes as they were", async (t) => {
  const root = folder({ ...STRIPES, "bad.model": "LIKENESS" });
  const { page, context } = await visit(t, "#classify", { serviceWorkers: "block" });
  await drop(page, [join(root, "set/fine")]);
  await page.getByLabel("Classic").check();
  await button(page, "Train").click();
  await page.getByRole("alert").getByText("two or more classes").waitFor();
  await drop(page, [join(root, "bad.model")]);
  await page.getByRole("alert").getByText("cut short").waitFor();
  await drop(page, [join(root, "set/=broad")], { x: 400, y: 70 });
  await page.getByRole("heading", { name: "Ready to train" }).waitFor();

  // The weights never arrive, so training is sure to be under way.
  await context.route(/dinov2/, () => {});
  await page.getByLabel("Learned").check();
  await button(page, "Train").click();
  await button(page, "Cancel").click();
  await page.getByRole("heading", { name: "Ready to train" }).waitFor();
  await button(page, "Train").waitFor();
});

test("classes that are dropped while the work is being loaded or erased are kept", async (t) => {
  const root = folder(STRIPES);
  const { page, context, site } = await visit(t, "#classify");
  await drop(page, [join(root, "set/fine")]);
  await saved(page);
  const other = await context.newPage();
  await whileDiskIsBusy(page, "classify", async () => {
    await other.goto(`${site.url}#classify`);
    await drop(other, [join(root, "set/=broad")]);
  });
  await other.getByRole("heading", { name: "Ready to train" }).waitFor();
  await saved(other);

  await button(page, "Work here").click();
  await button(page, /^=broad/).waitFor();
  await whileDiskIsBusy(page, "classify", async () => {
    await button(page, "Start over").click();
    await button(page, "Remove everything").click();
    await drop(page, [join(root, "set/=broad")], { x: 5, y: 70 });
  });
  await button(page, /^fine/).waitFor({ state: "detached" });
  await button(page, /^=broad/).waitFor();
  await saved(page);
  assert.equal(await countRows(page, "classify", "files"), 6);
});

test("with storage forbidden, the page says so and can still start over", async (t) => {
  const { page } = await visit(t, "#classify");
  await page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("forbidden", "SecurityError");
    };
  });
  await page.reload();
  await drop(page, [join(folder(STRIPES), "set")]);
  await page.getByRole("alert").getByText("Not saved").waitFor();
  await button(page, "Start over").click();
  await button(page, "Remove everything").click();
  await button(page, "Choose a folder of classes").waitFor();
});
