// Files in (drop, paste, pick) and out (download).

import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { report } from "./notices.tsx";
import { groupsOf, queue } from "./pace.ts";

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

/** Chromium stops the page while it makes each `File`, so only this many are asked for at once. */
const FILES_AT_ONCE = 25;

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const found: FileSystemEntry[] = [];
  // A reader gives a folder's entries a hundred at a time.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    if (entries.length === 0) return found;
    found.push(...entries.filter(({ name }) => !name.startsWith(".")));
  }
}

async function fileOf(entry: FileSystemFileEntry): Promise<File> {
  const file = await new Promise<File>((...settle) => entry.file(...settle));
  droppedPaths.set(file, entry.fullPath.slice(1));
  return file;
}

/** The files among these entries and under them. Whatever cannot be read is reported and left out. */
async function filesUnder(entries: FileSystemEntry[]): Promise<File[]> {
  const [files, inner]: [File[], FileSystemEntry[][]] = [[], []];
  async function visit(entry: FileSystemEntry) {
    try {
      if (entry.isFile) files.push(await fileOf(entry as FileSystemFileEntry));
      else inner.push(await entriesOf(entry as FileSystemDirectoryEntry));
    } catch (error) {
      report(error, entry.name);
    }
  }
  for (const group of groupsOf(entries, FILES_AT_ONCE)) await Promise.all(group.map(visit));
  return inner.length > 0 ? files.concat(await filesUnder(inner.flat())) : files;
}

/** A transfer is emptied once its event is over, so all is taken from it at once. */
async function filesOf(transfer: DataTransfer): Promise<File[]> {
  const [loose, folders]: [File[], FileSystemEntry[]] = [[], []];
  for (const item of transfer.items) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) folders.push(entry);
    else if (file) loose.push(file);
  }
  return tidy([...loose, ...(await filesUnder(folders))]);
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
    function dropped(event: Event) {
      if (!event.defaultPrevented) receive(event, (event as DragEvent).dataTransfer);
    }
    function hover(event: DragEvent) {
      event.preventDefault();
      // The drop goes to this element even if it has left the page by then, and would not reach the window.
      event.target?.addEventListener("drop", dropped, options);
      dragging.value = event.type !== "dragleave" && !!event.dataTransfer?.types.includes("Files");
    }
    addEventListener("drop", dropped, options);
    addEventListener("paste", (event) => receive(event, event.clipboardData), options);
    // Without "dragenter", a drop is refused if what lies under the pointer has only just changed.
    for (const type of ["dragenter", "dragover", "dragleave"] as const)
      addEventListener(type, hover, options);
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
