import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** When the focused control within `area` goes or is disabled, the focus moves to the first of `homes` that is there. */
export function useFocusKeeper(area: RefObject<HTMLElement | null>, homes: string[]): void {
  useLayoutEffect(() => {
    const element = area.current as HTMLElement;
    let last: Element | undefined;
    const remember = ({ target }: Event) => {
      last = target as Element;
    };
    const observer = new MutationObserver(() => {
      const isGone = last && (!last.isConnected || last.matches(":disabled"));
      if (!isGone || ![document.body, last].includes(document.activeElement as HTMLElement)) return;
      const home = homes.map((selector) => element.querySelector<HTMLElement>(selector)).find(Boolean);
      home?.focus({ preventScroll: true });
    });
    element.addEventListener("focusin", remember);
    observer.observe(element, { childList: true, subtree: true, attributeFilter: ["disabled"] });
    return () => {
      observer.disconnect();
      element.removeEventListener("focusin", remember);
    };
  }, []);
}
