import { useLayoutEffect } from "preact/hooks";

/** Shortcuts, such as "a", "arrowleft" or "mod+shift+z", wherever the focused element has no use for the key. */
export function useKeys(actions: Record<string, (() => unknown) | undefined>): void {
  useLayoutEffect(() => {
    function press(event: KeyboardEvent) {
      const modifiers = event.ctrlKey || event.metaKey ? `mod+${event.shiftKey ? "shift+" : ""}` : "";
      const key = event.key.toLowerCase();
      const takers =
        key === "enter"
          ? "button, a, summary, input, select"
          : key.startsWith("arrow")
            ? "input, select"
            : "[type=text], select";
      const action = actions[modifiers + key];
      if (
        !action ||
        event.defaultPrevented ||
        event.altKey ||
        (event.target as Element).closest?.(`dialog, ${takers}`)
      )
        return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}
