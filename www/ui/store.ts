// Saves a tool's work as it changes, in the one tab whose turn it is.

import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import { type Contents, changed, Database } from "./database.ts";
import { report } from "./notices.tsx";
import { queue } from "./pace.ts";
import { type Refusal, Turn } from "./turn.ts";

interface Layout<Kept extends Contents> {
  name: string;
  contents: ReadonlySignal<Kept>;
  /** The contents when there is no work. */
  blank(): Kept;
  hasWork(): boolean;
  /** What to store for a row, if not the row itself. */
  pack?(table: string, key: string, row: unknown): unknown;
  /** The contents that stored ones stand for, if they are not the same. */
  unpack?(stored: Contents): Promise<Kept>;
  /** Replaces the page's work. */
  restore(contents: Kept): void;
  /** The table of files, which is written last, so that the rest is kept even if there is no room for it. */
  files: string & keyof Kept["tables"];
  /** Whether the work counts as saved without its files. */
  filesAreSpare: boolean;
  /** The task that is running, for which another tab must wait or which it must stop. */
  activity?: ReadonlySignal<{ cancel(): void } | undefined>;
}

/** Files are copied this many at a time, so that a decision never waits long behind them. */
const FILES_AT_ONCE = 50;

export class Store<Kept extends Contents> {
  readonly #layout: Layout<Kept>;
  readonly #database: Database;
  readonly #turn: Turn;
  readonly #inOrder = queue();
  readonly #arrivals = queue();
  #arriving = 0;
  readonly #obstacle = signal<"loading" | "failed" | "conflict" | undefined>("loading");
  /** The latest contents to have been stored in full. */
  readonly #saved = signal<Kept>();
  /** Files that could not be copied, and are not tried again unasked. */
  #refused = new WeakSet<object>();
  /** Nothing is written until what is stored has been read, so that a failure to read it cannot destroy it. */
  #hasLoaded = false;
  /** Ends when the latest loading or erasing has. Whatever joined the work before then would be lost. */
  #settled?: Promise<void>;

  readonly state = computed(
    () => this.#obstacle.value ?? (this.#saved.value === this.#layout.contents.value ? "saved" : "saving"),
  );
  readonly isLoading = computed(() => this.#obstacle.value === "loading");
  /** Set while it is another tab's turn: why that tab keeps it, or "idle" if it has only to be asked. */
  readonly elsewhere = signal<Refusal | "idle">();

  constructor(layout: Layout<Kept>) {
    this.#layout = layout;
    // Several sites on one origin each keep work of their own.
    const name = `${layout.name} ${new URL(".", location.href).pathname}`;
    this.#database = new Database({
      name,
      tables: Object.keys(layout.blank().tables),
      files: layout.files,
      pack: layout.pack ?? ((_table, _key, row) => row),
      lost: () => this.#lose(),
    });
    this.#turn = new Turn(name, {
      wrapUp: (firmly) => this.#wrapUp(firmly),
      refused: (refusal) => {
        this.elsewhere.value = refusal;
      },
    });
    this.#saved.value = layout.contents.value;
    layout.contents.subscribe(() => this.#enqueue(() => this.#flush()));
    addEventListener("beforeunload", (event) => {
      const isSafe = this.state.value === "saved" || this.elsewhere.value;
      if (layout.hasWork() && !isSafe) event.preventDefault();
    });
  }

  /** Makes it this tab's turn, and brings in what another has done meanwhile. Done `firmly`, it stops that tab's task. */
  claim(firmly = false): Promise<void> {
    if (this.#settled && this.#turn.isOurs) {
      // Where there are no locks, another tab may have written.
      const isSaved = () => this.state.value === "saved";
      this.#enqueue(async () => isSaved() && this.#load(isSaved));
    } else {
      const turn = this.#turn.take(firmly);
      this.#settled = turn
        .then(() => this.#enqueue(() => this.#load()))
        .catch(() => this.#fail())
        .then(() => {
          this.elsewhere.value = undefined;
        });
    }
    return this.#settled;
  }

  /** Runs a task that brings in files, after those before it and once the work has been loaded or erased. */
  admit(task: () => Promise<void>): Promise<void> {
    return this.#arrivals(async () => {
      await (this.#settled && this.#turn.isOurs ? this.#settled : this.claim());
      this.#arriving++;
      await task().finally(() => this.#arriving--);
    });
  }

  /** Tries again after a failure. */
  save(): void {
    this.#refused = new WeakSet();
    this.#saved.value = undefined;
    this.#enqueue(() => (this.#hasLoaded ? this.#flush() : this.#load(() => !this.#layout.hasWork())));
  }

  /** Gives up this tab's changes for what is stored. */
  reload(): void {
    this.#settled = this.#enqueue(() => this.#load());
  }

  /** Empties the database, and only then the page. Work that this tab has not seen is shown instead. */
  erase(): void {
    this.#settled = this.#enqueue(async () => {
      const blank = this.#layout.blank();
      try {
        const token = await this.#database.erase(blank.head);
        if (token === undefined) await this.#load();
        else this.#adopt(blank, token);
      } catch {
        if (this.#database.known.token)
          report("The browser's storage could not be erased. Clear this site's data.");
        this.#layout.restore(blank);
      }
    });
  }

  async #wrapUp(firmly: boolean): Promise<Refusal | undefined> {
    const running = this.#layout.activity?.value;
    if (this.#arriving > 0 || (running && !firmly)) return "busy";
    await this.#settled;
    this.elsewhere.value = "idle";
    running?.cancel();
    await this.#enqueue(() => this.#flush());
    if (this.state.value === "saved" || !this.#layout.hasWork()) return undefined;
    this.elsewhere.value = undefined;
    return "unsaved";
  }

  async #enqueue(task: () => Promise<unknown>): Promise<void> {
    await this.#inOrder(() => task().catch(() => this.#fail()));
  }

  #fail(): void {
    this.#database.disconnect();
    this.#obstacle.value = "failed";
  }

  #lose(): void {
    if (!this.#layout.hasWork()) return;
    this.#obstacle.value = "failed";
    this.#saved.value = undefined;
  }

  #adopt(contents: Kept, token: number): void {
    this.#database.known = { token, tables: contents.tables };
    this.#hasLoaded = true;
    batch(() => {
      this.#layout.restore(contents);
      this.#saved.value = undefined;
      this.#obstacle.value = undefined;
    });
    const { tables } = this.#layout.contents.value;
    // Files that only this tab could reach may have been kept.
    if (changed(tables[this.#layout.files], contents.tables[this.#layout.files]).length === 0)
      this.#saved.value = this.#layout.contents.value;
  }

  /** Takes what is stored, if it is still `wanted` once it has been read. */
  async #load(wanted = () => true): Promise<void> {
    const stored = await this.#database.read();
    if (!stored) {
      // With nothing new there, what this tab has is what should be stored.
      this.#hasLoaded = true;
      return this.#flush();
    }
    const contents = (await this.#layout.unpack?.(stored)) ?? (stored as Contents as Kept);
    if (wanted()) this.#adopt(contents, stored.token);
    else this.#obstacle.value = "conflict";
  }

  async #flush(): Promise<void> {
    if (!this.#hasLoaded || !this.#turn.isOurs) return;
    const { contents, files } = this.#layout;
    let written: Kept | undefined;
    while (this.#saved.value !== contents.value) {
      const now = contents.value;
      const uncopied = now === written ? changed(now.tables[files], this.#database.known.tables[files]) : [];
      const waiting = uncopied.filter(([, file]) => !this.#refused.has(file as File));
      if (now === written && waiting.length === 0) {
        this.#saved.value = now;
        break;
      }
      if (!(await this.#write(now, waiting))) {
        this.#obstacle.value = "conflict";
        return;
      }
      written = now;
    }
    this.#obstacle.value = undefined;
  }

  /** Writes the contents, and copies the first few of the `waiting` files. */
  async #write(contents: Kept, waiting: [string, unknown][]): Promise<boolean> {
    const some = waiting.slice(0, FILES_AT_ONCE);
    try {
      return await this.#database.write(contents, some);
    } catch (error) {
      if (some.length === 0 || !this.#layout.filesAreSpare) throw error;
      // What room is left is for decisions. Any other failure is one file's, which must not hold back the rest.
      const isFull = (error as Error).name === "QuotaExceededError";
      if (isFull || some.length === 1)
        for (const [, file] of isFull ? waiting : some) this.#refused.add(file as File);
      else for (const file of some) await this.#write(contents, [file]);
      return true;
    }
  }
}
