import { useEffect, useRef } from "preact/hooks";
import { rectOf } from "../../ui/boxes.ts";
import { Icon, IconButton } from "../../ui/Icon.tsx";
import { useTask } from "../../ui/useTask.ts";
import { ruleOnAll } from "./edits.ts";
import { colourOf, type Item, kindOf, statusOf, suggestions } from "./marks.ts";
import { knownThumbnail, thumbnail } from "./measure.ts";
import { boxesOf, open, STATUSES } from "./view.ts";
import { photos, threshold } from "./work.ts";

export function Tile({ item }: { item: Item }) {
  const { file } = item;
  const photo = photos.value.get(file);
  const small =
    useTask((signal) => (item.problem ? undefined : thumbnail(file, signal)), [photo, item.problem]) ??
    knownThumbnail(photo);
  const [width, height] = small ? [small.width, small.height] : (item.size ?? [1, 1]);
  const status = statusOf(item, threshold.value);
  const best = suggestions(item, threshold.value)[0]?.score;
  return (
    <li class={`tile ${status}`}>
      <button
        type="button"
        class="picture"
        aria-label={`${file}: ${STATUSES[status]}`}
        title={item.problem ?? file}
        onClick={() => open(file)}
      >
        {small && <Bitmap blob={small.blob} />}
        <svg viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
          {boxesOf(item).map((mark, index) => (
            <g key={index} class={`outline ${kindOf(mark)}`} style={{ color: colourOf(mark.class) }}>
              <rect class="halo" {...rectOf(mark.box)} />
              <rect {...rectOf(mark.box)} />
            </g>
          ))}
        </svg>
      </button>
      <div class="caption">
        <span class="title">{file.slice(file.lastIndexOf("/") + 1)}</span>
        {status === "review" ? (
          <>
            <span class="muted">{best?.toFixed(2)}</span>
            <IconButton
              icon="check"
              label={`Accept the boxes in ${file}`}
              onClick={() => ruleOnAll([item], false)}
            />
            <IconButton
              icon="close"
              label={`Reject the boxes in ${file}`}
              onClick={() => ruleOnAll([item], true)}
            />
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
