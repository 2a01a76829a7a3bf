// The records of a labelling job. src/review has the meaning of each field.

import type { Mark } from "./project.ts";
import type { Box, Outline } from "./types.ts";

export type State = "suggested" | "accepted" | "rejected";
export type Status = "review" | "done" | "empty" | "waiting" | "skipped";

/** As stored. Imported labels have further fields. */
export interface Labels {
  list: { id: number; name: string }[];
}

/** A box as the user saw it. */
export interface Target {
  file: string;
  box: Box;
  class: number;
  state: State;
}

export type Edit =
  | { draw: { file: string; box: Box; class?: number; outline?: Outline } }
  | { accept: Target[] }
  | { reject: Target[] }
  | { relabel: { targets: Target[]; class: number } }
  | { move: { target: Target; to: Box } }
  | { outline: [Target, Outline | null][] }
  | { reshape: { target: Target; outline: Outline } }
  | { ruleOnAll: { file?: string; accept: boolean } }
  | { finish: string }
  | { reopen: string }
  | { addLabel: { name?: string } }
  | { renameLabel: { class: number; name: string } }
  | { deleteLabel: number }
  | { mergeLabel: { class: number; into: number } }
  | { reorderLabel: { class: number; to: number } };

export interface Outcome {
  target?: Target;
  class?: number;
}

export interface Arrival {
  path: string;
  bytes: number;
  digest?: string;
}

export interface Finding {
  file: string;
  size?: [width: number, height: number];
  problem?: string;
  digest?: string;
  found?: Mark[];
  pass?: number;
}

export interface PhotoFacts {
  file: string;
  bytes: number;
  size: [width: number, height: number] | null;
  digest: string | null;
  problem: string | null;
}

export interface Shown extends Omit<Target, "file"> {
  score?: number;
  outline?: Outline;
  removable: boolean;
}

export interface PhotoView {
  file: string;
  size?: [width: number, height: number];
  problem?: string;
  done: boolean;
  status: Status;
  boxes: Shown[];
}

export interface ChosenExample {
  file: string;
  box: Box;
  class: number;
  negative: boolean;
  outline?: Outline;
}

export interface Training {
  labelled: [file: string, objects: ChosenExample[]][];
  examples: ChosenExample[];
}

export interface LabelCount {
  id: number;
  name: string;
  count: number;
}

export interface Overview {
  labels: LabelCount[];
  examples: ChosenExample[];
  decisions: string;
  quality: { photos: number; found: number; objects: number; right: number };
  suggestions: number;
  toReview: number;
  unoutlined: number;
  outlined: number;
  scores: number[];
  skipped: [file: string, why: string][];
  canUndo: boolean;
  canRedo: boolean;
}

export interface Filter {
  status?: Status;
  class?: number;
  order?: "name" | "best" | "doubt" | "count" | "label" | "status";
}

export interface ExportPlan {
  files: string[];
  boxes: number;
  unreviewed: number;
  unsearched: number;
}
