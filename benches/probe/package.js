// Times a call of the npm package as its users make it, in Node and in Chromium.
// Usage: node package.js transport PROBLEM.json | node package.js compare A B
// It prints, for each place, the best time in seconds and the result's cost or distance, and Node's memory.

import { symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { launch, serve } from "../../tests/browser/support.js";
import { folder, inRepository } from "../../tests/node/support.js";

const [call, ...files] = process.argv.slice(2);

/** Runs in either place, so it uses nothing from around it. */
async function measure({ entry, call, files }, read) {
  const likeness = await import(entry);
  const load = read ?? (async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer()));
  const bytes = await Promise.all(files.map((file) => load(file)));
  const inputs = call === "transport" ? [JSON.parse(new TextDecoder().decode(bytes[0]))] : bytes;
  let [seconds, value] = [Infinity, 0];
  for (let repeat = 0, spent = 0; repeat < 2 || (repeat < 40 && spent < 2); repeat++) {
    const start = performance.now();
    const result = await likeness[call](...inputs);
    const taken = (performance.now() - start) / 1000;
    [seconds, value, spent] = [Math.min(seconds, taken), result.cost ?? result.distance, spent + taken];
  }
  return { seconds, value };
}

const node = await measure(
  { entry: pathToFileURL(inRepository("pkg/index.js")).href, call, files },
  readFile,
);
// Wasm memory never shrinks, so this is near the peak.
const megabytes = process.memoryUsage.rss() / 1e6;

const root = folder({ "index.html": "" });
symlinkSync(inRepository("pkg"), join(root, "pkg"));
for (const [index, file] of files.entries()) symlinkSync(resolve(file), join(root, `${index}.bin`));
const [site, browser] = await Promise.all([serve(root), launch()]);
try {
  const page = await browser.newPage();
  await page.goto(site.url);
  const job = { entry: `${site.url}pkg/index.js`, call, files: files.map((_, index) => `${index}.bin`) };
  console.log(JSON.stringify({ Node: { ...node, megabytes }, Chromium: await page.evaluate(measure, job) }));
} finally {
  await browser.close();
  site.close();
}
