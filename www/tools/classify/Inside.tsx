// What tells the classes apart, in the paper's terms. Each view is worked out only when it is opened.

import { type ChannelFlow, classDifference, type Descriptor, type Evaluation, evaluate } from "likeness";
import { useMemo, useState } from "preact/hooks";
import { Choice } from "../../ui/Choice.tsx";
import { useAttempt, Waiting } from "../../ui/useAttempt.tsx";
import { CHANNEL_NAMES } from "../../ui/words.ts";
import { DESCRIPTORS } from "./Classes.tsx";
import { LabelMenu, percent } from "./parts.tsx";
import { files, type Lesson, lessonOf, type Trained } from "./state.ts";
import { Words } from "./Words.tsx";

const VIEWS = { difference: "Difference", words: "Visual words", descriptors: "Descriptors" };

export function Inside({ info, lesson }: Trained) {
  const [view, setView] = useState<keyof typeof VIEWS>();
  const present = useMemo(() => lessonOf(lesson.filter(({ id }) => files.has(id))), [lesson]);
  return (
    <section class="card stack">
      <div class="row spread">
        <h2>Look inside</h2>
        <Choice<keyof typeof VIEWS>
          label="View"
          value={view as keyof typeof VIEWS}
          options={VIEWS}
          onChange={setView}
        />
      </div>
      {!view && (
        <p class="muted">
          See how one class differs from another, the edges that mark each, and how the paper's descriptors
          compare.
        </p>
      )}
      {view === "difference" && <Difference key={info.labels.join()} {...present} />}
      {view === "words" && <Words {...present} descriptor={info.descriptor} />}
      {view === "descriptors" && <Descriptors {...present} info={info} />}
    </section>
  );
}

function Difference({ classes }: Lesson) {
  const labels = Object.keys(classes);
  const [a, setA] = useState(labels[0] as string);
  const [b, setB] = useState(labels[1] as string);
  const comparing = useAttempt(
    (signal) => classDifference({ a: classes[a] ?? [], b: classes[b] ?? [], signal }),
    [classes, a, b],
  );
  const { result } = comparing;
  return (
    <>
      <div class="row">
        How <LabelMenu title="This class" labels={labels} value={b} onChange={setB} /> differs from
        <LabelMenu title="That class" labels={labels} value={a} onChange={setA} />
      </div>
      <Waiting on={comparing} label="Comparing the classes" />
      {result && (
        <>
          <h3>{result.summary.replace(/\b[AB]\b/g, (letter) => (letter === "A" ? a : b))}</h3>
          <div class="fields">
            {result.channels.map((channel) => (
              <Field key={channel.name} {...channel} />
            ))}
          </div>
          <p class="muted">
            The mean DField from {a} to {b}. A bar above the line means that pixels of that value must rise,
            and one below that they must fall. Each plot has a scale of its own.
          </p>
        </>
      )}
    </>
  );
}

function Field({ name, centres, field, shift }: ChannelFlow) {
  // The floor keeps rounding noise, such as the colour of grey images, flat.
  const tallest = Math.max(0.01, ...field.map(Math.abs));
  return (
    <figure>
      <figcaption>
        <strong>{CHANNEL_NAMES[name]}</strong>{" "}
        <span class="muted">
          {shift.toLocaleString("en", { signDisplay: "exceptZero", maximumFractionDigits: 1 })}
        </span>
      </figcaption>
      <svg viewBox={`0 -1 ${field.length} 2`} preserveAspectRatio="none" aria-hidden="true">
        {field.map((value, bin) => (
          <rect
            key={bin}
            class={value > 0 ? "rise" : "fall"}
            x={bin + 0.1}
            width="0.8"
            y={Math.min(0, -value / tallest)}
            height={Math.abs(value / tallest)}
          />
        ))}
        <path d={`M0 0H${field.length}`} />
      </svg>
      <div class="row spread muted">
        <span>{centres[0]}</span>
        <span>{centres.at(-1)}</span>
      </div>
    </figure>
  );
}

function Descriptors({ classes, info: { kind, learner } }: Lesson & Pick<Trained, "info">) {
  const trying = useAttempt(
    async (signal) => {
      const tried: [string, Evaluation][] = [];
      for (const [descriptor, title] of Object.entries(DESCRIPTORS) as [Descriptor, string][]) {
        tried.push([title, await evaluate({ classes, kind, method: "paper", descriptor, learner, signal })]);
      }
      return tried;
    },
    [classes, kind, learner],
  );
  const results = trying.result;
  if (!results) return <Waiting on={trying} label="Trying the three descriptors" />;
  return (
    <>
      <dl class="bars">
        {results.map(([title, { accuracy, interval, chance }]) => (
          <div key={title}>
            <dt>{title}</dt>
            <dd>
              <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
                <rect class="rise" width={accuracy} y="0.15" height="0.7" />
                <path class="interval" d={`M${interval[0]} .3v.4m0-.2H${interval[1]}m0-.2v.4`} />
                <path class="interval chance" d={`M${chance} 0v1`} />
              </svg>
            </dd>
            <dd>
              <strong>{percent(accuracy)}</strong>{" "}
              <span class="muted">{interval.map(percent).join("–")}</span>
            </dd>
          </div>
        ))}
      </dl>
      <p class="muted">
        Balanced accuracy of the paper's method for {kind}, with{" "}
        {learner === "svm" ? "an SVM" : "nearest neighbour"}, on held-out images. Whiskers are 95% intervals,
        and the dashed line is chance.
      </p>
    </>
  );
}
