import type { Job } from "likeness";
import type { EditorTool } from "./tool.ts";

export function useClickTool(_view: Job.PhotoView): EditorTool | undefined {
  return undefined;
}
