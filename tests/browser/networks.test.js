// The networks in Chromium, whose relaxed SIMD Node lacks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CUP, command, inRepository, samplePath } from "../node/support.js";
import { launch, serve } from "./support.js";

async function inChromium(t, work, argument) {
  const [site, browser] = await Promise.all([serve(inRepository("")), launch()]);
  t.after(() => browser.close().finally(site.close));
  const page = await browser.newPage();
  await page.route(site.url, (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto(site.url);
  return page.evaluate(work, argument);
}

test("the module for relaxed SIMD is valid, and shares the main one's memory", async (t) => {
  const sums = await inChromium(t, async () => {
    let relaxed;
    WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
      construct(Instance, args) {
        relaxed = new Instance(...args).exports;
        return { exports: relaxed };
      },
    });
    const wasm = await import(`${location}pkg/wasm/likeness.js`);
    const { memory } = await wasm.default({
      module_or_path: await (await fetch("pkg/wasm/likeness_bg.wasm")).bytes(),
    });
    // In a fresh page of memory: eight rows of eight 3s, and a panel of 5s. Every processor agrees on these.
    const at = memory.grow(1) * 65536;
    new Uint8Array(memory.buffer, at).fill(3, 0, 64).fill(5, 64, 128);
    relaxed.multiply(at, 8, at + 64, at + 128, at + 384);
    return [...new Int32Array(memory.buffer, at + 128, 65)];
  });
  assert.deepEqual(sums, [...Array(64).fill(120), 0]);
});

test("a learned search gives the command's boxes and scores, bit for bit", async (t) => {
  const found = await inChromium(
    t,
    async (box) => {
      const { loadModel, locate } = await import(`${location}pkg/index.js`);
      const open = async (name) => (await fetch(`www/public/samples/${name}`)).blob();
      await loadModel("target/release/dinov2-small.bin");
      const examples = [{ image: await open("coffee.jpg"), box }];
      return (await locate({ examples, images: [await open("scene-1.jpg")], minScore: 0 })).images[0]
        .detections;
    },
    CUP,
  );
  const example = ["--example", samplePath("coffee.jpg"), "--box", `${CUP}`];
  const native = command(
    "locate",
    ...example,
    "--method=learned",
    "--min-score=0",
    samplePath("scene-1.jpg"),
  );
  assert.ok(found.length > 0);
  assert.deepEqual(found, native.images[0].detections);
});
