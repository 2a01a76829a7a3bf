// Files in (drop, paste, pick) and out (download).

import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { report } from "./notices.tsx";
import { queue } from "./queue.ts";

/** `target` is the element that the files were dropped on, or that had the focus for a paste. */
export type FilesHandler = (files: File[], target?: Element) => void;

/** Whether files are being dragged over the page. */
export const dragging = signal(false);

const droppedPaths = new WeakMap<File, string>();

/** A file's path from the folder that was dropped or picked, that folder's name included. */
export const pathOf = (file: File) => droppedPaths.get(file) ?? (file.webkitRelativePath || file.name);

/** A file from an archive, under its path there. */
export function fileAt(path: string, data: Blob): File {
  const file = new File([data], path.slice(path.lastIndexOf("/") + 1), { lastModified: 0 });
  droppedPaths.set(file, path);
  return file;
}

/** Formats that cannot be read count too, so that they are reported rather than passed over. */
export const isImage = (file: File) =>
  /\.(jpe?g|jpe|jfif|png|webp|gif|bmp|tiff?|hei[cf]|avif)$/i.test(file.name);

const byPath = new Intl.Collator("en", { numeric: true }).compare;

/** Drops hidden files and the contents of hidden folders, and sorts the rest. */
export const tidy = (files: File[]) =>
  files
    .filter((file) => !/(^|\/)(\.|__MACOSX\/)/.test(pathOf(file)))
    .sort((a, b) => byPath(pathOf(a), pathOf(b)));

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  try {
    if (entry.isFile) {
      const file = await new Promise<File>((resolve, reject) =>
        (entry as FileSystemFileEntry).file(resolve, reject),
      );
      droppedPaths.set(file, entry.fullPath.slice(1));
      return [file];
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const found: File[][] = [];
    // A reader gives a folder's entries a hundred at a time.
    for (;;) {
      const entries = await new Promise<FileSystemEntry[]>((resolve, reject) =>
        reader.readEntries(resolve, reject),
      );
      if (entries.length === 0) return found.flat();
      found.push(...(await Promise.all(entries.filter(({ name }) => !name.startsWith(".")).map(filesUnder))));
    }
  } catch (error) {
    report(error, entry.name);
    return [];
  }
}

async function filesOf(transfer: DataTransfer): Promise<File[]> {
  const reading = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : (item.getAsFile() ?? []);
  });
  return tidy((await Promise.all(reading)).flat());
}

/** A folder takes a while to list, and a later drop must not overtake it. */
const inOrder = queue();

/** Receives the files and folders that are dropped or pasted anywhere, while the component is mounted. */
export function useIncomingFiles(handler: FilesHandler): void {
  const latest = useRef(handler);
  latest.current = handler;
  useLayoutEffect(() => {
    const mounted = new AbortController();
    const options = { signal: mounted.signal };
    async function receive(event: Event, transfer: DataTransfer | null) {
      dragging.value = false;
      if (!transfer?.types.includes("Files")) return;
      event.preventDefault();
      const reading = filesOf(transfer);
      latest.current(
        await inOrder(() => reading),
        event.target instanceof Element ? event.target : undefined,
      );
    }
    function hover(event: DragEvent) {
      event.preventDefault();
      dragging.value = event.type === "dragover" && !!event.dataTransfer?.types.includes("Files");
    }
    addEventListener("drop", (event) => receive(event, event.dataTransfer), options);
    addEventListener("paste", (event) => receive(event, event.clipboardData), options);
    addEventListener("dragover", hover, options);
    addEventListener("dragleave", hover, options);
    return () => mounted.abort();
  }, []);
}

export function download(name: string, contents: Blob | Uint8Array | string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([contents as BlobPart]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
