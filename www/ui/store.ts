// Saves a tool's work in IndexedDB as it changes. Each save replaces a token, and goes ahead only if the stored
// token is the one that this tab last saw, so two tabs cannot overwrite each other.

import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import { type IDBPDatabase, openDB } from "idb";
import { report } from "./notices.tsx";
import { groupsOf, queue } from "./pace.ts";

type Table = ReadonlyMap<string, unknown>;

/** Work as it is stored: one record, and tables whose rows are written only when they are new objects. */
interface Contents {
  head: object;
  tables: Record<string, Table>;
}

interface Layout<Kept extends Contents> {
  name: string;
  contents: ReadonlySignal<Kept>;
  /** The contents when there is no work. */
  blank(): Kept;
  hasWork(): boolean;
  /** Replaces the page's work. */
  restore(contents: Kept): void;
  /** The table of files, which is written last, so that the rest is kept even if there is no room for it. */
  files: string & keyof Kept["tables"];
  /** Whether the work counts as saved without its files. */
  filesAreSpare: boolean;
}

const VERSION = 1;
/** Files are copied this many at a time, so that a decision never waits long behind them. */
const FILES_AT_ONCE = 50;
/** Rows are packed and unpacked on the page's thread, which is let go after this many. */
const ROWS_AT_ONCE = 200;

const changed = (now: Table = new Map(), before?: Table) =>
  [...now].filter(([key, row]) => before?.get(key) !== row);

export class Store<Kept extends Contents> {
  readonly #layout: Layout<Kept>;
  readonly #tableNames: string[];
  readonly #inTurn = queue();
  readonly #arrivals = queue();
  readonly #obstacle = signal<"loading" | "failed" | "conflict" | undefined>("loading");
  /** The latest contents to have been stored in full. */
  readonly #saved = signal<Kept>();
  /** What the database holds, as far as this tab knows. */
  #stored: { token?: number; tables: Record<string, Table> } = { tables: {} };
  #connection?: Promise<IDBPDatabase>;
  #roomForFiles = true;

  readonly state = computed(
    () => this.#obstacle.value ?? (this.#saved.value === this.#layout.contents.value ? "saved" : "saving"),
  );
  readonly isLoading = computed(() => this.#obstacle.value === "loading");
  /** Ends when the latest loading or erasing has. Whatever joined the work before then would be lost. */
  #settled: Promise<void>;

  constructor(layout: Layout<Kept>) {
    this.#layout = layout;
    this.#tableNames = Object.keys(layout.blank().tables);
    this.#saved.value = layout.contents.value;
    this.#settled = this.#enqueue(() => this.#load());
    layout.contents.subscribe(() => this.save());
    // Coming back to a tab brings in what another tab has done meanwhile.
    const isSaved = () => this.state.value === "saved";
    addEventListener("focus", () => this.#enqueue(async () => isSaved() && this.#load(isSaved)));
    addEventListener("beforeunload", (event) => {
      if (layout.hasWork() && !isSaved()) event.preventDefault();
    });
  }

  /** Runs a task that brings in files, after those before it and once the work has been loaded or erased. */
  admit(task: () => Promise<void>): Promise<void> {
    return this.#arrivals(() => this.#settled.then(task));
  }

  /** Runs at each change, and can be called to try again after a failure. */
  save(): void {
    this.#enqueue(() => this.#flush());
  }

  /** Gives up this tab's changes for what is stored. */
  reload(): void {
    this.#settled = this.#enqueue(() => this.#load());
  }

  /** Empties the database, whoever wrote to it last, and only then the page. */
  erase(): void {
    this.#settled = this.#enqueue(async () => {
      const [blank, token] = [this.#layout.blank(), Math.random()];
      try {
        const transaction = await this.#begin("readwrite");
        const clearing = this.#tableNames.map((name) => transaction.objectStore(name).clear());
        // The head stays, or another tab would take this for cleared storage and write everything again.
        const heading = transaction.objectStore("head").put({ ...blank.head, token }, 0);
        await Promise.all([...clearing, heading, transaction.done]);
        this.#roomForFiles = true;
        this.#adopt(blank, token);
      } catch {
        if (this.#stored.token) report("The browser's storage could not be erased. Clear this site's data.");
        this.#layout.restore(blank);
      }
    });
  }

  async #enqueue(task: () => Promise<unknown>): Promise<void> {
    await this.#inTurn(() =>
      task().catch(() => {
        this.#connection = undefined;
        this.#obstacle.value = "failed";
      }),
    );
  }

  async #begin<Mode extends IDBTransactionMode>(mode: Mode) {
    const names = ["head", ...this.#tableNames];
    // Several sites on one origin each keep work of their own.
    this.#connection ??= openDB(`${this.#layout.name} ${new URL(".", location.href).pathname}`, VERSION, {
      upgrade: (database) => names.map((name) => database.createObjectStore(name)),
      blocking: (_old, _new, event) => {
        (event.target as IDBDatabase).close();
        this.#lose();
      },
      terminated: () => this.#lose(),
    });
    const transaction = (await this.#connection).transaction(names, mode);
    transaction.done.catch(() => {});
    return transaction;
  }

  #lose(): void {
    this.#connection = undefined;
    if (!this.#layout.hasWork()) return;
    this.#obstacle.value = "failed";
    this.#saved.value = undefined;
  }

  #adopt(contents: Kept, token: number): void {
    this.#stored = { token, tables: contents.tables };
    batch(() => {
      this.#layout.restore(contents);
      this.#saved.value = this.#layout.contents.value;
      this.#obstacle.value = undefined;
    });
  }

  /** Takes what is stored, if it is still `wanted` once it has been read. */
  async #load(wanted = () => true): Promise<void> {
    const transaction = await this.#begin("readonly");
    const { token, ...head } = (await transaction.objectStore("head").get(0)) ?? {};
    // With nothing new there, what this tab has is what should be stored.
    if (token === undefined || token === this.#stored.token) return this.save();
    const tables: Contents["tables"] = {};
    for (const name of this.#tableNames) {
      const table = transaction.objectStore(name);
      const [keys, rows] = [await table.getAllKeys(), [] as unknown[]];
      for (const group of groupsOf(keys, ROWS_AT_ONCE))
        rows.push(...(await table.getAll(IDBKeyRange.bound(group[0], group.at(-1)))));
      tables[name] = new Map(keys.map((key, index) => [String(key), rows[index]]));
    }
    if (wanted()) this.#adopt({ head, tables } as Kept, token);
  }

  async #flush(): Promise<void> {
    const { contents, files, filesAreSpare } = this.#layout;
    let written: Kept | undefined;
    while (this.#saved.value !== contents.value) {
      const now = contents.value;
      const isNext = now === written && this.#roomForFiles;
      const copies = isNext ? changed(now.tables[files], this.#stored.tables[files]) : [];
      if (now === written && copies.length === 0) {
        this.#saved.value = now;
        break;
      }
      const isOurs = await this.#write(now, copies.slice(0, FILES_AT_ONCE)).catch((error) => {
        if (copies.length === 0 || !filesAreSpare) throw error;
        this.#roomForFiles = false;
        return true;
      });
      if (!isOurs) {
        this.#obstacle.value = "conflict";
        return;
      }
      written = now;
    }
    this.#obstacle.value = undefined;
  }

  /** Writes the changes, and of new files only `copies`: all or nothing. Refuses to write over another tab's work. */
  async #write({ head, tables }: Kept, copies: [string, unknown][]): Promise<boolean> {
    const transaction = await this.#begin("readwrite");
    const found = await transaction.objectStore("head").get(0);
    if (found && found.token !== this.#stored.token) return false;
    // With no head, storage is new or was cleared, and everything is written again.
    const before = found ? this.#stored.tables : {};
    const { files } = this.#layout;
    const kept = [...(before[files] ?? [])].filter(([key, file]) => tables[files]?.get(key) === file);
    const next = { token: Math.random(), tables: { ...tables, [files]: new Map([...kept, ...copies]) } };
    try {
      for (const [name, rows] of Object.entries(next.tables)) {
        const table = transaction.objectStore(name);
        const gone = [...(before[name]?.keys() ?? [])].filter((key) => !rows.has(key));
        for (const keys of groupsOf(gone, ROWS_AT_ONCE))
          await Promise.all(keys.map((key) => table.delete(key)));
        for (const group of groupsOf(changed(rows, before[name]), ROWS_AT_ONCE))
          await Promise.all(group.map(async ([key, row]) => table.put(row, key)));
      }
      await transaction.objectStore("head").put({ ...head, token: next.token }, 0);
    } catch (error) {
      // A request that is refused outright does not end its transaction.
      if (!transaction.error) transaction.abort();
      throw error;
    }
    await transaction.done;
    this.#stored = next;
    return true;
  }
}
