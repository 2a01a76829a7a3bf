import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, inRepository, overlap, SCENES } from "../node/support.js";
import { boxesByPhoto, cups, searched, startSearch } from "./labelling.js";
import { button, noticed, saved, serve, visit } from "./support.js";

const stored = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);

function copyOfSite() {
  const root = folder();
  cpSync(inRepository("dist"), root, { recursive: true });
  return root;
}

/** Another build: its script has a new name and marks the page, and the old script is gone. */
function nextBuild() {
  const root = copyOfSite();
  const read = (name) => readFileSync(join(root, name), "utf8");
  const [header, ...code] = read("service-worker.js").split("\n");
  const build = JSON.parse(header.slice(header.indexOf("{"), -1));
  const old = build.entry;
  Object.assign(build, { version: "next", entry: "assets/index-next.js" });
  writeFileSync(join(root, build.entry), `document.title = "Next";${read(old)}`);
  writeFileSync(join(root, "index.html"), read("index.html").replace(old, build.entry));
  rmSync(join(root, old));
  delete build.files[old];
  build.files[build.entry] = "";
  writeFileSync(
    join(root, "service-worker.js"),
    [`const BUILD = ${JSON.stringify(build)};`, ...code].join("\n"),
  );
  return root;
}

test("after one visit the site and its model work offline, and it can be installed", async (t) => {
  const { page, context, site } = await visit(t);
  await startSearch(page, cups(), "Learned");
  await searched(page);
  await Promise.all([stored(page), saved(page)]);
  const { errors, manifest } = await (await context.newCDPSession(page)).send("Page.getAppManifest");
  assert.deepEqual([errors, manifest.startUrl, manifest.display], [[], site.url, "kStandalone"]);

  site.close();
  await page.reload();
  await button(page, "Accept the boxes in cups/b/2.jpg").click();
  await button(page, "Search again").click();
  await searched(page);
  assert.ok(overlap((await boxesByPhoto(page))["b/1.jpg"][0].box, SCENES["scene-1.jpg"]) > 0.6);
});

test("a model that was cut short is refused, and is not kept", async (t) => {
  const root = copyOfSite();
  const model = readdirSync(join(root, "model")).find((name) => name.endsWith(".bin"));
  truncateSync(join(root, "model", model), 1e6);
  const { page, site } = await visit(t, "", { root });
  await startSearch(page, cups(), "Learned");
  await page
    .getByRole("alert")
    .filter({ hasText: /model|weights/ })
    .waitFor();
  site.root = inRepository("dist");
  await button(page, /^Find in/).click();
  await searched(page);
});

test("an update is stored whole or not at all, and waits for the open tab", async (t) => {
  const { page, context, site } = await visit(t);
  await stored(page);
  // The browser also looks for updates at times of its own, so only the outcome is checked.
  const updateIsWaiting = () =>
    page.evaluate(async () => {
      const registration = await navigator.serviceWorker.ready;
      await registration.update();
      while (registration.installing) await new Promise((resolve) => setTimeout(resolve, 50));
      return registration.waiting !== null;
    });

  site.root = nextBuild();
  rmSync(join(site.root, "icon.svg"));
  site.requests.length = 0;
  assert.equal(await updateIsWaiting(), false);
  assert.ok(site.requests.includes("GET /repo/icon.svg"), "the broken build was tried");
  site.root = nextBuild();
  assert.equal(await updateIsWaiting(), true);
  await noticed(page, "A new version");

  site.close();
  await page.reload();
  assert.equal(await page.title(), "Likeness");
  await button(page, /^Count things/).click();
  await searched(page);
  await saved(page);

  const [waiting] = context.serviceWorkers().slice(-1);
  await page.close();
  await waiting.evaluate(async () => {
    while (registration.waiting) await new Promise((resolve) => setTimeout(resolve, 50));
  });
  const next = await context.newPage();
  await next.goto(site.url);
  await next
    .getByRole("application")
    .or(next.getByRole("list", { name: "Photos" }))
    .waitFor();
  assert.equal(await next.title(), "Next");
});

test("the page's policy refuses any other origin", async (t) => {
  const other = await serve();
  t.after(other.close);
  const { page } = await visit(t);
  const attempt = (url) =>
    fetch(url, { mode: "no-cors" }).then(
      () => "sent",
      () => "refused",
    );
  assert.equal(await page.evaluate(attempt, other.url), "refused");
  assert.deepEqual(other.requests, []);
});
