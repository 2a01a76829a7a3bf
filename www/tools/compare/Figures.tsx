// The plots, which the core draws.

import type { Illustration } from "likeness";
import { Select } from "../../ui/Select.tsx";
import { CHANNEL_NAMES } from "../../ui/words.ts";
import { change, type Scene, scene } from "./state.ts";

/** Inline, so that it follows the theme. The core's figures hold no text from the user. */
export const Svg = ({ markup }: { markup: string }) => (
  <div class="plot" dangerouslySetInnerHTML={{ __html: markup }} />
);

type Name = "bins" | "joint" | "jointMetric" | "tiles";

/** A menu for one of the comparison's settings. */
export function Setting({ name, ...menu }: { name: Name; label: string; options: [Scene[Name], string][] }) {
  const setting = {
    get value() {
      return scene.value[name];
    },
    set value(chosen) {
      change({ [name]: chosen });
    },
  };
  return <Select {...menu} value={setting} />;
}

export function ColourPlane({ plane, comparison }: Illustration) {
  return (
    <section class="card stack">
      <div class="row card-head">
        <h2>Colour plane</h2>
        <Setting
          name="joint"
          label="Joint histogram"
          options={[
            ["lab", "Colour"],
            ["lab-texture", "Colour and texture"],
          ]}
        />
      </div>
      {plane && <Svg markup={plane} />}
      <p class="muted">
        The joint distance is {comparison.joint?.distance.toFixed(1)} units of Lab. About 2 is just
        noticeable.
      </p>
    </section>
  );
}

export function Channels({ comparison, plots }: Illustration) {
  return (
    <section class="card stack">
      <div class="row card-head">
        <h2>Channel by channel</h2>
        <Setting
          name="bins"
          label="Bins in each channel"
          options={[16, 32, 64, 128].map((bins) => [bins, `${bins} bins`])}
        />
      </div>
      {comparison.channels.map(({ name, distance, shift }, index) => (
        <section key={name} class="channel">
          <h3>
            {CHANNEL_NAMES[name]}{" "}
            <span class="muted">
              distance {distance.toFixed(2)}, mean shift {shift < 0 ? "−" : "+"}
              {Math.abs(shift).toFixed(2)}
            </span>
          </h3>
          {plots[index]?.map((markup, part) => (
            <Svg key={part} markup={markup} />
          ))}
        </section>
      ))}
    </section>
  );
}
