// The models' downloads, through Locate's search.

import assert from "node:assert/strict";
import { test } from "node:test";
import { cups, searched, startSearch } from "./labelling.js";
import { button, visit } from "./support.js";

/** Holds back the model's third part until `release` is called, and lists the parts that were asked for. */
async function stall(context) {
  const server = { asked: [], release: () => context.unrouteAll({ behavior: "ignoreErrors" }) };
  context.on("request", (request) => server.asked.push(...(request.url().match(/model\/.*/) ?? [])));
  await context.route(/model\/.*-3\.bin$/, () => {});
  return server;
}

const timesAsked = ({ asked }, part) => asked.filter((url) => url.endsWith(`-${part}.bin`)).length;

test("a stalled download can be cancelled, and goes on after a reload from where it stopped", async (t) => {
  const { page, context } = await visit(t, "", { serviceWorkers: "block" });
  const server = await stall(context);
  await startSearch(page, cups(), "Learned");
  await page.getByText("Fetching the model: 35%").waitFor();
  await Promise.all([page.waitForEvent("requestfailed"), button(page, "Cancel").click()]);
  await page.getByText("Fetching the model").waitFor({ state: "detached" });

  await server.release();
  await page.getByText("Saved in this browser").waitFor();
  await page.reload();
  await button(page, /^Find in/).click();
  await searched(page);
  assert.deepEqual([timesAsked(server, 1), timesAsked(server, 3)], [1, 2]);
  assert.ok(
    server.asked.every((url) => url.includes("dinov2")),
    "nothing fetched the model for outlines",
  );
  const kept = await page.evaluate(async () => {
    const name = (await caches.keys()).find((name) => name.startsWith("likeness-model"));
    return (await (await caches.open(name)).keys()).length;
  });
  assert.equal(kept, 1);
});

test("a stalled download times out with a message, and a retry finishes it", async (t) => {
  const { page, context } = await visit(t, "", { serviceWorkers: "block" });
  const server = await stall(context);
  await page.clock.install();
  const stalled = page.waitForRequest(/-3\.bin$/);
  await startSearch(page, cups(), "Learned");
  await stalled;
  await page.clock.fastForward(31_000);
  await page.getByRole("alert").filter({ hasText: "cannot be fetched" }).waitFor();
  await server.release();
  await button(page, /^Find in/).click();
  await searched(page);
  assert.equal(timesAsked(server, 1), 1);
});
