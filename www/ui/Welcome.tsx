import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  lead: string;
  /** What to drop, such as "Drop two images". */
  prompt: string;
  /** `PickButton`s. */
  actions: ComponentChildren;
  /** `SampleButton`s. */
  children: ComponentChildren;
}

/** What a tool shows before it has any files. */
export function Welcome({ title, lead, prompt, actions, children }: Props) {
  return (
    <section class="welcome">
      <h1>{title}</h1>
      <p class="lead">{lead}</p>
      <div class="drop-zone">
        <p>{prompt}</p>
        <div class="row">{actions}</div>
      </div>
      <h2 class="eyebrow">Or try a sample</h2>
      <div class="samples">{children}</div>
      <a class="muted" href="samples/CREDITS.txt">
        Sample credits
      </a>
    </section>
  );
}
