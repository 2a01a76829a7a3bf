// The built site on a plain static host, in a real browser.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { delimiter, extname, join } from "node:path";
import { folder, inRepository } from "../node/support.js";

/** Loads one of the site's development dependencies. */
export const require = createRequire(inRepository("www/"));

/** Milliseconds to wait for anything, since a slow machine is no failure. */
export const PATIENCE = Number(process.env.LIKENESS_TEST_PATIENCE ?? 120) * 1000;

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** Serves `site.root` as the poorest host would: under a sub-path, with no headers, and wasm as plain bytes. */
export async function serve(root = inRepository("dist")) {
  const site = { root, requests: [] };
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, site.url).pathname).replace(/\/$/, "/index.html");
    site.requests.push(`${request.method} ${request.url}`);
    const body =
      path.startsWith("/repo/") && (await readFile(join(site.root, path.slice(6))).catch(() => {}));
    response.writeHead(body ? 200 : 404, {
      "content-type": TYPES[extname(path)] ?? "application/octet-stream",
    });
    response.end(body || "");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  site.url = `http://127.0.0.1:${server.address().port}/repo/`;
  site.close = () => server.close().closeAllConnections();
  return site;
}

/** The program that `setting` names, or else the first of `names` on PATH. */
export function findBrowser(setting, names) {
  const folders = ["", ...process.env.PATH.split(delimiter)];
  const wanted = process.env[setting] ? [process.env[setting]] : names;
  const found = wanted.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  assert.ok(
    found,
    `${wanted[0]} is missing. Install it (apt install ${names[0]}), or set ${setting} to its path`,
  );
  return found;
}

export const chromiumPath = () => findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);

export const launch = () => require("playwright-core").chromium.launch({ executablePath: chromiumPath() });

/** A private window keeps its storage in memory, and treats stored files differently. */
const launchOnDisk = (settings) =>
  require("playwright-core").chromium.launchPersistentContext(folder(), {
    ...settings,
    executablePath: chromiumPath(),
  });

/** Runs in the page. A notice goes after a few seconds, so a test that looked for it could come too late. */
export function recordNotices() {
  globalThis.notices = new Set();
  new MutationObserver(() => {
    for (const notice of document.querySelectorAll(".notice")) notices.add(notice.textContent);
  }).observe(document, { childList: true, subtree: true });
}

/** Waits until a notice with this text has been shown. */
export const noticed = (page, text) =>
  page.waitForFunction((wanted) => [...notices].some((shown) => shown.includes(wanted)), text);

export const button = (scope, name) => scope.getByRole("button", { name, exact: typeof name === "string" });

export const saved = (page) => page.getByText("Saved in this browser").waitFor();

/** Opens the site at `hash` in a fresh profile for one test, which then fails on any uncaught error. */
export async function visit(t, hash = "", { root, onDisk, ...options } = {}) {
  const settings = { viewport: { width: 1280, height: 800 }, ...options };
  const [site, browser] = await Promise.all([serve(root), onDisk ? launchOnDisk(settings) : launch()]);
  const errors = [];
  t.after(async () => {
    await browser.close();
    site.close();
    assert.deepEqual(errors, []);
  });
  const context = onDisk ? browser : await browser.newContext(settings);
  context.setDefaultTimeout(PATIENCE);
  await context.addInitScript(recordNotices);
  context.on("weberror", (event) => errors.push(event.error().message));
  const page = await context.newPage();
  await page.goto(site.url + hash);
  return { page, context, site };
}

/** Drops real files or folders on the page, as from a file manager. The drag comes in at the corner. */
export async function drop(page, paths, at = { x: 400, y: 300 }) {
  await page.locator("main").waitFor({ state: "attached" });
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver"])
    await session.send("Input.dispatchDragEvent", { type, x: 1, y: 1, data });
  await session.send("Input.dispatchDragEvent", { type: "drop", ...at, data });
}

/** The mouse, and where the image's pixels are on screen, for the box editor within `scope`. */
export async function editorIn(scope) {
  const svg = scope.getByRole("application").locator("svg");
  await svg.scrollIntoViewIfNeeded();
  const { a, d, e, f } = await svg.evaluate((element) =>
    DOMMatrix.fromMatrix(element.getScreenCTM()).toJSON(),
  );
  return { mouse: svg.page().mouse, onScreen: ([x, y]) => [a * x + e, d * y + f] };
}

export async function clickAt(scope, point, options) {
  const { mouse, onScreen } = await editorIn(scope);
  await mouse.click(...onScreen(point), options);
}

/** Drags across a box, in the image's pixels. */
export async function dragBox(scope, [x0, y0, x1, y1]) {
  const { mouse, onScreen } = await editorIn(scope);
  await mouse.move(...onScreen([x0, y0]));
  await mouse.down();
  await mouse.move(...onScreen([x1, y1]), { steps: 4 });
  await mouse.up();
}

/** Clicks, and gives the bytes of the download that follows. */
export async function downloadFrom(button) {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return readFileSync(await download.path());
}

/** Fails on any serious or critical finding of axe-core. */
export async function assertAccessible(page) {
  // Contrast would otherwise be measured halfway between two colours.
  await page.evaluate(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { transition: none !important }");
    document.adoptedStyleSheets = [sheet];
  });
  await page.evaluate(require("axe-core").source);
  const { violations } = await page.evaluate(() => axe.run());
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(" ")}`),
    [],
  );
}
