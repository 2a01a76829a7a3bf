// ZIP archives. The library is loaded on first use.

import type { NamedFile } from "likeness";
import { fileAt, pathOf, tidy } from "./files.ts";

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

/** An archive's files, each with its path there after `prefix`. */
export async function unzip(archive: Blob, prefix = ""): Promise<File[]> {
  const { BlobReader, BlobWriter, ZipReader } = await library();
  const entries = await new ZipReader(new BlobReader(archive), { checkSignature: true })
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
  const files = [];
  for (const entry of entries) {
    if (!entry.directory) files.push(fileAt(prefix + entry.filename, await entry.getData(new BlobWriter())));
  }
  return files;
}

export const isArchive = (file: File) => /\.zip$/i.test(file.name);

/** An archive's files, as if it were a folder of the same name. */
export async function filesIn(archive: File): Promise<File[]> {
  const folder = pathOf(archive).slice(0, -".zip".length);
  return tidy(await unzip(archive, `${folder}/`));
}
