import type { Tool } from "../ui/Shell.tsx";
import { Classify } from "./classify/Classify.tsx";
import { store as classifying } from "./classify/storage.ts";
import { Compare } from "./compare/Compare.tsx";
import { Locate } from "./locate/Locate.tsx";
import { store as locating } from "./locate/storage.ts";

/** The page's tabs. Only the open one is mounted, so a tool keeps its state in signals of its own. */
export const tools: Tool[] = [
  // The first opens by default.
  { id: "locate", title: "Locate", View: Locate, store: locating },
  { id: "compare", title: "Compare", View: Compare },
  { id: "classify", title: "Classify", View: Classify, store: classifying },
];
