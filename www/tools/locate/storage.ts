// Saves the job in IndexedDB as it changes. Each save replaces a token, and goes ahead only if the stored
// token is the one that this tab last saw, so two tabs cannot overwrite each other.

import { signal } from "@preact/signals";
import { type IDBPDatabase, openDB } from "idb";
import type { Item } from "./marks.ts";
import { items, keptPhotos, noWork, replaceWork, type Settings, settings, type Work } from "./work.ts";

export type SaveState = "loading" | "saved" | "saving" | "failed" | "conflict";

interface Head {
  token: number;
  settings: Settings;
  /** The paths of the items, in order. */
  order: string[];
}

const VERSION = 1;
const STORES = ["head", "items", "photos"];
/** Photos are copied this many at a time, so that decisions never wait long behind them. */
const PHOTOS_AT_ONCE = 50;

export const saveState = signal<SaveState>("loading");

/** What the database holds, as far as this tab knows. */
let stored: Work & { token?: number } = { ...noWork(), settings: settings.value, items: items.value };
let connection: Promise<IDBPDatabase> | undefined;
/** Copies of photos are a convenience: with no room for them, the folder can be dropped again. */
let roomForPhotos = true;
let queue = Promise.resolve();
/** Ends when the latest erasing has. Whatever joined the job before then would be erased with it. */
export let erased = queue;

function connect(): Promise<IDBPDatabase> {
  // Several sites on one origin each keep a job of their own.
  connection ??= openDB(`likeness-locate ${new URL(".", location.href).pathname}`, VERSION, {
    upgrade: (database) => STORES.map((store) => database.createObjectStore(store)),
    blocking: (_old, _new, event) => {
      (event.target as IDBDatabase).close();
      lose();
    },
    terminated: lose,
  });
  return connection;
}

function lose() {
  connection = undefined;
  if (items.value.size > 0) saveState.value = "failed";
}

function enqueue(task: () => Promise<void>): Promise<void> {
  queue = queue.then(task).catch(() => {
    connection = undefined;
    saveState.value = "failed";
  });
  return queue;
}

/** Takes what is stored, unless this tab has changes of its own to `keep`. */
async function load(keep = false): Promise<void> {
  const transaction = (await connect()).transaction(STORES);
  const head: Head | undefined = await transaction.objectStore("head").get(0);
  if (head && head.token !== stored.token) {
    const all: Item[] = await transaction.objectStore("items").getAll();
    const byPath = new Map(all.map((item) => [item.file, item]));
    const copies = transaction.objectStore("photos");
    const [paths, files] = await Promise.all([copies.getAllKeys(), copies.getAll()]);
    if (keep && !isSaved()) return;
    stored = {
      ...head,
      items: new Map(head.order.map((path) => [path, byPath.get(path) as Item])),
      photos: new Map(paths.map((path, index) => [String(path), files[index]])),
    };
    replaceWork(stored);
  }
  saveState.value = "saved";
}

const changed = <Value>(now: ReadonlyMap<string, Value>, before: ReadonlyMap<string, Value>) =>
  [...now].filter(([path, value]) => before.get(path) !== value);

const unsavedPhotos = () => (roomForPhotos ? changed(keptPhotos.value, stored.photos) : []);

const isSaved = () => settings.value === stored.settings && items.value === stored.items;

/** Writes the changes, and these photos, all or nothing. */
async function write(copies: [string, File][]): Promise<boolean> {
  const transaction = (await connect()).transaction(STORES, "readwrite");
  const put = (store: string, key: string | number, value?: unknown) => {
    const table = transaction.objectStore(store);
    // A failure also ends the transaction, and is heard there.
    (value === undefined ? table.delete(key) : table.put(value, key)).catch(() => {});
  };
  transaction.done.catch(() => {});
  const head: Head | undefined = await transaction.objectStore("head").get(0);
  if (head && head.token !== stored.token) return false;
  // With no head, storage is new or was cleared, and everything is written again.
  const before = head ? stored : noWork();
  const [work, token] = [{ settings: settings.value, items: items.value }, Math.random()];
  const kept = [...before.photos].filter(([path, photo]) => keptPhotos.value.get(path) === photo);
  const photos = new Map([...kept, ...copies]);
  for (const path of before.items.keys()) if (!work.items.has(path)) put("items", path);
  for (const path of before.photos.keys()) if (!photos.has(path)) put("photos", path);
  for (const [path, item] of changed(work.items, before.items)) put("items", path, item);
  for (const [path, photo] of copies) put("photos", path, photo);
  put("head", 0, { token, settings: work.settings, order: [...work.items.keys()] } satisfies Head);
  await transaction.done;
  stored = { ...work, photos, token };
  return true;
}

async function flush(): Promise<void> {
  while (!isSaved() || unsavedPhotos().length > 0) {
    const copies = unsavedPhotos().slice(0, PHOTOS_AT_ONCE);
    const written = await write(copies).catch((error) => {
      if (copies.length === 0) throw error;
      roomForPhotos = false;
      return true;
    });
    if (!written) {
      saveState.value = "conflict";
      return;
    }
  }
  saveState.value = "saved";
}

function save(): void {
  if (saveState.peek() === "saved") saveState.value = "saving";
  enqueue(flush);
}

/** Writes again, even if nothing has changed. */
export function retrySave(): void {
  settings.value = { ...settings.value };
}

/** Empties the database, whoever wrote to it last, and only then the page. */
export function erase(): void {
  erased = enqueue(async () => {
    const transaction = (await connect()).transaction(STORES, "readwrite");
    const blank = { ...noWork(), token: Math.random() };
    // The head stays, or another tab would take this for cleared storage and write everything again.
    const head: Head = { token: blank.token, settings: blank.settings, order: [] };
    const clearing = STORES.map((store) => transaction.objectStore(store).clear());
    await Promise.all([...clearing, transaction.objectStore("head").put(head, 0), transaction.done]);
    [stored, roomForPhotos] = [blank, true];
    replaceWork(blank);
  });
}

/** Gives up this tab's changes for what is stored. */
export const reload = () => enqueue(load);

enqueue(load).then(() => {
  for (const part of [settings, items, keptPhotos]) part.subscribe(save);
});

// Coming back to a tab brings in what another tab has done meanwhile.
addEventListener("focus", () => enqueue(async () => (saveState.value === "saved" ? load(true) : undefined)));

addEventListener("beforeunload", (event) => {
  if (items.value.size > 0 && (!isSaved() || saveState.value === "failed")) event.preventDefault();
});
