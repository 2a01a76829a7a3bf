// Runs a job of the probe, or onnxruntime-web, in Chromium on one thread.
// Usage: node chromium.js FOLDER JOB FILE...   FOLDER holds probe.js, or for the job `onnx`, onnxruntime-web.
// It writes the best CPU time in seconds, the size of the wasm memory and the result, all as 64-bit floats.

import { copyFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { launch, serve } from "../../tests/browser/support.js";
import { folder } from "../../tests/node/support.js";

const [code, name, ...files] = process.argv.slice(2);
const root = folder({ "index.html": "" });
symlinkSync(resolve(code), join(root, "code"));
for (const [index, file] of files.entries()) copyFileSync(file, join(root, `${index}.bin`));

async function prepare({ name, count }) {
  const bytes = async (path) => new Uint8Array(await (await fetch(path)).arrayBuffer());
  const [first, second = new Uint8Array()] = await Promise.all(
    [0, 1].slice(0, count).map((i) => bytes(`${i}.bin`)),
  );
  let run;
  let memory;
  if (name === "onnx") {
    const source = new Blob([await bytes("code/ort.wasm.bundle.min.mjs")], { type: "text/javascript" });
    const ort = await import(URL.createObjectURL(source));
    Object.assign(ort.env.wasm, {
      numThreads: 1,
      wasmBinary: await bytes("code/ort-wasm-simd-threaded.wasm"),
    });
    const session = await ort.InferenceSession.create(first);
    // The second file holds the graph's inputs, one after another.
    let [inputs, used] = [{}, 0];
    for (const { name, shape } of session.inputMetadata) {
      const count = shape.reduce((product, side) => product * side);
      inputs[name] = new ort.Tensor(new Float32Array(second.buffer, 4 * used, count), shape);
      used += count;
    }
    run = () => session.run(inputs).then(() => []);
  } else {
    const probe = await import(new URL("code/probe.js", location).href);
    ({ memory } = probe.initSync({ module: await bytes("code/probe_bg.wasm") }));
    const job = probe.Job.prepare(name, first, second);
    run = () => job.run();
  }
  globalThis.repeat = async () => {
    const result = await run();
    globalThis.outcome = () => [memory?.buffer.byteLength ?? 0, ...result].join();
  };
}

/** CPU time, so that other work on the machine does not count. */
async function bestOfTen(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const clock = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value;
  let best = Infinity;
  // The first run compiles, so slow work gets two.
  for (let repeat = 0; repeat < (best > 1 && repeat ? 2 : 10); repeat++) {
    const start = await clock();
    await session.send("Runtime.evaluate", { expression: "repeat()", awaitPromise: true });
    best = Math.min(best, (await clock()) - start);
  }
  return best;
}

const [site, browser] = await Promise.all([serve(root), launch()]);
try {
  const page = await browser.newPage();
  await page.goto(site.url);
  await page.evaluate(prepare, { name, count: files.length });
  const numbers = `${await bestOfTen(page)},${await page.evaluate("outcome()")}`;
  process.stdout.write(new Uint8Array(Float64Array.from(numbers.split(",")).buffer));
} finally {
  await browser.close();
  site.close();
}
