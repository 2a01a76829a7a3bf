import { effect, signal } from "@preact/signals";
import { isSupported } from "likeness";
import type { FunctionComponent } from "preact";
import { dragging } from "./files.ts";
import { Icon, IconButton } from "./Icon.tsx";
import { Notices } from "./notices.tsx";
import { OneTab, type Shared } from "./OneTab.tsx";
import { withStorage } from "./remembered.ts";

export interface Tool {
  /** The tool's address is `#id`. */
  id: string;
  title: string;
  View: FunctionComponent;
  /** Where it keeps its work, if it keeps any. */
  store?: Shared;
}

const hash = signal(location.hash);
addEventListener("hashchange", () => {
  hash.value = location.hash;
});

const systemIsDark = matchMedia("(prefers-color-scheme: dark)").matches;
const THEME_KEY = "likeness-theme";
/** Empty to follow the system. */
const theme = signal(withStorage(() => localStorage.getItem(THEME_KEY)) ?? "");
effect(() => {
  document.documentElement.style.colorScheme = theme.value;
});

function toggleTheme() {
  theme.value = theme.value ? "" : systemIsDark ? "light" : "dark";
  withStorage(() =>
    theme.value ? localStorage.setItem(THEME_KEY, theme.value) : localStorage.removeItem(THEME_KEY),
  );
}

const supported = isSupported();

export function Shell({ tools }: { tools: Tool[] }) {
  const open = tools.find(({ id }) => `#${id}` === hash.value) ?? (tools[0] as Tool);
  return (
    <>
      <header class="masthead">
        <span class="brand">
          <img src="icon.svg" alt="" width="24" height="24" />
          <span>Likeness</span>
        </span>
        <nav aria-label="Tools">
          {tools.map(({ id, title }) => (
            <a key={id} href={`#${id}`} aria-current={id === open.id ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <span class="promise">
          <Icon name="lock" /> Nothing leaves this device
        </span>
        <IconButton icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
      </header>
      <main class={dragging.value ? "dragging" : undefined}>
        {supported ? <Opened {...open} /> : <Unsupported />}
      </main>
      <Notices />
    </>
  );
}

function Opened({ id, View, store }: Tool) {
  if (!store) return <View />;
  return (
    <OneTab key={id} store={store}>
      <View />
    </OneTab>
  );
}

function Unsupported() {
  return (
    <section class="welcome">
      <h1>This browser cannot run Likeness</h1>
      <p class="lead">
        It needs WebAssembly with SIMD. Open this page in a current Chrome, Edge, Firefox or Safari.
      </p>
    </section>
  );
}
