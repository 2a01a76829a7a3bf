// ZIP archives. The library is loaded on first use.

import type { NamedFile } from "likeness";
import { fileAt, pathOf, tidy } from "./files.ts";
import { report } from "./notices.tsx";

const MOST_BYTES = 8e9;
const MOST_FILES = 200_000;

const library = () => import("./zip-library.ts");

/** The library would go through a whole directory of entries in one task. */
const pausing = {
  async onprogress(entries: number) {
    if (entries % 1000 === 0) await new Promise((resolve) => setTimeout(resolve));
  },
};

/** Stores the files uncompressed, since most are photos. */
export async function zip(files: NamedFile[]): Promise<Blob> {
  const { BlobReader, BlobWriter, ZipWriter } = await library();
  const writer = new ZipWriter(new BlobWriter(), { level: 0 });
  for (const { path, data } of files) await writer.add(path, new BlobReader(data));
  return writer.close(undefined, pausing);
}

/** An entry's path with plain slashes and no root, or nothing if it is a folder's. */
function pathIn(name: string): string {
  const parts = name.split(/[/\\]/);
  return parts.at(-1) ? parts.filter((part) => !/^\.{0,2}$/.test(part)).join("/") : "";
}

/** An archive's files, each with its path there after `prefix`. */
export async function unzip(archive: Blob, prefix = ""): Promise<File[]> {
  const { BlobReader, BlobWriter, ZipReader } = await library();
  const entries = await new ZipReader(new BlobReader(archive), {
    checkSignature: true,
    filenameValidation: "tolerant",
  })
    .getEntries(pausing)
    .catch(() => {
      throw new Error("the archive is damaged or cut short");
    });
  if (
    entries.length > MOST_FILES ||
    entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > MOST_BYTES
  ) {
    throw new Error("the archive is past the limit of 8 GB or 200,000 files; unpack it and drop the folder");
  }
  if (entries.some(({ encrypted }) => encrypted))
    throw new Error("the archive has a password; unpack it and drop the folder");
  const files = [];
  for (const entry of entries) {
    const path = pathIn(entry.filename);
    if (entry.directory || !path) continue;
    // One bad entry must not cost the rest.
    const data = await entry.getData(new BlobWriter()).catch(() => report("it is damaged", prefix + path));
    if (data) files.push(fileAt(prefix + path, data));
  }
  return files;
}

export const isArchive = (file: File) => /\.zip$/i.test(file.name);

/** An archive's files, as if it were a folder of the same name. */
export async function filesIn(archive: File): Promise<File[]> {
  const folder = pathOf(archive).slice(0, -".zip".length);
  return tidy(await unzip(archive, `${folder}/`));
}
