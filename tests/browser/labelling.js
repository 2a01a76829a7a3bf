// Steps that the tests of the Locate tool share.

import { join } from "node:path";
import { CUP, folder, sample } from "../node/support.js";
import { button, downloadFrom, dragBox, drop, require } from "./support.js";

/** A folder called `cups`: the example, two scenes with a cup, one without, and `more`. */
export function cups(more = {}) {
  const photos = {
    "a.jpg": "coffee.jpg",
    "b/1.jpg": "scene-1.jpg",
    "b/2.jpg": "scene-2.jpg",
    "c.jpg": "scene-9.jpg",
  };
  const files = [
    ...Object.entries(photos).map(([path, name]) => [path, sample(name)]),
    ...Object.entries(more),
  ];
  return join(folder(Object.fromEntries(files.map(([path, bytes]) => [`cups/${path}`, bytes]))), "cups");
}

export const searched = (page) => button(page, "Search is up to date").waitFor();

/** Drops a folder, boxes the cup in its first photo, and starts a search. */
export async function startSearch(page, path, method = "Classic") {
  await drop(page, [path]);
  await dragBox(page, CUP);
  await page.getByRole("radio", { name: method }).check();
  await button(page, /^Find in/)
    .first()
    .click();
}

export async function exported(page, format) {
  await button(page, "Export").click();
  await page.getByRole("radio", { name: format, exact: true }).check();
  return downloadFrom(button(page, "Download"));
}

const zip = require("@zip.js/zip.js");
zip.configure({ useWebWorkers: false });

/** An archive of `files`, a record from path to bytes. */
export async function zipped(files, options) {
  const writer = new zip.ZipWriter(new zip.Uint8ArrayWriter(), options);
  for (const [path, bytes] of Object.entries(files))
    await writer.add(path, new zip.Uint8ArrayReader(new Uint8Array(bytes)));
  return writer.close();
}

/** The text of each of an archive's files, by path. */
export async function unzipped(archive) {
  const entries = await new zip.ZipReader(new zip.Uint8ArrayReader(new Uint8Array(archive))).getEntries();
  const texts = entries.map(async (entry) => [entry.filename, await entry.getData(new zip.TextWriter())]);
  return Object.fromEntries(await Promise.all(texts));
}

/** Each photo's boxes, by way of a COCO export. */
export async function boxesByPhoto(page) {
  const { images, annotations, categories } = JSON.parse(await exported(page, "COCO"));
  const plain = ({ bbox: [x, y, width, height], category_id }) => ({
    box: [x, y, x + width, y + height],
    label: categories.find(({ id }) => id === category_id).name,
  });
  return Object.fromEntries(
    images.map(({ id, file_name }) => [
      file_name,
      annotations.filter(({ image_id }) => image_id === id).map(plain),
    ]),
  );
}
