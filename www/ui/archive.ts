// ZIP archives. The library is loaded on first use.

import type { NamedFile } from "likeness";
import { fileAt, pathOf, tidy } from "./files.ts";

const MOST_BYTES = 8e9;
const MOST_FILES = 200_000;

async function library() {
  const zip = await import("@zip.js/zip.js/lib/zip-core-custom.js");
  zip.configure({ useWebWorkers: false, useCompressionStream: true });
  return zip;
}

/** Stores the files uncompressed, since most are photos. */
export async function zip(files: NamedFile[]): Promise<Blob> {
  const { BlobReader, BlobWriter, ZipWriter } = await library();
  const writer = new ZipWriter(new BlobWriter(), { level: 0 });
  for (const { path, data } of files) await writer.add(path, new BlobReader(data));
  return writer.close();
}

export async function unzip(archive: Blob): Promise<NamedFile[]> {
  const { BlobReader, BlobWriter, ZipReader } = await library();
  const entries = await new ZipReader(new BlobReader(archive), { checkSignature: true })
    .getEntries()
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
    if (!entry.directory) files.push({ path: entry.filename, data: await entry.getData(new BlobWriter()) });
  }
  return files;
}

export const isArchive = (file: File) => /\.zip$/i.test(file.name);

/** An archive's files, as if it were a folder of the same name. */
export async function filesIn(archive: File): Promise<File[]> {
  const folder = pathOf(archive).slice(0, -".zip".length);
  return tidy((await unzip(archive)).map(({ path, data }) => fileAt(`${folder}/${path}`, data)));
}
