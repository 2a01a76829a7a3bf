// All that differs between a browser and Node. Node's modules are fetched by a call that bundlers ignore.

import { demandKeys, LikenessError, messageOf } from "./error.ts";

const node = globalThis.process && "getBuiltinModule" in process ? process : undefined;

export const inNode = node !== undefined;

export const setting = (name: string) => node?.env[name];

export const cores = (): number =>
  node?.getBuiltinModule("node:os").availableParallelism() ?? navigator.hardwareConcurrency ?? 2;

/** Where a bundler has put the package's two files: `likeness/likeness.wasm`, and `likeness/worker.js` bundled. */
export interface Paths {
  wasm?: string | URL;
  worker?: string | URL;
}

let paths: Paths = {};

/** For bundlers that do not follow `new URL(..., import.meta.url)`, such as esbuild. Call it before anything else. */
export function setPaths(given: Paths): void {
  demandKeys(given, "the paths", ["wasm", "worker"]);
  paths = { ...given };
}

const IF_BUNDLED = "if a bundler has moved it, give its address to setPaths";

/** Node takes a `file:` address only as a `URL`. */
const fileOf = (source: string | URL) => (/^file:/i.test(String(source)) ? new URL(source) : source);

export interface Thread {
  post(message: unknown): void;
  /** Whether the thread keeps a Node process from exiting. */
  keepAlive(keep: boolean): void;
  end(): void;
}

export function spawn<Message>(
  onMessage: (message: Message) => void,
  onDeath: (cause: string) => void,
): Thread {
  if (node) {
    const threads = node.getBuiltinModule("node:worker_threads");
    // Flags such as --input-type suit the caller's script, but not the worker's.
    const script = fileOf(paths.worker ?? new URL("worker.js", `${import.meta.url}`));
    const worker = new threads.Worker(script, { execArgv: [] });
    worker.on("message", onMessage);
    worker.on("error", (error) => onDeath(error.message));
    worker.on("exit", () => onDeath("it exited"));
    return {
      post: (message) => worker.postMessage(message),
      keepAlive: (keep) => (keep ? worker.ref() : worker.unref()),
      end: () => void worker.terminate(),
    };
  }
  const worker = paths.worker
    ? new Worker(paths.worker, { type: "module" })
    : new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.onmessage = (event) => onMessage(event.data);
  worker.onerror = (event) => {
    event.preventDefault();
    onDeath(event.message ?? `its script did not load; ${IF_BUNDLED}`);
  };
  return { post: (message) => worker.postMessage(message), keepAlive() {}, end: () => worker.terminate() };
}

/** In a worker: answers each message from the thread that spawned it. */
export function serve<Message>(answer: (message: Message) => Promise<unknown>): void {
  const port = node?.getBuiltinModule("node:worker_threads").parentPort;
  if (port) port.on("message", async (message) => port.postMessage(await answer(message)));
  else self.onmessage = async (event) => self.postMessage(await answer(event.data));
}

/** Reads a path or `file:` URL in Node, and fetches anything else. */
export async function read(source: string | URL): Promise<Uint8Array<ArrayBuffer>> {
  try {
    if (node && !/^https?:/.test(String(source))) {
      return new Uint8Array(await node.getBuiltinModule("node:fs/promises").readFile(fileOf(source)));
    }
    const response = await fetch(source);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    throw new LikenessError("io", `cannot read ${source}: ${messageOf(error)}`);
  }
}

/** The smallest module that uses a SIMD instruction. */
const SIMD_PROBE = "\0asm\x01\0\0\0\x01\x05\x01`\0\x01{\x03\x02\x01\0\n\n\x01\b\0A\0\xfd\x0f\xfdb\v";

/** Whether this browser or runtime can run Likeness at all. */
export function isSupported(): boolean {
  const probe = Uint8Array.from(SIMD_PROBE, (character) => character.charCodeAt(0));
  return globalThis.WebAssembly?.validate(probe) ?? false;
}

/** Compiles from bytes, since many static hosts give wasm the wrong media type for streaming. */
export async function compile(): Promise<WebAssembly.Module> {
  const unavailable = (cause: string) => new LikenessError("unavailable", `Likeness cannot start: ${cause}`);
  if (!isSupported()) throw unavailable("it needs WebAssembly with SIMD");
  try {
    const source = paths.wasm ?? new URL("./wasm/likeness_bg.wasm", import.meta.url);
    return await WebAssembly.compile(await read(source));
  } catch (error) {
    throw unavailable(`${messageOf(error)}; ${IF_BUNDLED}`);
  }
}
