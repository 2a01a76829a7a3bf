import "./ui/style.css";
import { render } from "preact";
import { tools } from "./tools/index.ts";
import { keepOffline } from "./ui/offline.ts";
import { actOnce } from "./ui/once.ts";
import { Shell } from "./ui/Shell.tsx";

render(<Shell tools={tools} />, document.body);
actOnce();
keepOffline();
