import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { command, folder, paint, png, sample, samplePath } from "../node/support.js";
import { assertAccessible, button, downloadFrom, dragBox, drop, visit } from "./support.js";

const showsDistance = (page, distance) => page.getByRole("status").getByText(distance.toFixed(4)).waitFor();

test("two dropped photos give the command's result, with plots, maps and files", async (t) => {
  const pair = [samplePath("cat.jpg"), samplePath("coffee.jpg")];
  const expected = command("compare", ...pair, "--joint", "lab", "--tiles", "16");
  const { page } = await visit(t, "#compare");
  await drop(page, pair);
  await page.getByRole("heading", { name: expected.summary }).waitFor();
  assert.equal(await page.locator(".channel svg").count(), 15);
  await page.getByAltText("A recoloured").waitFor();
  await assertAccessible(page);

  await page.locator(".swatches button").first().hover();
  await page.locator("[data-side=b] image.spotlight").waitFor();
  await page.getByLabel("Movement", { exact: true }).check();
  await page.locator("[data-side=a] image.heat").waitFor();

  await page.getByLabel("What to save").selectOption("All numbers (JSON)");
  assert.equal(String(await downloadFrom(button(page, "Save"))), JSON.stringify(expected));
  await page.getByLabel("What to save").selectOption("Movement (PNG)");
  assert.equal((await downloadFrom(button(page, "Save"))).toString("latin1", 1, 4), "PNG");
  assert.match(String(await downloadFrom(button(page, ".cube LUT"))), /LUT_3D_SIZE 33/);

  const bad = folder({
    "torn.jpg": sample("cat.jpg").subarray(0, 300),
    "clear.png": png(paint(9, 9, () => [0, 0, 0, 0])),
  });
  for (const name of ["torn.jpg", "clear.png"]) {
    await drop(page, [join(bad, name)], { x: 5, y: 300 });
    await page.getByRole("alert").filter({ hasText: name }).waitFor();
    await page.locator("figcaption").getByText("coffee.jpg").waitFor();
    await showsDistance(page, expected.distance);
  }
});

test("a box or paint leaves a difference out", async (t) => {
  const marked = (mark) =>
    png(paint(300, 200, (x, y) => (Math.abs(x - 240) < 30 && Math.abs(y - 100) < 4 ? mark : [90, 90, 90])));
  const root = folder({ "a.png": marked([90, 90, 90]), "b.png": marked([255, 0, 0]) });
  const pair = [join(root, "a.png"), join(root, "b.png")];
  const { distance } = command("compare", ...pair);
  const { page } = await visit(t, "#compare");
  const b = page.locator("[data-side=b]");
  await drop(page, pair);
  await showsDistance(page, distance);
  await dragBox(b, [20, 20, 150, 150]);
  await showsDistance(page, 0);
  await button(b, "Use all").click();
  await showsDistance(page, distance);

  await page.getByLabel("Paint to ignore").check();
  const { x, y, width, height } = await b.locator(".brush").boundingBox();
  await page.mouse.move(x + 0.68 * width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 0.92 * width, y + height / 2, { steps: 3 });
  await page.mouse.up();
  await showsDistance(page, 0);
});

test("a folder is ranked against its first image, at phone width", async (t) => {
  const root = folder({
    "1.jpg": sample("gravel.jpg"),
    "2.jpg": sample("coffee.jpg"),
    "more/<img onerror=x>.jpg": sample("grass.jpg"),
    "more/empty.jpg": "",
    "notes.txt": "",
  });
  const { page } = await visit(t, "#compare", { viewport: { width: 390, height: 800 }, colorScheme: "dark" });
  await drop(page, [root], { x: 200, y: 300 });
  await page.getByText("1 file could not be read").waitFor();
  await page.getByRole("heading", { name: "3 images" }).waitFor();
  assert.deepEqual(await page.locator(".ranked .file-name").allTextContents(), [
    "1.jpg",
    "<img onerror=x>.jpg",
    "2.jpg",
  ]);
  await page.locator(".ranked button").nth(1).click();
  await showsDistance(page, command("compare", samplePath("gravel.jpg"), samplePath("grass.jpg")).distance);
  assert.equal(
    String(await downloadFrom(button(page, "Distance matrix")))
      .trim()
      .split("\n").length,
    4,
  );
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await assertAccessible(page);
});

test("a file against itself is exactly 0 in a browser that adds noise to canvas reads", async (t) => {
  const addNoise = () => {
    for (const context of [globalThis.CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
      const read = context?.prototype.getImageData;
      if (!read) continue;
      context.prototype.getImageData = function (...region) {
        const pixels = read.apply(this, region);
        pixels.data.set(pixels.data.map((value) => value ^ (Math.random() < 0.5)));
        return pixels;
      };
    }
  };
  const { page, context } = await visit(t, "#compare");
  await context.addInitScript(addNoise);
  page.on("worker", (worker) => worker.evaluate(addNoise).catch(() => {}));
  await page.reload();
  await drop(page, [folder({ "a.jpg": sample("cat.jpg"), "b.jpg": sample("cat.jpg") })]);
  await page.getByLabel("What to save").selectOption("All numbers (JSON)");
  assert.equal(JSON.parse(await downloadFrom(button(page, "Save"))).distance, 0);
});

test("a second image that is dropped before the first has opened becomes B", async (t) => {
  const { page, context } = await visit(t, "#compare", { serviceWorkers: "block" });
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await context.route(/\.wasm$/, (route) => released.then(() => route.continue()));
  for (const name of ["cat.jpg", "coffee.jpg"]) await drop(page, [samplePath(name)]);
  release();
  await page.locator("[data-side=a]").getByText("cat.jpg").waitFor();
  await page.locator("[data-side=b]").getByText("coffee.jpg").waitFor();
});

/** A gradient, with red squares at the given left edges. */
const patched = (edges, scale = 1) =>
  png(
    paint(300 * scale, 200 * scale, (x, y) =>
      edges.some((left) => x / scale >= left && x / scale < left + 10 && Math.abs(y / scale - 100) < 5)
        ? [255, 0, 0]
        : [x / scale / 2, 90, y / scale],
    ),
  );

async function dab(side, share) {
  await side.locator(".brush").scrollIntoViewIfNeeded();
  const { x, y, width, height } = await side.locator(".brush").boundingBox();
  await side.page().mouse.click(x + share * width, y + height / 2);
}

const pickMask = (side, path) => side.locator("input[type=file]").first().setInputFiles(path);

test("a selection applies to both images of one shape, and paint adds to a mask file", async (t) => {
  const root = folder({
    "a.png": patched([]),
    "b.png": patched([40, 235]),
    "mask.png": png(paint(300, 200, (x) => Array(3).fill(x < 100 ? 255 : 0))),
    "notes.txt": "no image",
  });
  const [a, b, mask] = ["a.png", "b.png", "mask.png"].map((name) => join(root, name));
  const { page } = await visit(t, "#compare");
  const side = page.locator("[data-side=b]");
  await drop(page, [a, b]);
  await pickMask(side, join(root, "notes.txt"));
  await page.getByRole("alert").getByText("the mask notes.txt").waitFor();
  await pickMask(side, mask);
  await showsDistance(page, command("compare", a, b, "--mask", mask).distance);
  await page.getByLabel("Paint to ignore").check();
  await dab(side, 0.8);
  await page.getByRole("heading", { name: "B has the same colours" }).waitFor();

  await page.getByLabel("Link selections").uncheck();
  await button(side, "Use all").click();
  await button(side, "Use all").waitFor({ state: "detached" });
  await button(page.locator("[data-side=a]"), "Use all").waitFor();
});

test("a folder is ranked against A and its box, and Swap waits for the photo that was clicked", async (t) => {
  const root = folder({
    "a.png": patched([]),
    "b.png": patched([40]),
    "more/large.png": patched([235], 2),
    "more/other.jpg": sample("coffee.jpg"),
  });
  const [a, large, other] = ["a.png", "more/large.png", "more/other.jpg"].map((name) => join(root, name));
  const { page } = await visit(t, "#compare");
  const [sideA, sideB] = ["a", "b"].map((letter) => page.locator(`[data-side=${letter}]`));
  await drop(page, [a, join(root, "b.png")]);
  await button(page, "Rank a folder").waitFor();
  await drop(page, [join(root, "more")]);
  await page.getByRole("heading", { name: "2 images" }).waitFor();
  await sideA.getByText("a.png").waitFor();

  await sideA.getByRole("application").press("b");
  const rows = async () =>
    String(await downloadFrom(button(page, "Ranking")))
      .trim()
      .split("\n")
      .slice(1);
  for (const [place, path] of [large, other].entries()) {
    await page.locator(".ranked button").nth(place).click();
    await sideB.getByText(path.slice(root.length + 1)).waitFor();
    await page.locator(".compare[aria-busy=false]").waitFor();
    const ranked = Number((await rows())[place].split(",")[2]);
    assert.notEqual(ranked.toFixed(4), command("compare", a, path).distance.toFixed(4));
    await showsDistance(page, ranked);
  }

  await page.evaluate(() => {
    document.querySelector(".ranked button").click();
    document.querySelector('[aria-label="Swap A and B"]').click();
  });
  await sideB.getByText("a.png").waitFor();
  await sideA.getByText("large.png").waitFor();
});

test("on a phone, a swipe over a photo scrolls until a tool is chosen", async (t) => {
  const phone = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };
  const { page, context } = await visit(t, "#compare", phone);
  await button(page, /Colour/).click();
  await page.getByAltText("A recoloured").waitFor();
  const session = await context.newCDPSession(page);
  async function swipe() {
    const photo = page.locator("[data-side=a]").getByRole("application");
    await photo.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await photo.boundingBox();
    const at = (step) => [{ x: x + width / 2 + 5 * step, y: y + height * 0.8 - 12 * step }];
    await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
    for (let step = 1; step < 9; step++)
      await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(step) });
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    return async () => y - (await photo.boundingBox()).y;
  }
  const scrolled = await swipe();
  assert.ok((await scrolled()) > 30);
  assert.equal(await button(page, "Use all").count(), 0);
  await page.getByLabel("Box a region").check();
  await swipe();
  await button(page, "Use all").first().waitFor();
});
