// How the model did on images that it had not seen.

import type { Evaluation, Mistake } from "likeness";
import { count } from "../../ui/words.ts";
import { relabel } from "./edits.ts";
import { LabelMenu, percent, Thumbnail, Tiles } from "./parts.tsx";
import { classNames, type Entry, entries, type Trained } from "./state.ts";
import { activity, testModel } from "./training.ts";

export function Validation({ evaluation, untested, lesson }: Trained) {
  if (untested) return <p class="card muted">The model is untested: {untested}.</p>;
  if (!evaluation) return lesson.length > 0 && !activity.value ? <Unfinished /> : null;
  const { accuracy, interval, chance, duplicates, mistakes, kind } = evaluation;
  return (
    <section class="card validation">
      <div class="stack">
        <h2>On {evaluation.protocol === "split" ? "your own " : ""}held-out images</h2>
        <p role="status">
          <strong class="accuracy">{percent(accuracy)}</strong> balanced accuracy
        </p>
        <p class="muted">
          95% interval {interval.map(percent).join(" to ")}. Guessing would score {percent(chance)}.
          {duplicates > 0 && ` ${count(duplicates, "copy", "copies")} of images left out.`}
        </p>
        <Confusion {...evaluation} />
      </div>
      <div class="stack">
        <h3>
          {mistakes.length === 0
            ? "Nothing was misjudged"
            : `${count(mistakes.length, kind === "pairs" ? "pair" : "image")} misjudged, surest first`}
        </h3>
        {kind === "images" && mistakes.length > 0 && (
          <p class="muted">A sure mistake is often a wrong label. If so, change it and train again.</p>
        )}
        <Tiles items={mistakes} atFirst={10}>
          {(mistake) => <Misjudged key={mistake.images.join()} {...mistake} lesson={lesson} />}
        </Tiles>
      </div>
    </section>
  );
}

function Unfinished() {
  return (
    <div class="card row spread">
      <p class="muted">The model is untested: its test did not finish.</p>
      <button type="button" onClick={testModel}>
        Test it
      </button>
    </div>
  );
}

function Confusion({ labels, confusion }: Evaluation) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table scrolls, and so must take the focus
    <div class="confusion" tabIndex={0}>
      <table>
        <caption class="muted">Rows are the truth, and columns the answers</caption>
        <tr>
          <td />
          {labels.map((label) => (
            <th key={label} scope="col">
              {label}
            </th>
          ))}
        </tr>
        {confusion.map((row, truth) => {
          const total = row.reduce((sum, times) => sum + times, 0);
          return (
            <tr key={truth}>
              <th scope="row">{labels[truth]}</th>
              {row.map((times, said) => (
                <td
                  key={said}
                  class={said === truth ? "right" : "wrong"}
                  style={{ "--share": Math.sqrt(times / (total || 1)) }}
                >
                  {times}
                </td>
              ))}
            </tr>
          );
        })}
      </table>
    </div>
  );
}

function Misjudged({ images, label, score, lesson }: Mistake & { lesson: Entry[] }) {
  const shown = images.map((image) => lesson[image] as Entry);
  const now = entries.value.find(({ id }) => shown.length === 1 && id === shown[0]?.id);
  return (
    <li>
      <div class="pair">
        {shown.map((entry) => (
          <Thumbnail key={entry.id} entry={entry} />
        ))}
      </div>
      <span class="muted">
        Said {label}, {percent(score)}
      </span>
      {now?.label && (
        <LabelMenu
          title={`True class of ${now.path}`}
          labels={classNames.value}
          value={now.label}
          onChange={(to) => relabel(now, to)}
        />
      )}
    </li>
  );
}
