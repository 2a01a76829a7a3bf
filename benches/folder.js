// Labels a large folder in the page, and measures the rate, the memory and how smoothly the gallery scrolls.
// Linux only, since memory is read from /proc.
//
//     ./build.sh bench folder PHOTOS [COUNT]
//
// The JPEGs under PHOTOS are repeated up to COUNT (5,000), and one in a hundred is enlarged to 12 megapixels.

import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { searched } from "../tests/browser/labelling.js";
import { jpegsUnder, megabytes, openPage, processes, resized } from "../tests/browser/measuring.js";
import { button, drop, saved, serve } from "../tests/browser/support.js";
import { folder } from "../tests/node/support.js";

const [source, total = 5000] = process.argv.slice(2);
const sources = jpegsUnder(source);
const site = await serve();

async function makeFolder(count) {
  const [root, page] = [folder(), await openPage(site.url, 1)];
  for (let index = 0; index < count; index++) {
    const [from, to] = [sources[index % sources.length], join(root, `${index}.jpg`)];
    if (index % 100 === 99) writeFileSync(to, (await resized(page, from, [4000, 3000]))[0]);
    else copyFileSync(from, to);
  }
  await page.context().close();
  return root;
}

const cpuSeconds = async (page) => (await processes(page)).reduce((sum, { cpuTime }) => sum + cpuTime, 0);

/** Scrolls the gallery at 1,200 pixels a second, and gives the times between frames. */
function scroll(seconds) {
  const gallery = document.querySelector(".gallery");
  const gaps = [];
  const start = performance.now();
  let last = start;
  return new Promise((resolve) => {
    requestAnimationFrame(function frame() {
      const now = performance.now();
      gaps.push(now - last);
      gallery.scrollTop += 1.2 * (now - last);
      last = now;
      if (now - start < 1000 * seconds) requestAnimationFrame(frame);
      else resolve(gaps);
    });
  });
}

/** Searches a folder for the middle of its first photo, calling `meanwhile` until the search ends. */
async function search(root, workers, meanwhile) {
  const page = await openPage(site.url, workers);
  await drop(page, [root]);
  await page.getByRole("application").press("b");
  await page.getByRole("radio", { name: "Classic" }).check();
  await saved(page);
  await button(page, /^Find in/)
    .first()
    .click();
  const [, first, count] = (await page.getByText(/^\d+ of \d+, /).textContent()).match(/(\d+) of (\d+)/);
  const [cpuAtStart, start] = [await cpuSeconds(page), performance.now()];
  let seconds;
  const finished = searched(page).then(() => {
    seconds = (performance.now() - start) / 1000;
  });
  while (meanwhile && !seconds) await meanwhile(page, finished);
  await finished;
  const cpu = (await cpuSeconds(page)) - cpuAtStart;
  await page.context().close();
  return { seconds, rate: (count - first) / seconds, cpu: (1000 * cpu) / (count - first) };
}

const few = await makeFolder(500);
const [one, two] = [await search(few, 1), await search(few, 2)];
for (const [workers, { rate, cpu }] of [
  ["One worker", one],
  ["Two workers", two],
]) {
  console.log(
    `${workers}: ${rate.toFixed(1)} photos a second, ${cpu.toFixed(1)} ms of the browser's CPU time each`,
  );
}
console.log(
  `Two workers give ${(two.rate / one.rate).toFixed(2)} times the rate of one, if nothing else is running`,
);

const [memory, gaps] = [[], []];
const { seconds } = await search(await makeFolder(Number(total)), 2, async (page, finished) => {
  gaps.push(...(await page.evaluate(scroll, 2)));
  memory.push(await megabytes(page));
  await Promise.race([finished, page.waitForTimeout(8000)]);
});
gaps.sort((a, b) => a - b);
const gapAt = (share) => gaps[Math.floor(share * (gaps.length - 1))].toFixed(0);
const peakIn = (_, fifth) =>
  Math.max(
    ...memory.slice(Math.floor((fifth * memory.length) / 5), Math.ceil(((fifth + 1) * memory.length) / 5)),
  );
console.log(`${total} photos in ${seconds.toFixed(0)} s with two workers, scrolling a fifth of the time`);
console.log(
  `Memory of the whole browser, in each fifth of the run: ${Array.from({ length: 5 }, peakIn).join(", ")} MB`,
);
console.log(
  `Between frames while scrolling: median ${gapAt(0.5)} ms, 95% within ${gapAt(0.95)} ms, longest ${gapAt(1)} ms`,
);
site.close();
