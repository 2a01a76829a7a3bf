// Many images, nearest to A first.

import { distancesCsv, exportMatrix, preview, type Ranking as Result, rank, type Standing } from "likeness";
import { useState } from "preact/hooks";
import { download, pathOf } from "../../ui/files.ts";
import { seldom } from "../../ui/pace.ts";
import { useBlobUrl } from "../../ui/photo.ts";
import { useAttempt, Waiting } from "../../ui/useAttempt.tsx";
import { useTask } from "../../ui/useTask.ts";
import { count } from "../../ui/words.ts";
import { SaveButton } from "./Save.tsx";
import { partOf, receive, type Side, scene } from "./state.ts";

const AT_A_TIME = 24;

export function Ranking({ reference, files }: { reference: Side; files: File[] }) {
  const { bins, linked } = scene.value;
  const { photo, box, maskFile, painted } = reference;
  const [done, setDone] = useState(0);
  const [reasons] = useState(() => new Map<File, string>());
  const advance = seldom(setDone);
  const attempt = useAttempt(
    (signal) =>
      rank({
        reference: photo.file,
        ...partOf(reference),
        linked,
        images: files,
        bins,
        signal,
        onProgress({ done, index, skipped }) {
          if (skipped) reasons.set(files[index] as File, skipped.message);
          else reasons.delete(files[index] as File);
          advance(done);
        },
      }),
    [photo, box, maskFile, painted, linked, files, bins],
  );
  const ranking = attempt.result;
  const skipped = files.filter((file) => reasons.has(file));
  return (
    <section class="card stack">
      {ranking ? (
        <Ranked {...{ ranking, files, bins }} />
      ) : (
        <>
          <h2>Ranking {count(files.length, "image")}…</h2>
          <Waiting on={attempt} label="Images analysed" done={done} total={files.length} />
        </>
      )}
      {skipped.length > 0 && (
        <details class="muted">
          <summary>{count(skipped.length, "file")} could not be read</summary>
          {skipped.map((file, index) => (
            <p key={index}>
              {pathOf(file)}: {reasons.get(file)}
            </p>
          ))}
        </details>
      )}
    </section>
  );
}

function Ranked({ ranking, files, bins }: { ranking: Result; files: File[]; bins: number }) {
  const [limit, setLimit] = useState(AT_A_TIME);
  const [farthestFirst, setFarthestFirst] = useState(false);
  const images = ranking.images.map((image) => ({ ...image, file: pathOf(files[image.index] as File) }));
  const sorted = images.toSorted((first, second) => (first.rank - second.rank) * (farthestFirst ? -1 : 1));
  const saveRanking = async () => download("ranking.csv", await distancesCsv({ ...ranking, images }));
  async function saveMatrix() {
    const readable = images.map(({ index }) => files[index] as File);
    const { data } = await exportMatrix({ images: readable, names: readable.map(pathOf), bins });
    download("distances.csv", data);
  }
  return (
    <>
      <div class="row card-head">
        <h2>{count(images.length, "image")}, by distance from A</h2>
        <button type="button" onClick={() => setFarthestFirst(!farthestFirst)}>
          {farthestFirst ? "Nearest first" : "Farthest first"}
        </button>
        <SaveButton save={saveRanking}>Ranking</SaveButton>
        <SaveButton save={saveMatrix}>Distance matrix</SaveButton>
      </div>
      <div class="ranked">
        {sorted.slice(0, limit).map(({ index, ...standing }) => (
          <Thumbnail key={index} {...standing} file={files[index] as File} />
        ))}
        {sorted.length > limit && (
          <button type="button" onClick={() => setLimit(limit + AT_A_TIME)}>
            Show more
          </button>
        )}
      </div>
    </>
  );
}

function Thumbnail({ file, distance, summary }: Standing & { file: File }) {
  const url = useBlobUrl(useTask((signal) => preview(file, { longest: 240, signal }), [file])?.blob);
  const isB = scene.value.b?.photo.file === file;
  return (
    <button
      type="button"
      title={`${pathOf(file)}: ${summary}`}
      aria-pressed={isB}
      onClick={() => receive([file], "b")}
    >
      <span class="thumbnail">{url && <img src={url} alt="" />}</span>
      <strong>{distance.toFixed(4)}</strong>
      <span class="file-name muted">{file.name}</span>
    </button>
  );
}
