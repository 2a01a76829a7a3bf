import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Choice } from "../../ui/Choice.tsx";
import { Select } from "../../ui/Select.tsx";
import { count } from "../../ui/words.ts";
import { Crops, STATES, stateFilter } from "./Crops.tsx";
import { History } from "./History.tsx";
import { Tile } from "./Tile.tsx";
import { galleryOf, labelFilter, lastOpened, ORDERS, order, STATUSES, shown, statusFilter } from "./view.ts";
import { items, labels } from "./work.ts";

const GAP = 12;
const CAPTION = 34;
const SPARE_ROWS = 1;

export function Gallery() {
  const ofPhotos = galleryOf.value === "photos";
  const all = items.value.size;
  const some = ofPhotos ? shown.value.length : all;
  const classes = labels.value.map(({ id, name }): [number, string] => [id, name]);
  return (
    <>
      <div class="toolbar">
        <strong class="title">
          {some < all ? `${some} of ${count(all, "photo")}` : count(all, "photo")}
        </strong>
        <Choice<typeof galleryOf.value>
          label="Show"
          value={galleryOf.value}
          options={{ photos: "Photos", boxes: "Boxes" }}
          onChange={(kind) => {
            galleryOf.value = kind;
          }}
        />
        {ofPhotos ? (
          <Select
            label="Status"
            value={statusFilter}
            options={[["all", "Any status"], ...Object.entries(STATUSES)]}
          />
        ) : (
          <Select label="State" value={stateFilter} options={Object.entries(STATES)} />
        )}
        {classes.length > 1 && (
          <Select label="Label" value={labelFilter} options={[[-1, "Any label"], ...classes]} />
        )}
        {ofPhotos && <Select label="Order" value={order} options={Object.entries(ORDERS)} />}
        <History />
      </div>
      {ofPhotos ? <Grid list={shown.value} /> : <Crops />}
    </>
  );
}

/** Only the rows in view exist, so a folder of any size scrolls alike. */
function Grid({ list }: { list: string[] }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [{ width, height, top }, setFrame] = useState({ width: 0, height: 0, top: 0 });
  const columns = Math.max(2, Math.floor(width / 230));
  const pitch = Math.round(((width - GAP * (columns + 1)) / columns) * 0.75) + CAPTION + GAP;
  function measure() {
    // A last scroll event can follow the unmounting.
    if (!scroller.current) return;
    const { clientWidth, clientHeight, scrollTop } = scroller.current;
    setFrame({ width: clientWidth, height: clientHeight, top: scrollTop });
  }
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(scroller.current as Element);
    measure();
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    const row = Math.floor(list.indexOf(lastOpened.value ?? "") / columns);
    scroller.current?.scrollTo(0, (row + 0.5) * pitch - height / 2);
  }, [width > 0]);

  const first = Math.max(0, Math.floor(top / pitch) - SPARE_ROWS);
  const last = width > 0 ? Math.ceil((top + height) / pitch) + SPARE_ROWS : 0;
  const layout = {
    height: `${Math.ceil(list.length / columns) * pitch + GAP}px`,
    padding: `${first * pitch + GAP}px ${GAP}px 0`,
    gap: `${GAP}px`,
    gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))`,
    gridAutoRows: `${pitch - GAP}px`,
  };
  return (
    <div class="gallery" ref={scroller} onScroll={measure}>
      {list.length === 0 && <p class="muted absent">No photo fits these filters.</p>}
      <ul style={layout} aria-label="Photos">
        {list.slice(first * columns, last * columns).map((file) => (
          <Tile key={file} file={file} />
        ))}
      </ul>
    </div>
  );
}
