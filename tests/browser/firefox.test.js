import assert from "node:assert/strict";
import { test } from "node:test";
import { button, saved, searched } from "./labelling.js";
import { dragBox, findBrowser, require, serve } from "./support.js";

test("Firefox searches, edits, keeps and compares", async (t) => {
  const executablePath = findBrowser("FIREFOX", ["firefox-esr", "firefox"]);
  const browser = await require("playwright-core").firefox.launch({ channel: "moz-firefox", executablePath });
  t.after(() => browser.close());
  const site = await serve();
  t.after(site.close);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(120_000);
  await page.goto(site.url);

  await button(page, /^Label a folder/).click();
  await searched(page);
  await button(page, /^scene-9\.jpg/).click();
  await dragBox(page, [10, 10, 90, 90]);
  await saved(page);
  await page.reload();
  await button(page, "Example: scene-9.jpg").locator("img").waitFor();
  await button(page, "scene-1.jpg: To review").waitFor();
  await button(page, "Save project").click();
  await page.getByText("holds your work and all its photos").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
});
