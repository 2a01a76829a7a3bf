import assert from "node:assert/strict";
import { test } from "node:test";
import { samplePath } from "../node/support.js";
import { assertAccessible, drop, visit } from "./support.js";

test("the first screen is accessible in light and dark, and the choice is kept", async (t) => {
  const { page } = await visit(t);
  const ground = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const light = await ground();
  await page.getByRole("heading", { level: 1 }).waitFor();
  await assertAccessible(page);
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await page.reload();
  await page.getByRole("heading", { level: 1 }).waitFor();
  assert.notEqual(await ground(), light);
  await assertAccessible(page);
});

test("a browser without wasm SIMD gets a plain message", async (t) => {
  const { page } = await visit(t);
  await page.addInitScript(() => {
    WebAssembly.validate = () => false;
  });
  await page.reload();
  assert.equal(await page.getByRole("heading").textContent(), "This browser cannot run Likeness");
});

test("each tool's first screen fits a phone", async (t) => {
  const { page } = await visit(t, "", { viewport: { width: 360, height: 740 } });
  for (const [name, sample] of [
    ["Locate", "Count things"],
    ["Compare", "Many images"],
    ["Classify", "Scraps"],
  ]) {
    await page.getByRole("link", { name }).click();
    await page.getByText(sample).waitFor();
    await page.waitForFunction(() => [...document.images].every(({ complete }) => complete));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
  }
});

test("a drop arrives even if what it lands on has just left the page", async (t) => {
  const { page } = await visit(t);
  await page.evaluate(() => {
    const cover = document.body.appendChild(document.createElement("div"));
    Object.assign(cover.style, { position: "fixed", inset: "100px" });
    addEventListener("dragenter", ({ target }) => target === cover && cover.remove());
  });
  await drop(page, [samplePath("cat.jpg")]);
  await page.getByRole("application").waitFor();
});
