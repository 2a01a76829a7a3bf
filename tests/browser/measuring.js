// What the benchmarks of the page share. Linux only, since memory is read from /proc.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { folder } from "../node/support.js";
import { chromiumPath, require } from "./support.js";

export const jpegsUnder = (root) =>
  readdirSync(root, { recursive: true })
    .filter((name) => /\.jpe?g$/i.test(name))
    .sort()
    .map((name) => join(root, name));

/** A profile on disk, since a private one would hold the page's storage in memory. */
export async function openPage(url, workers) {
  const options = { executablePath: chromiumPath(), viewport: { width: 1360, height: 820 } };
  const context = await require("playwright-core").chromium.launchPersistentContext(folder(), options);
  context.setDefaultTimeout(0);
  await context.addInitScript(
    (value) => Object.defineProperty(navigator, "hardwareConcurrency", { value }),
    workers,
  );
  const [page] = context.pages();
  await page.goto(url);
  return page;
}

/** JPEGs of one size, each of a photo less a margin on its left and top, given as a share of the side. */
export async function resized(page, path, size, margins = [[0, 0]]) {
  async function draw([base64, [width, height], margins]) {
    const photo = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    return margins.map(([left, top]) => {
      const [across, down] = [width / (1 - left), height / (1 - top)];
      canvas.getContext("2d").drawImage(photo, width - across, height - down, across, down);
      return canvas.toDataURL("image/jpeg", 0.92).split(",")[1];
    });
  }
  const encoded = await page.evaluate(draw, [readFileSync(path, "base64"), size, margins]);
  return encoded.map((base64) => Buffer.from(base64, "base64"));
}

export async function processes(page) {
  const session = await page.context().browser().newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return processInfo;
}

function kibibytes({ id }) {
  try {
    return Number(readFileSync(`/proc/${id}/smaps_rollup`, "utf8").match(/Pss:\s+(\d+)/)[1]);
  } catch {
    // It has ended since it was listed.
    return 0;
  }
}

/** The memory of all the browser's processes, with shared pages counted once. */
export const megabytes = async (page) =>
  Math.round((await processes(page)).reduce((sum, process) => sum + kibibytes(process) * 1024e-6, 0));
