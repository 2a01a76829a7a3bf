import { useLayoutEffect } from "preact/hooks";

type Actions = Record<string, (() => unknown) | undefined>;

/**
 * Shortcuts, such as "a", "arrowleft" or "mod+shift+z", wherever the focused element has no use for the key.
 * A held key acts once, unless it is among the `repeating`.
 */
export function useKeys(once: Actions, repeating: Actions = {}): void {
  const actions = { ...once, ...repeating };
  useLayoutEffect(() => {
    function press(event: KeyboardEvent) {
      const modifiers = event.ctrlKey || event.metaKey ? `mod+${event.shiftKey ? "shift+" : ""}` : "";
      const key = event.key.toLowerCase();
      const takers =
        key === "enter"
          ? "button, a, summary, input, select"
          : key.startsWith("arrow")
            ? "input, select"
            : "[type=text], [type=number], select";
      const action = actions[modifiers + key];
      if (
        !action ||
        event.defaultPrevented ||
        event.altKey ||
        (event.target as Element).closest?.(`dialog, ${takers}`)
      )
        return;
      event.preventDefault();
      if (!event.repeat || modifiers + key in repeating) action();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}
