// Takes the page through every feature, on a few photos, on 12-megapixel ones and on thousands. For each step it
// prints the time, the main thread's longest task and the browser's peak memory.
//
//     ./build.sh bench page [PHOTOS]
//
// The inputs are crops of four of the JPEGs under PHOTOS (the samples), in a folder for each.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { searched } from "../tests/browser/labelling.js";
import { jpegsUnder, megabytes, openPage, resized } from "../tests/browser/measuring.js";
import { button, drop, saved, serve } from "../tests/browser/support.js";
import { folder, sample, samplePath } from "../tests/node/support.js";

const CLASSES = 4;
const INPUTS = [
  { count: 24, size: [640, 480], methods: ["Classic", "Learned"] },
  { count: 16, size: [4000, 3000], methods: ["Classic", "Learned"] },
  { count: 3000, size: [240, 180], methods: ["Classic"] },
];

const sources = jpegsUnder(process.argv[2] ?? samplePath(""));
const site = await serve();

async function makeFolder({ count, size }) {
  const [page, files] = [await openPage(site.url, 1), {}];
  const side = Math.ceil(Math.sqrt(count / CLASSES));
  const margins = Array.from({ length: count / CLASSES }, (_, at) =>
    [at % side, Math.floor(at / side)].map((place) => (0.4 * place) / side),
  );
  for (let label = 0; label < CLASSES; label++) {
    const source = sources[Math.floor((label * sources.length) / CLASSES)];
    for (const [at, jpeg] of (await resized(page, source, size, margins)).entries())
      files[`photos/${label}/${at}.jpg`] = jpeg;
  }
  await page.context().close();
  return join(folder(files), "photos");
}

/** Runs in the page. The browser reports only tasks of 50 ms or more. */
function watchTasks() {
  globalThis.longestTask = 0;
  new PerformanceObserver((list) => {
    longestTask = Math.max(longestTask, ...list.getEntries().map(({ duration }) => duration));
  }).observe({ type: "longtask" });
}

const row = (title, ...cells) =>
  console.log(title.padEnd(30) + cells.map((cell) => `${cell}`.padStart(18)).join(""));

async function measure(page, title, action) {
  await page.evaluate("longestTask = 0");
  const start = performance.now();
  let [seconds, memory] = [undefined, 0];
  const acting = action().then(() => {
    seconds = (performance.now() - start) / 1000;
  });
  while (seconds === undefined) {
    await Promise.race([acting, sleep(500)]);
    memory = Math.max(memory, await megabytes(page));
  }
  // What the step draws last is part of it.
  await sleep(200);
  const task = await page.evaluate("longestTask");
  row(`  ${title}`, seconds.toFixed(2), task ? task.toFixed(0) : "<50", memory);
}

async function download(page, name, copy) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  await (copy ? file.saveAs(copy) : file.path());
}

async function compare(page, step, root) {
  const settled = async () => {
    await page.locator(".compare[aria-busy=false]").waitFor();
    await page.getByAltText("A recoloured").waitFor();
  };
  const pair = [0, 1].map((label) => join(root, `${label}/0.jpg`));
  await step("two photos, recoloured", () => drop(page, pair).then(settled));
  await step("joint with texture", () =>
    page.getByLabel("Joint histogram").selectOption("Colour and texture").then(settled),
  );
  await step("maps", async () => {
    for (const map of ["Movement", "Tiles"]) await page.getByRole("radio", { name: map }).check();
  });
  await step("export a figure", () => download(page, "Save"));
  await step("export recoloured", () => download(page, "JPEG"));
  const ranked = () => page.getByText("by distance from A").waitFor();
  await step("rank the folder", () => drop(page, [root]).then(ranked));
  await step("rank against another", () => button(page, "Swap A and B").click().then(settled).then(ranked));
  await step("export the ranking", () => download(page, "Ranking"));
  await step("export the distance matrix", () => download(page, "Distance matrix"));
}

async function classify(page, step, root, methods) {
  const train = async () => {
    await button(page, /^Train( again)?$/).click();
    await button(page, "Train again").waitFor();
    await page.getByText("balanced accuracy").waitFor();
  };
  await step("drop and store", () => drop(page, [root]).then(() => saved(page)));
  for (const method of methods) {
    await page.getByRole("radio", { name: method }).check();
    await step(`train and validate, ${method}`, train);
  }
  await step("train again", train);
  await step("predict", async () => {
    await drop(page, [root], { x: 5, y: 70 });
    await button(page, "CSV").waitFor();
    await saved(page);
  });
  await step("export CSV", () => download(page, "CSV"));
  await step("export sorted folders", () => download(page, "Sorted folders"));
  await step("reload", () => page.reload().then(() => page.getByText("balanced accuracy").waitFor()));
}

async function locate(page, step, root, methods) {
  await step("drop and store", async () => {
    await drop(page, [root]);
    await page.getByRole("application").press("b");
    await saved(page);
  });
  for (const method of methods) {
    await page.getByRole("radio", { name: method }).check();
    const start = button(page, /^(Find in|Search again)/).first();
    await step(`search, ${method}`, () => start.click().then(() => searched(page)));
  }
  await page.getByLabel("Order").selectOption("Least certain first");
  await step("move the threshold 10 times", async () => {
    for (let tenth = 9; tenth >= 0; tenth--) await page.getByRole("slider").fill(String(tenth / 10));
  });
  await step("accept all", () =>
    button(page, /^Accept all/)
      .click()
      .then(() => saved(page)),
  );
  const choose = async (format) => {
    await button(page, "Export").click();
    await page.getByRole("radio", { name: format, exact: true }).check();
  };
  const [labels, project] = ["labels.json", "photos.likeness"].map((name) => join(folder(), name));
  await step("export COCO", () => choose("COCO").then(() => download(page, "Download", labels)));
  await step("import COCO", async () => {
    await drop(page, [labels]);
    await page.getByText(/^Imported/).waitFor();
    await saved(page);
  });
  await step("export YOLO with images", async () => {
    await choose("YOLO");
    await page.getByLabel("With the images").check();
    await download(page, "Download");
  });
  await step("reload", () => page.reload().then(() => saved(page)));
  await step("save a project", () => download(page, "Save project", project));
  page.on("dialog", (dialog) => dialog.accept());
  await step("erase", () =>
    button(page, "Erase all")
      .click()
      .then(() => button(page, "Choose a folder").waitFor()),
  );
  await step("open the project", () => drop(page, [project]).then(() => saved(page)));
}

/** One photo with 2,000 imported boxes. */
async function crowd(page, step) {
  const rows = Array.from(
    { length: 2000 },
    (_, at) => `${at % 2} ${((at % 50) + 0.5) / 50} ${(Math.floor(at / 50) + 0.5) / 40} 0.018 0.022\n`,
  );
  const root = join(folder({ "crowd/a.jpg": sample("coffee.jpg"), "crowd/a.txt": rows.join("") }), "crowd");
  await step("drop and import", () =>
    drop(page, [root]).then(() => button(page, /^Outline 2,000/).waitFor()),
  );
  await step("open", () =>
    button(page, /^crowd\/a\.jpg/)
      .click()
      .then(() => page.getByRole("application").waitFor()),
  );
  const press = async (keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await step("move a box 50 times", () => press(["s", ...Array(50).fill("ArrowDown")]));
  await step("zoom and pan 20 times", () => press(["Escape", ...Array(10).fill(["+", "ArrowRight"]).flat()]));
  await step("show 100 crops", async () => {
    await press(["Escape"]);
    await page.getByRole("radio", { name: "Boxes", exact: true }).check();
    await page.getByLabel("State").selectOption("Accepted");
    await page.locator("[data-painted]").nth(99).waitFor();
  });
}

async function run(tool, hash, ...inputs) {
  const page = await openPage(`${site.url}#${hash}`, 2);
  await page.addInitScript(watchTasks);
  await page.evaluate(watchTasks);
  await tool(page, (title, action) => measure(page, title, action), ...inputs);
  await page.context().close();
}

row("", "Seconds", "Longest task, ms", "Peak MB");
console.log("locate: a photo with 2,000 boxes");
await run(crowd, "locate");
for (const input of INPUTS) {
  const root = await makeFolder(input);
  for (const tool of [compare, classify, locate]) {
    console.log(`${tool.name}: ${input.count} photos of ${input.size.join(" × ")}`);
    await run(tool, tool.name, root, input.methods);
  }
}
site.close();
