// Playwright drives only its own build of Firefox, so this test uses Puppeteer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { folder } from "../node/support.js";
import { findBrowser, PATIENCE, recordNotices, require, serve } from "./support.js";

test("Firefox searches, edits, keeps, saves, compares and classifies", async (t) => {
  const executablePath = findBrowser("FIREFOX", ["firefox-esr", "firefox"]);
  const extraPrefsFirefox = { "browser.download.folderList": 2, "browser.download.dir": folder() };
  const browser = await require("puppeteer-core").launch({
    browser: "firefox",
    executablePath,
    extraPrefsFirefox,
    timeout: PATIENCE,
  });
  t.after(() => browser.close());
  const site = await serve();
  t.after(site.close);
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE);
  await page.evaluateOnNewDocument(recordNotices);
  await page.setViewport({ width: 1280, height: 800 });
  await page.goto(site.url);
  const click = (selector) => page.locator(selector).click();
  const see = (text) =>
    page.waitForFunction((wanted) => document.body.textContent.includes(wanted), {}, text);

  await click("button::-p-text(Label a folder)");
  await see("Search is up to date");
  await click("[aria-label^='scene-2.jpg: To review']");
  await page.waitForSelector("[role=application]");
  await page.mouse.move(600, 200);
  await page.mouse.down();
  await page.mouse.move(800, 500, { steps: 3 });
  await page.mouse.up();
  await see("Search again");
  await see("Saved in this browser");

  await page.reload();
  await page.waitForSelector("[aria-label='Example: scene-2.jpg'] img");
  await click("button::-p-text(Save project)");
  await page.waitForFunction(() => [...notices].join().includes("holds your work and all its photos"));

  await click("a::-p-text(Compare)");
  await click("button::-p-text(A cat against a cup of coffee)");
  await see("than A");
  assert.equal(await page.$("[role=alert]"), null);

  await click("a::-p-text(Classify)");
  await click("button::-p-text(Brick, grass or gravel)");
  await see("balanced accuracy");
  await see("Saved in this browser");
  await page.reload();
  await page.waitForSelector(".strip img");
  const answer = await page.waitForSelector("[aria-label^='Class of grass-4.']");
  assert.equal(await answer.evaluate(({ value }) => value), "grass");
  assert.equal(await page.$("[role=alert]"), null);
});
