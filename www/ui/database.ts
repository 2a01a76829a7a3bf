// A tool's work in IndexedDB. Each write replaces a token, and goes ahead only if the stored token is the one that
// this tab last saw, so no tab can overwrite what it has not seen.

import { type IDBPDatabase, openDB } from "idb";
import { groupsOf } from "./pace.ts";

export type Table = ReadonlyMap<string, unknown>;

/** Work as it is stored: one record, and tables whose rows are written only when they are new objects. */
export interface Contents {
  head: object;
  tables: Record<string, Table>;
}

export interface Schema {
  name: string;
  tables: string[];
  /** The table of files, of which a write copies only those that it is given. */
  files: string;
  /** What to store for a row. */
  pack(table: string, key: string, row: unknown): unknown;
  /** The database was closed from outside, as when the site's data is cleared. */
  lost(): void;
}

/** Version 1 has the same tables. The higher number keeps its code from reading rows that it does not know. */
const VERSION = 2;
/** Rows are packed and unpacked on the page's thread, which is let go after this many. */
const ROWS_AT_ONCE = 100;

export const changed = (now: Table = new Map(), before?: Table) =>
  [...now].filter(([key, row]) => before?.get(key) !== row);

const copies = new WeakMap<File, File>();

/** The browser's own copy of a file, if it has one. That can be read whatever becomes of the file on disk. */
export const readable = (file: File) => copies.get(file) ?? file;

export const hasCopy = (file: File) => copies.has(file);

export class Database {
  readonly #schema: Schema;
  #connection?: Promise<IDBPDatabase>;
  /** What it holds, as far as this tab knows. */
  known: { token?: number; tables: Record<string, Table> } = { tables: {} };

  constructor(schema: Schema) {
    this.#schema = schema;
  }

  /** After a failure, the next call connects anew. */
  disconnect(): void {
    this.#connection?.then((database) => database.close()).catch(() => {});
    this.#connection = undefined;
  }

  async #begin<Mode extends IDBTransactionMode>(mode: Mode) {
    const names = ["head", ...this.#schema.tables];
    const lose = () => {
      this.disconnect();
      this.#forgetCopies();
      this.#schema.lost();
    };
    this.#connection ??= openDB(this.#schema.name, VERSION, {
      upgrade(database) {
        for (const name of names)
          if (!database.objectStoreNames.contains(name)) database.createObjectStore(name);
      },
      blocking: lose,
      terminated: lose,
    });
    const transaction = (await this.#connection).transaction(names, mode);
    transaction.done.catch(() => {});
    return transaction;
  }

  /** What is stored, unless that is nothing or what this tab knows already. */
  async read(): Promise<(Contents & { token: number }) | undefined> {
    const transaction = await this.#begin("readonly");
    const { token, ...head } = (await transaction.objectStore("head").get(0)) ?? {};
    if (token === undefined || token === this.known.token) return undefined;
    const tables: Contents["tables"] = {};
    for (const name of this.#schema.tables) {
      const table = transaction.objectStore(name);
      const [keys, rows] = [await table.getAllKeys(), [] as unknown[]];
      for (const group of groupsOf(keys, ROWS_AT_ONCE))
        rows.push(...(await table.getAll(IDBKeyRange.bound(group[0], group.at(-1)))));
      tables[name] = new Map(keys.map((key, index) => [String(key), rows[index]]));
    }
    for (const file of tables[this.#schema.files]?.values() ?? []) copies.set(file as File, file as File);
    return { head, tables, token };
  }

  /** Writes the changes, and of new files only `files`: all or nothing. Gives false if another tab has written. */
  async write({ head, tables }: Contents, files: [string, unknown][]): Promise<boolean> {
    const transaction = await this.#begin("readwrite");
    const found = await transaction.objectStore("head").get(0);
    if (found && found.token !== this.known.token) return false;
    // With no head, storage is new or was cleared, and everything is written again.
    if (!found) {
      this.#forgetCopies();
      this.known = { tables: {} };
    }
    const [before, name] = [this.known.tables, this.#schema.files];
    const kept = [...(before[name] ?? [])].filter(([key, file]) => tables[name]?.get(key) === file);
    const next = { token: Math.random(), tables: { ...tables, [name]: new Map([...kept, ...files]) } };
    try {
      for (const [name, rows] of Object.entries(next.tables)) {
        const table = transaction.objectStore(name);
        const gone = [...(before[name]?.keys() ?? [])].filter((key) => !rows.has(key));
        for (const keys of groupsOf(gone, ROWS_AT_ONCE))
          await Promise.all(keys.map((key) => table.delete(key)));
        for (const group of groupsOf(changed(rows, before[name]), ROWS_AT_ONCE))
          await Promise.all(
            group.map(async ([key, row]) => table.put(this.#schema.pack(name, key, row), key)),
          );
      }
      await transaction.objectStore("head").put({ ...head, token: next.token }, 0);
    } catch (error) {
      // A request that is refused outright does not end its transaction.
      if (transaction.error) throw transaction.error;
      transaction.abort();
      throw error;
    }
    await transaction.done;
    for (const [, file] of changed(before[name], next.tables[name])) copies.delete(file as File);
    this.known = next;
    await this.#fetchCopies(files);
    return true;
  }

  /** Only once a write is over does a file that is read back stand for the copy, and not for the original. */
  async #fetchCopies(files: [string, unknown][]): Promise<void> {
    if (files.length === 0) return;
    const table = (await this.#begin("readonly")).objectStore(this.#schema.files);
    await Promise.all(files.map(async ([key, file]) => copies.set(file as File, await table.get(key))));
  }

  #forgetCopies(): void {
    for (const file of this.known.tables[this.#schema.files]?.values() ?? []) copies.delete(file as File);
  }

  /** Empties it, unless another tab has written. The head stays, or other tabs would write everything again. */
  async erase(head: object): Promise<number | undefined> {
    const transaction = await this.#begin("readwrite");
    const found = await transaction.objectStore("head").get(0);
    if (found && found.token !== this.known.token) return undefined;
    const token = Math.random();
    const clearing = this.#schema.tables.map((name) => transaction.objectStore(name).clear());
    await Promise.all([
      ...clearing,
      transaction.objectStore("head").put({ ...head, token }, 0),
      transaction.done,
    ]);
    return token;
  }
}
