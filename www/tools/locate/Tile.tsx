import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Icon, IconButton } from "../../ui/Icon.tsx";
import { Shapes } from "../../ui/Shapes.tsx";
import { useTask } from "../../ui/useTask.ts";
import { count } from "../../ui/words.ts";
import { edit } from "./edits.ts";
import { knownThumbnail, thumbnail } from "./looking.ts";
import { objectsIn, shapeOf } from "./shapes.ts";
import { lastOpened, open, STATUSES } from "./view.ts";
import { isReachable, photos, viewOf } from "./work.ts";

/** A thumbnail has less room for lines than the large view. */
const MOST_WITH_HALOS = 8;

export function Tile({ file }: { file: string }) {
  const [view, photo] = [viewOf(file), photos.value.get(file)];
  const { status = "waiting", problem, size = [1, 1] } = view ?? {};
  const inputs = [photo, problem, isReachable(file)];
  const small =
    useTask((signal) => (problem ? undefined : thumbnail(file, signal)), inputs) ?? knownThumbnail(photo);
  const [width, height] = small ? [small.width, small.height] : size;
  const objects = useMemo(() => (view ? objectsIn(view) : []), [view]);
  const shapes = useMemo(
    () => <Shapes mostWithHalos={MOST_WITH_HALOS} shapes={objects.map(shapeOf)} />,
    [objects],
  );
  const isLast = lastOpened.value === file;
  const picture = useRef<HTMLButtonElement>(null);
  // Coming back from the large view, the focus goes to the photo that was open.
  useLayoutEffect(() => {
    if (isLast && document.activeElement?.matches("body, .stage"))
      picture.current?.focus({ preventScroll: true });
  }, []);
  const rule = (accept: boolean) => () => edit({ ruleOnAll: { file, accept } });
  return (
    <li class={`tile ${status}`}>
      <button
        ref={picture}
        type="button"
        class="picture"
        aria-label={`${file}: ${STATUSES[status]}`}
        title={problem ?? file}
        onClick={() => open(file)}
      >
        {small && <Bitmap blob={small.blob} />}
        <svg viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
          {shapes}
        </svg>
      </button>
      <div class="caption">
        <span class="title">{file.slice(file.lastIndexOf("/") + 1)}</span>
        {objects.length > 0 && (
          <span class="tally" title={count(objects.length, "box", "boxes")}>
            {objects.length.toLocaleString("en")}
          </span>
        )}
        {status === "review" ? (
          <>
            <IconButton icon="check" label={`Accept the boxes in ${file}`} onClick={rule(true)} />
            <IconButton icon="close" label={`Reject the boxes in ${file}`} onClick={rule(false)} />
          </>
        ) : (
          <span class="state">
            {status === "done" && <Icon name="check" />}
            {status !== "waiting" && STATUSES[status]}
          </span>
        )}
      </div>
    </li>
  );
}

/** Unlike an `img`, this gives its pixels back as soon as it scrolls away. */
function Bitmap({ blob }: { blob: Blob }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    let context = canvas.current?.getContext("bitmaprenderer");
    createImageBitmap(blob).then((bitmap) => {
      if (context) Object.assign(context.canvas, { width: bitmap.width, height: bitmap.height });
      context?.transferFromImageBitmap(bitmap);
      bitmap.close();
    });
    return () => {
      context?.transferFromImageBitmap(null);
      context = null;
    };
  }, [blob]);
  return <canvas ref={canvas} width="1" height="1" />;
}
