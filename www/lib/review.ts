// A labelling job. Its calls are quick and answer at once, so it lives on the caller's thread and not in a worker.

import { type ErrorCode, LikenessError } from "./error.ts";
import { bytesOf } from "./images.ts";
import type { Dataset } from "./labels.ts";
import { wasmModule } from "./lane.ts";
import { run } from "./pool.ts";
import type { Scale } from "./project.ts";
import type * as Job from "./review-types.ts";
import type { Box, Cancellable, Method } from "./types.ts";
import init, { Review as Core } from "./wasm/likeness.js";

export type { Job };

/** Labels, photos, the user's decisions and their history. Photos are named by their paths, and labels by their ids. */
export class Review {
  readonly #core: Core;

  private constructor(core: Core) {
    this.#core = core;
  }

  /** A job with these labels and no photos. */
  static async open(labels: Job.Labels = { list: [] }, threshold = 0.5): Promise<Review> {
    await init({ module_or_path: await wasmModule() });
    return new Review(new Core(JSON.stringify(labels), threshold));
  }

  #call<Result = void>(call: string | object): Result {
    try {
      return JSON.parse(this.#core.call(JSON.stringify(call))) ?? undefined;
    } catch (error) {
      const { code = "crashed", message } = error as { code?: ErrorCode; message: string };
      throw new LikenessError(code, message);
    }
  }

  /** Makes an edit. Edits of one `group` that follow each other are undone together. */
  apply = (edit: Job.Edit, group?: number) => this.#call<Job.Outcome>({ apply: [edit, group] });
  /** Gives the photo that changed, if only one did. */
  undo = () => this.#call<{ file?: string }>("undo");
  redo = () => this.#call<{ file?: string }>("redo");

  /** Which files need a digest before `admit` can tell them apart. */
  doubts = (arrivals: Job.Arrival[]) =>
    this.#call<{ arrivals: number[]; photos: string[] }>({ doubts: arrivals });
  /** Adds the files that the job does not have, and gives the photo that each file is. */
  admit = (arrivals: Job.Arrival[]) => this.#call<string[]>({ admit: arrivals });
  /** Takes a photo out of the job, and out of the history. */
  remove = (file: string) => this.#call({ remove: file });
  note = (findings: Job.Finding[]) => this.#call({ note: findings });
  setThreshold = (threshold: number) => this.#call({ setThreshold: threshold });
  /** Passes over a box that a search cannot learn from. */
  refuseExample = (file: string, box: Box) => this.#call({ refuseExample: [file, box] });

  /** Takes in a data set, and gives how many of its boxes the job had not had. */
  import = (dataset: Dataset, group?: number) => this.#call<number>({ import: [dataset, group] });
  planExport = (reviewedOnly: boolean) => this.#call<Job.ExportPlan>({ planExport: reviewedOnly });
  /** These photos with the boxes that are shown in them, less the photos whose size is not known. */
  dataset = (files: string[]) => this.#call<Dataset>({ dataset: files });

  overview = () => this.#call<Job.Overview>("overview");
  training = () => this.#call<Job.Training>("training");
  view = (file: string) => this.#call<Job.PhotoView | undefined>({ view: file });
  gallery = (filter: Job.Filter) => this.#call<string[]>({ gallery: filter });
  /** The photos that the search with this number has yet to cover. */
  unsearched = (pass: number) => this.#call<string[]>({ unsearched: pass });
  /** `count` boxes after the first `skip`, with their scores, and how many there are in all. */
  leastCertain = (state: Job.State, label: number | undefined, skip: number, count: number) =>
    this.#call<[[Job.Target, number | null][], number]>({ leastCertain: [state, label, skip, count] });

  /** What to store: the labels, and the `record` of each photo that has changed since the last call. */
  labels = () => this.#call<Job.Labels>("labels");
  takeChanged = () => this.#call<Job.PhotoFacts[]>("takeChanged");
  record = (file: string) => this.#core.record(file);
  restore = (record: string) => this.#core.restore(record);
}

/** What a file is known by in a job. */
export const digest = async (file: Blob | Uint8Array, options?: Cancellable): Promise<string> =>
  run("digest", [file], { signal: options?.signal });

/** A job's records, with the settings that a project file holds. */
export interface ProjectRecords {
  method: Method;
  scale?: Scale;
  threshold: number;
  labels: Job.Labels;
  records: string[];
}

/** The text of a job's `project.json`. */
export const projectOf = (job: ProjectRecords): Promise<string> => run("projectOf", [job]);

/** The job in a `project.json`. */
export async function recordsOf(json: Blob): Promise<ProjectRecords & { hasSearched: boolean }> {
  const [head, ...records] = await run("projectRecords", [await bytesOf(json)]);
  const [method, scale, hasSearched, threshold, labels] = JSON.parse(head as string);
  return { method, scale: scale ?? undefined, hasSearched, threshold, labels, records };
}
