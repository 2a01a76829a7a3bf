// One tab at a time edits a tool's work. Another asks for its turn, and gets it once all is saved.

/** Why a tab will not give up its turn. */
export type Refusal = "busy" | "unsaved";

type Message = { ask: "politely" | "firmly" } | { refusal: Refusal };

interface Holder {
  /** Gets ready to give up the turn, or says why not. A firm request stops whatever is running. */
  wrapUp(firmly: boolean): Promise<Refusal | undefined>;
  /** The tab whose turn it is has said no, or has not answered. */
  refused(refusal: Refusal): void;
}

/** A tab that has not answered by now is taken to be busy. */
const ANSWER_MS = 3000;

export class Turn {
  readonly #name: string;
  readonly #holder: Holder;
  readonly #channel: BroadcastChannel;
  #release?: () => void;
  #waiting?: Promise<void>;

  constructor(name: string, holder: Holder) {
    this.#name = name;
    this.#holder = holder;
    this.#channel = new BroadcastChannel(name);
    this.#channel.onmessage = ({ data }) => this.#hear(data);
  }

  /** Browsers give no locks to a site without HTTPS. There it is every tab's turn. */
  get isOurs(): boolean {
    return !!this.#release || !navigator.locks;
  }

  /** Ends when it is this tab's turn. */
  async take(firmly: boolean): Promise<void> {
    if (this.isOurs) return;
    this.#waiting ??= new Promise<void>((granted, denied) => {
      const hold = () =>
        new Promise<void>((release) => {
          this.#release = release;
          granted();
        });
      navigator.locks.request(this.#name, hold).catch(denied);
    }).finally(() => {
      this.#waiting = undefined;
    });
    // It asks twice, since the turn may have been on its way to a third tab.
    const ask = () => this.#say({ ask: firmly ? "firmly" : "politely" });
    const timer = setTimeout(() => {
      this.#holder.refused("busy");
      ask();
    }, ANSWER_MS);
    ask();
    await this.#waiting.finally(() => clearTimeout(timer));
  }

  #say(message: Message): void {
    this.#channel.postMessage(message);
  }

  async #hear(message: Message): Promise<void> {
    if ("refusal" in message) {
      if (this.#waiting) this.#holder.refused(message.refusal);
    } else if (this.#release) {
      const refusal = await this.#holder.wrapUp(message.ask === "firmly");
      if (refusal) return this.#say({ refusal });
      this.#release?.();
      this.#release = undefined;
    }
  }
}
