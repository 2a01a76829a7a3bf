// Which of the files that arrive are here already.

import { pathOf } from "../../ui/files.ts";
import { type Entry, entries, fileOf } from "./state.ts";

/** A file, and the class that it comes with. Without one it is to be judged. */
export interface Arrival {
  file: File;
  label?: string;
  heldOut?: boolean;
  /** Whether its folder has a name such as `images`, which another class's may have too. */
  vague?: boolean;
}

const nameAndSize = (path: string, { size }: File) => `${size} ${path.slice(path.lastIndexOf("/") + 1)}`;

async function haveSameBytes(first: File, second: File): Promise<boolean> {
  const read = async (file: File) => new Uint8Array(await file.arrayBuffer());
  const [own, other] = await Promise.all([read(first), read(second)]);
  return own.every((byte, at) => byte === other[at]);
}

/**
 * The entry that each arrival is, whatever class it has been moved to since. A copy from another class's folder is
 * not that entry, so that training can point it out.
 */
export async function recognise(arrivals: Arrival[]): Promise<(Entry | undefined)[]> {
  const alike = new Map<string, Entry[]>();
  for (const entry of entries.value) {
    const key = nameAndSize(entry.path, fileOf(entry));
    alike.set(key, [...(alike.get(key) ?? []), entry]);
  }
  async function find({ file, label, heldOut, vague }: Arrival) {
    const path = pathOf(file);
    for (const entry of alike.get(nameAndSize(path, file)) ?? []) {
      const samePath = entry.path === path;
      const ofClass = () => entry.label === label || entry.path.split("/").includes(label as string);
      const fits =
        label === undefined
          ? entry.isNew && samePath
          : samePath || (ofClass() && !entry.heldOut === !heldOut);
      if (!fits) continue;
      const untouched =
        samePath && !vague && file.lastModified > 0 && file.lastModified === fileOf(entry).lastModified;
      if (untouched || (await haveSameBytes(file, fileOf(entry)).catch(() => false))) return entry;
    }
    return undefined;
  }
  const found = [];
  for (const arrival of arrivals) found.push(await find(arrival));
  return found;
}
