// What release 0.1.0 stored opens whole. Its own page made the fixtures, and exported `cups.csv` from the same work.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { command, inRepository, overlap, SCENES, samplePath } from "../node/support.js";
import { exported, searched } from "./labelling.js";
import { button, dragBox, drop, saved, visit } from "./support.js";

const fixture = (name) => inRepository(`tests/fixtures/0.1.0/${name}`);

/** Runs in the page. Writes the databases as they were, at their version. */
async function restoreDatabases(json) {
  const databases = JSON.parse(json, (_, value) => {
    const bytes = value?.base64 !== undefined && Uint8Array.fromBase64(value.base64);
    return value?.$file ? new File([bytes], value.$file) : bytes || value;
  });
  for (const [name, tables] of Object.entries(databases)) {
    const opening = indexedDB.open(name, 1);
    opening.onupgradeneeded = () => {
      for (const [table, rows] of Object.entries(tables)) {
        const store = opening.result.createObjectStore(table);
        for (const [key, row] of rows) store.put(row, key);
      }
    };
    await new Promise((resolve, reject) => Object.assign(opening, { onsuccess: resolve, onerror: reject }));
    opening.result.close();
  }
}

async function assertWhole(page) {
  assert.equal(String(await exported(page, "CSV")), readFileSync(fixture("cups.csv"), "utf8"));
  await page.getByText("1 file skipped").waitFor();
  await button(page, "cups/b/1.jpg: Reviewed").waitFor();
  await button(page, "Not this: cups/b/2.jpg").locator("img").waitFor();
  assert.equal(await page.getByText("cannot reach").count(), 0);
}

test("the browser's storage of 0.1.0 opens whole, in both tools, and goes on being saved", async (t) => {
  const { page, site } = await visit(t, "#compare");
  await page.evaluate(restoreDatabases, String(gunzipSync(readFileSync(fixture("browser-storage.json.gz")))));
  await page.goto(`${site.url}#locate`);
  await assertWhole(page);
  await button(page, /^cups\/c\.jpg/).click();
  await dragBox(page, [2, 2, 20, 20]);
  await saved(page);
  await page.reload();
  const rows = String(await exported(page, "CSV")).split("\n");
  const before = readFileSync(fixture("cups.csv"), "utf8").split("\n");
  assert.deepEqual(rows.toSorted(), [...before, "c.jpg,480,360,cup,,2,2,20,20"].sort());

  await page.getByRole("link", { name: "Classify" }).click();
  await page.getByText("100% balanced accuracy").waitFor();
  await button(page, /=broad\s*4 images/).waitFor();
  assert.equal(await page.getByLabel("Class of new/a.png", { exact: true }).inputValue(), "fine");
});

test("a project file of 0.1.0 opens whole in the page, and runs in the command", async (t) => {
  const { page } = await visit(t);
  await drop(page, [fixture("cups.likeness")]);
  await assertWhole(page);
  await button(page, "Search again").click();
  await searched(page);
  const { images } = command("locate", "--project", fixture("cups.likeness"), samplePath("scene-1.jpg"));
  assert.ok(
    images[0].detections.some(
      ({ box, label }) => label === "cup" && overlap(box, SCENES["scene-1.jpg"]) > 0.6,
    ),
  );
});
