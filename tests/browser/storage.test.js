// A real quota and two real tabs, in both browsers. Only Puppeteer drives both.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { folder, png, sample } from "../node/support.js";
import { chromiumPath, findBrowser, PATIENCE, require, serve } from "./support.js";

const QUOTA = 2 ** 21;

async function start(t, name, quota) {
  const downloads = folder();
  const settings = {
    Chromium: () => ({
      executablePath: chromiumPath(),
      args: process.getuid?.() === 0 ? ["--no-sandbox"] : [],
      downloadBehavior: { policy: "allow", downloadPath: downloads },
    }),
    Firefox: () => ({
      browser: "firefox",
      executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
      extraPrefsFirefox: {
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
        // The offline copy of the site would take the whole of so small a quota.
        "dom.serviceWorkers.enabled": false,
        ...(quota && { "dom.quotaManager.temporaryStorage.fixedLimit": quota / 1024 }),
      },
    }),
  };
  const browser = await require("puppeteer-core").launch({ ...settings[name](), timeout: PATIENCE });
  const site = await serve();
  t.after(() => browser.close().finally(site.close));

  async function openTab() {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE);
    await page.setViewport({ width: 1280, height: 800 });
    if (quota && name === "Chromium") {
      await page.evaluateOnNewDocument(() => delete Navigator.prototype.serviceWorker);
      const session = await page.createCDPSession();
      await session.send("Storage.overrideQuotaForOrigin", {
        origin: new URL(site.url).origin,
        quotaSize: quota,
      });
    }
    await page.goto(site.url);
    const click = (text) => page.locator(`button::-p-text(${text})`).click();
    const see = (text) =>
      page.waitForFunction((wanted) => document.body.textContent.includes(wanted), { polling: 50 }, text);
    async function pick(files) {
      const root = folder(files);
      const input = await page.waitForSelector("input[type=file][multiple]");
      await input.uploadFile(...Object.keys(files).map((file) => join(root, file)));
    }
    async function press(photo, key) {
      await (await page.waitForSelector(`[role=application][aria-label^="${photo}"]`)).press(key);
    }
    async function exportedBoxes() {
      await click("Export");
      await click("Download");
      const file = join(downloads, "likeness-labels.coco.json");
      await see("Exported the labels");
      for (const began = Date.now(); !(existsSync(file) && readFileSync(file).length); await setTimeout(50))
        assert.ok(Date.now() - began < PATIENCE, "the export never arrived");
      const { images, annotations } = JSON.parse(readFileSync(file));
      return annotations.map((it) => ({
        ...it,
        file: images.find(({ id }) => id === it.image_id).file_name,
      }));
    }
    return { page, click, see, pick, press, exportedBoxes };
  }
  return openTab;
}

const noise = () => png({ width: 500, height: 500, data: new Uint8ClampedArray(randomBytes(1e6)) });

for (const name of ["Chromium", "Firefox"]) {
  test(`${name} with a full quota says which photos are not saved, and still exports the boxes`, async (t) => {
    const tab = await (await start(t, name, QUOTA))();
    await tab.pick(Object.fromEntries([0, 1, 2, 3, 4, 5].map((index) => [`${index}.png`, noise()])));
    await tab.press("0.png", "b");
    await tab.see("Your boxes are saved, but not 6 photos");
    await tab.see("Only boxes saved");
    await tab.page.reload();
    await tab.see("cannot reach 6 photos");
    assert.deepEqual(
      (await tab.exportedBoxes()).map(({ file }) => file),
      ["0.png"],
    );
  });

  test(`${name} loses no decision when a second tab takes over from one that is searching`, async (t) => {
    const openTab = await start(t, name);
    const first = await openTab();
    await first.pick({
      "a.jpg": sample("coffee.jpg"),
      "b.jpg": sample("cat.jpg"),
      "c.jpg": sample("rocket.jpg"),
    });
    await first.press("a.jpg", "b");
    // No search reaches a worker, so this one is still running on any machine.
    await first.page.evaluate(() => {
      const post = Worker.prototype.postMessage;
      Worker.prototype.postMessage = function (request) {
        if (request.task !== "find") post.call(this, request);
      };
    });
    await first.page.locator("label::-p-text(Classic)").click();
    await first.click("Find in");
    await first.see("Cancel");

    const second = await openTab();
    await second.see("That tab is busy");
    await second.click("Work here");
    await second.page.locator("[aria-label^='b.jpg: ']").click();
    for (const photo of ["b.jpg", "c.jpg"]) {
      await second.press(photo, "b");
      await second.press(photo, "Enter");
    }
    await first.page.bringToFront();
    await first.page.evaluate(() => dispatchEvent(new Event("focus")));
    await second.see("open in another tab");
    assert.deepEqual(
      (await first.exportedBoxes()).map(({ file }) => file),
      ["a.jpg", "b.jpg", "c.jpg"],
    );
  });
}
