/** Strokes on a 24 x 24 grid. */
const PATHS = {
  back: "M15 5l-7 7 7 7",
  box: "M5 6h14v12H5z",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  download: "M12 4v11m-5-4l5 5 5-5M5 20h14",
  fit: "M4 9V4h5m6 0h5v5m0 6v5h-5m-6 0H4v-5",
  folder: "M3 6h6l2 2.5h10V19H3z",
  forward: "M9 5l7 7-7 7",
  grid: "M4 4h6v6H4zm10 0h6v6h-6zM4 14h6v6H4zm10 0h6v6h-6z",
  image: "M4 5h16v14H4zm0 11l5-5 4 4 2-2 5 5",
  lock: "M6 11h12v9H6zm2.5 0V8a3.5 3.5 0 017 0v3",
  minus: "M5 12h14",
  plus: "M12 5v14M5 12h14",
  polygon: "M5 9l7-5 7 6-3 9H7z",
  redo: "M15 5l5 5-5 5m5-5H9a4.5 4.5 0 000 9h3",
  ruler: "M3 9h18v6H3zm4 0v3m5-3v3m5-3v3",
  search: "M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13zm5 11.5L20 20",
  swap: "M8 4L4 8l4 4M4 8h14m-2 4l4 4-4 4m4-4H6",
  theme: "M12 4a8 8 0 100 16 8 8 0 000-16zm0 0v16m0-12h6.5M12 12h8m-8 4h6.5",
  trash: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  wand: "M4 20L15 9m1-6v3m5 2h-3m1.5-3.5L18 6m1.5 5.5L18 10m-5.5-5.5L14 6",
  undo: "M9 5l-5 5 5 5m-5-5h11a4.5 4.5 0 010 9h-3",
};

type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick(): void;
  disabled?: boolean;
  /** Whether each click of a quick run counts. */
  repeats?: boolean;
}

export function IconButton({ icon, label, onClick, disabled, repeats }: IconButtonProps) {
  return (
    <button
      type="button"
      class={repeats ? "quiet square repeats" : "quiet square"}
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
