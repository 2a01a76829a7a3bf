// Keeps one whole build for use offline. A new build is stored in full or not at all, and takes over
// only when no tab is using the old one.

declare const BUILD: { version: string; entry: string; files: Record<string, string> };

interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

// TypeScript cannot mix its types for service workers with those for pages.
const worker = self as unknown as {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  addEventListener(type: "install" | "activate" | "fetch", listener: (event: WorkerEvent) => void): void;
};

const home = worker.registration.scope;
/** Other sites may share the origin, and so its caches. */
const prefix = `likeness-site ${home} `;
const cacheName = prefix + BUILD.version;

async function store() {
  // Some hosts rewrite HTML, so the page is checked by the script that it names and not by its hash.
  const page = await fetch(home, { cache: "no-cache" });
  if (!(await page.clone().text()).includes(BUILD.entry)) throw new Error("the host is between two builds");
  const cache = await caches.open(cacheName);
  const others = Object.entries(BUILD.files).filter(([name]) => name !== "index.html");
  await cache.addAll(others.map(([name, integrity]) => new Request(name, { cache: "no-cache", integrity })));
  await cache.put(home, page);
}

async function takeOver() {
  const stale = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== cacheName);
  await Promise.all([...stale.map((name) => caches.delete(name)), worker.clients.claim()]);
}

async function answer(request: Request): Promise<Response> {
  const url = request.url.replace(/[?#].*/, "").replace(/index\.html$/, "");
  return (await caches.match(url, { cacheName, ignoreVary: true })) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(store()));
worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));
worker.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

export {};
