// A network's weights, fetched from this site on first use and kept for use offline.

import { signal } from "@preact/signals";

/** A model as the build publishes it. Addresses change with their contents. */
export interface Published {
  name: string;
  /** What the whole is kept under. */
  url: string;
  parts: Part[];
}

interface Part {
  url: string;
  bytes: number;
}

/** A download that brings nothing for this long has stalled. */
const PATIENCE_MS = 30_000;

const cancelled = () =>
  Object.assign(new Error("the call was cancelled"), { name: "AbortError", code: "aborted" });

/** Counting the chunks of a `fetch` would pass them all through the page's thread, in one long task. */
function download({ url, bytes }: Part, stop: AbortSignal, onArrival: (bytes: number) => void) {
  const request = new XMLHttpRequest();
  const abort = () => request.abort();
  let timer = setTimeout(abort, PATIENCE_MS);
  request.open("GET", url);
  request.responseType = "blob";
  request.onprogress = ({ loaded }) => {
    clearTimeout(timer);
    timer = setTimeout(abort, PATIENCE_MS);
    onArrival(loaded);
  };
  stop.addEventListener("abort", abort);
  return new Promise<Blob | undefined>((resolve) => {
    request.onloadend = () => {
      clearTimeout(timer);
      stop.removeEventListener("abort", abort);
      resolve(request.status === 200 && request.response?.size === bytes ? request.response : undefined);
    };
    request.send();
  });
}

const openCache = () =>
  globalThis.caches
    ?.open(`likeness-model ${location.pathname.replace(/index\.html$/, "")}`)
    .catch(() => undefined);

/** One attempt at loading, which goes on for as long as anyone waits for it. */
interface Attempt {
  done: Promise<void>;
  stop: AbortController;
  waiting: number;
}

export class Weights {
  /** The share that has arrived, while it downloads. */
  readonly arrived = signal<number>();
  readonly loaded = signal(false);
  readonly bytes: number;
  readonly #published: Published;
  readonly #load: (model: Blob) => Promise<void>;
  readonly #failure: string;
  /** The parts that have arrived whole, from which the next attempt goes on. */
  readonly #have = new Map<string, Blob>();
  #attempt?: Attempt;

  /** `failure` is what the user is told when a part does not come. */
  constructor(published: Published, load: (model: Blob) => Promise<void>, failure: string) {
    this.bytes = published.parts.reduce((sum, part) => sum + part.bytes, 0);
    this.#published = published;
    this.#load = load;
    this.#failure = failure;
  }

  /** Resolves once the model is loaded. Aborting rejects at once, and ends a download that nobody else waits for. */
  async ensure(signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) throw cancelled();
    if (this.loaded.peek()) return;
    if (!this.#attempt || this.#attempt.stop.signal.aborted) {
      const stop = new AbortController();
      this.#attempt = { done: this.#fetchAndLoad(stop.signal), stop, waiting: 0 };
    }
    const attempt = this.#attempt;
    let cancel = () => {};
    attempt.waiting++;
    await new Promise<void>((resolve, reject) => {
      cancel = () => reject(cancelled());
      signal?.addEventListener("abort", cancel);
      attempt.done.then(resolve, reject);
    }).finally(() => {
      signal?.removeEventListener("abort", cancel);
      if (--attempt.waiting > 0) return;
      attempt.stop.abort();
      this.arrived.value = undefined;
    });
  }

  /** Only a model that has loaded is kept whole. Its parts then go, and so do earlier builds' models. */
  async #fetchAndLoad(stop: AbortSignal): Promise<void> {
    const { name, url } = this.#published;
    const cache = await openCache();
    const kept = await (await cache?.match(url))?.blob();
    const model = kept ?? (await this.#fetchParts(cache, stop));
    const forget = async () => {
      this.#have.clear();
      for (const key of (await cache?.keys()) ?? [])
        if (key.url.includes(`/${name}-`)) await cache?.delete(key);
    };
    await this.#load(model).catch(async (error) => {
      if (error.code === "damaged_model") await forget();
      throw error;
    });
    if (!kept) {
      await forget();
      await cache?.put(url, new Response(model)).catch(() => {});
    }
    this.loaded.value = true;
  }

  async #fetchParts(cache: Cache | undefined, stop: AbortSignal): Promise<Blob> {
    const blobs: Blob[] = [];
    let before = 0;
    for (const part of this.#published.parts) {
      let blob = this.#have.get(part.url) ?? (await (await cache?.match(part.url))?.blob());
      stop.throwIfAborted();
      if (!blob) {
        this.arrived.value = before / this.bytes;
        blob = await download(part, stop, (bytes) => {
          this.arrived.value = (before + bytes) / this.bytes;
        });
        if (!blob) throw new Error(this.#failure);
        // With storage full, it is fetched again on the next visit.
        await cache?.put(part.url, new Response(blob)).catch(() => {});
      }
      this.#have.set(part.url, blob);
      blobs.push(blob);
      before += part.bytes;
    }
    return new Blob(blobs);
  }
}
