// A double click or a held key is one action. Its second half would land on whatever the first had brought up.

/** Controls with the class `repeats` step or zoom, and are meant to be pressed in a run. */
const actsOnce = ({ target }: Event) =>
  target instanceof Element && !!target.closest("button") && !target.closest(".repeats");

function swallow(event: Event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function actOnce(): void {
  addEventListener(
    "click",
    (event) => event.detail > 0 && event.detail % 2 === 0 && actsOnce(event) && swallow(event),
    true,
  );
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && actsOnce(event) && swallow(event),
    true,
  );
}
