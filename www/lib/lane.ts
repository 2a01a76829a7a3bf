// One place in the pool: a worker that starts on first use and is replaced when it dies.

import { LikenessError, messageOf } from "./error.ts";
import { compile, spawn, type Thread } from "./host.ts";
import { withoutViews } from "./views.ts";
import type { Reply, Request } from "./worker.ts";

export type Call = Omit<Request, "module">;

let compiled: Promise<WebAssembly.Module> | undefined;

export function wasmModule(): Promise<WebAssembly.Module> {
  compiled ??= compile().catch((error) => {
    compiled = undefined;
    throw error;
  });
  return compiled;
}

export class Lane {
  busy = false;
  #thread?: Thread;
  #spent = false;
  #settle?: (reply: Reply) => void;
  /** For each set-up task, the call that this worker ran last. */
  #prepared = new Map<string, Call>();

  /** Runs the `setups` that this worker has not yet run, then `call`. */
  async run(call: Call, setups: Call[]): Promise<unknown> {
    try {
      for (const setup of setups) {
        if (this.#prepared.get(setup.task) === setup) continue;
        this.#prepared.delete(setup.task);
        await this.#send(setup);
        this.#prepared.set(setup.task, setup);
      }
      return await this.#send(call);
    } finally {
      if (this.#spent) this.end("it was retired");
    }
  }

  /** Ends the worker, and fails the call that it is running. */
  end(cause: string): void {
    this.#thread?.end();
    this.#thread = undefined;
    this.#spent = false;
    this.#prepared.clear();
    this.#settle?.({ failure: { code: "crashed", message: `the worker stopped: ${cause}` }, spent: false });
  }

  #start(): Thread {
    const thread: Thread = spawn(
      (reply: Reply) => this.#thread === thread && this.#settle?.(reply),
      (cause) => this.#thread === thread && this.end(cause),
    );
    return thread;
  }

  async #send(call: Call): Promise<unknown> {
    const request: Request = { ...call, module: await wasmModule() };
    this.#thread ??= this.#start();
    const reply = await new Promise<Reply>((settle) => {
      this.#settle = settle;
      this.#thread?.keepAlive(true);
      this.#thread?.post(withoutViews(request));
    }).catch(
      (error): Reply => ({ failure: { code: "invalid_input", message: messageOf(error) }, spent: false }),
    );
    this.#settle = undefined;
    this.#thread?.keepAlive(false);
    this.#spent ||= reply.spent;
    if (reply.failure)
      throw new LikenessError(reply.failure.code, reply.failure.message, reply.failure.example);
    return reply.value;
  }
}
