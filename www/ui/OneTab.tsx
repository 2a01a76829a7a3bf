import type { ReadonlySignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useIncomingFiles } from "./files.ts";
import { report } from "./notices.tsx";

/** The part of a tool's store that takes turns with other tabs. */
export interface Shared {
  elsewhere: ReadonlySignal<keyof typeof REASONS | undefined>;
  claim(firmly?: boolean): Promise<void>;
}

const REASONS = {
  idle: "All that you did here is saved. One tab edits at a time, so that neither can undo the other's work.",
  busy: "That tab is busy. Working here stops its task, and keeps all that it has done so far.",
  unsaved: "That tab has changes that could not be saved. Save them there, or close it.",
};

/** Shows a tool while it is this tab's turn, and asks for the turn whenever the user comes to it. */
export function OneTab({ store, children }: { store: Shared; children: ComponentChildren }) {
  useLayoutEffect(() => {
    const claim = () => store.claim();
    claim();
    addEventListener("focus", claim);
    return () => removeEventListener("focus", claim);
  }, [store]);
  const reason = store.elsewhere.value;
  return reason ? <Elsewhere reason={REASONS[reason]} onClaim={() => store.claim(true)} /> : children;
}

function Elsewhere({ reason, onClaim }: { reason: string; onClaim(): void }) {
  useIncomingFiles(() => report("Choose “Work here”, and then drop the files again."));
  return (
    <section class="welcome">
      <h1>This work is open in another tab</h1>
      <p class="lead">{reason}</p>
      <button type="button" class="primary" onClick={onClaim}>
        Work here
      </button>
    </section>
  );
}
