// Saves the work in IndexedDB as it changes. A save goes ahead only if the stored token is the one that this
// tab last saw, so two tabs cannot overwrite each other.

import { signal } from "@preact/signals";
import { openDB } from "idb";
import { files, type Work, work } from "./state.ts";

export const saveState = signal<"loading" | "saved" | "saving" | "failed" | "conflict">("loading");

const VERSION = 1;
const STORES = ["head", "files"];
/** Files are copied this many at a time, so that a correction never waits long behind them. */
const FILES_AT_ONCE = 100;

let token: number | undefined;
let stored: Work | undefined;

const connect = () =>
  openDB(`likeness-classify ${new URL(".", location.href).pathname}`, VERSION, {
    upgrade: (database) => STORES.map((store) => database.createObjectStore(store)),
  });

async function load(): Promise<void> {
  const database = await connect();
  const transaction = database.transaction(STORES);
  const copies = transaction.objectStore("files");
  const [head, ids, found] = await Promise.all([
    transaction.objectStore("head").get(0),
    copies.getAllKeys(),
    copies.getAll(),
  ]);
  database.close();
  for (const [index, id] of ids.entries()) files.set(String(id), found[index]);
  token = head?.token;
  const saved: Work = head?.work ?? work.value;
  work.value = stored = { ...saved, entries: saved.entries.filter(({ id }) => files.has(id)) };
}

/** Writes the work, and up to `most` of its files that are not yet stored. Returns how many are then left. */
async function write(most: number): Promise<number | "conflict"> {
  const database = await connect();
  const transaction = database.transaction(STORES, "readwrite");
  database.close();
  transaction.done.catch(() => {});
  const [heads, copies] = [transaction.objectStore("head"), transaction.objectStore("files")];
  const [head, ids] = await Promise.all([heads.get(0), copies.getAllKeys()]);
  if (head && head.token !== token) return "conflict";
  const next = { token: Math.random(), work: work.value };
  const missing = new Set(next.work.entries.map(({ id }) => id));
  const unused = ids.filter((id) => !missing.delete(String(id)));
  await Promise.all([
    ...unused.map((id) => copies.delete(id)),
    ...[...missing].slice(0, most).map((id) => copies.put(files.get(id), id)),
    heads.put(next, 0),
    transaction.done,
  ]);
  [token, stored] = [next.token, next.work];
  return Math.max(0, missing.size - most);
}

/** The model and labels go first and alone, so that they are kept even if there is no room for the files. */
async function flush(): Promise<void> {
  if (stored === work.value) return;
  let left = await write(0);
  while (left !== "conflict" && left > 0) left = await write(FILES_AT_ONCE);
  saveState.value = left === "conflict" ? left : stored === work.value ? "saved" : "saving";
}

function fail() {
  saveState.value = "failed";
}

let queue = load().then(() => {
  saveState.value = "saved";
}, fail);

queue.then(() =>
  work.subscribe((now) => {
    if (now !== stored && saveState.peek() === "saved") saveState.value = "saving";
    queue = queue.then(flush).catch(fail);
  }),
);

addEventListener("beforeunload", (event) => {
  const { entries, trained } = work.value;
  if (saveState.value !== "saved" && (trained || entries.length > 0)) event.preventDefault();
});
