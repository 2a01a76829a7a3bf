import { notify } from "./notices.tsx";

/** Stores the site for use offline. Where the browser does not allow that, the site still works online. */
export async function keepOffline(): Promise<void> {
  const registration = await navigator.serviceWorker?.register("service-worker.js").catch(() => undefined);
  const announce = () => {
    if (registration?.waiting && registration.active) {
      notify("A new version of Likeness is ready. It opens once every tab of this one is closed.");
    }
  };
  registration?.addEventListener("updatefound", () =>
    registration.installing?.addEventListener("statechange", announce),
  );
  announce();
}
