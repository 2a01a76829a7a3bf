import { Icon } from "../../ui/Icon.tsx";
import { count } from "../../ui/words.ts";
import { activity } from "./activity.ts";
import { canSearch, questionIsNew, search, unsearched } from "./search.ts";
import { close } from "./view.ts";
import { items, settings } from "./work.ts";

/** After the first search of several photos, the results are watched in the gallery. */
function startSearch(): void {
  if (!settings.value.search && items.value.size > 1) close();
  search();
}

function title(waiting: number): string {
  if (!settings.value.search) return `Find in ${count(waiting, "photo")}`;
  if (waiting === 0) return "Search is up to date";
  return questionIsNew.value ? "Search again" : `Search ${count(waiting, "more photo")}`;
}

export function SearchButton({ primary }: { primary?: boolean }) {
  const waiting = unsearched.value.length;
  return (
    <button
      type="button"
      class={primary ? "primary" : undefined}
      disabled={!canSearch.value || waiting === 0 || !!activity.value}
      onClick={startSearch}
    >
      <Icon name="search" /> {title(waiting)}
    </button>
  );
}
