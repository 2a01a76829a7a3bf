import { bytesOf } from "./images.ts";
import { run } from "./pool.ts";
import type { Box, Method } from "./types.ts";

export interface Mark {
  box: Box;
  /** Its place in the project's `labels`. */
  class: number;
  /** Absent for a box that a person drew. */
  score?: number;
  /** Polygons, each `[x, y, x, y, ...]`. */
  outline?: number[][];
}

/** The user's word on one box. */
export interface Decision extends Mark {
  rejected: boolean;
  /** Where the suggestion was before the user moved it, so that it is not suggested again. */
  origin?: Box;
  /** A removed box is never shown. It stays so that it does not come again. */
  removed?: boolean;
}

/** The real length of a pixel. */
export interface Scale {
  length: number;
  unit: string;
}

export interface ProjectImage {
  /** Its path, which is unique in the project. */
  file: string;
  /** The file's length. */
  bytes: number;
  size?: [width: number, height: number];
  /** Why it could not be read. */
  problem?: string;
  /** What the last search found, weak candidates included. Absent if it was never searched. */
  found?: Mark[];
  /** What the user drew, accepted or rejected. No search changes these. */
  decided: Decision[];
  /** Whether the user has finished with the photo. */
  done: boolean;
}

/** All the work of a labelling job: the `project.json` in an archive that the page saves. */
export interface Project {
  method: Method;
  threshold: number;
  labels: string[];
  examples: { file: string; box: Box; class: number; negative: boolean }[];
  images: ProjectImage[];
  scale?: Scale;
}

/** Reads and checks a `project.json`. */
export const readProject = async (json: Blob | Uint8Array | string): Promise<Project> =>
  run("readProject", [await bytesOf(new Blob([json as BlobPart]))]);

/** The text of a `project.json`, with its format and version. */
export const writeProject = (project: Project): Promise<string> => run("writeProject", [project]);
