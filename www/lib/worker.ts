// A worker's entry point: one wasm instance, and one task at a time.

import { type ErrorCode, type LikenessError, messageOf } from "./error.ts";
import { serve } from "./host.ts";
import * as tasks from "./tasks/index.ts";
import init from "./wasm/likeness.js";

export interface Request {
  task: keyof typeof tasks;
  args: unknown[];
  module: WebAssembly.Module;
}

export interface Reply {
  value?: unknown;
  failure?: { code: ErrorCode; message: string; example?: number };
  /** Whether the worker should be replaced. */
  spent: boolean;
}

const MIB = 2 ** 20;
let calls = 0;
let holdsModel = false;

/**
 * Wasm memory never shrinks, so a swollen worker is retired: always past 512 MiB, and also when one large
 * image follows many small ones, unless it would lose the model and the features that it remembers.
 */
const isSwollen = (before: number, after: number) =>
  after > 512 * MIB || (!holdsModel && calls > 20 && after - before > 64 * MIB);

serve(async ({ task, args, module }: Request): Promise<Reply> => {
  try {
    const { memory } = await init({ module_or_path: module });
    const before = memory.buffer.byteLength;
    calls++;
    holdsModel ||= task === "loadModel" || task === "loadOutlineModel";
    const value = await Reflect.apply(Reflect.get(tasks, task), undefined, args);
    return { value, spent: isSwollen(before, memory.buffer.byteLength) };
  } catch (error) {
    const { code, example } = error as Partial<LikenessError>;
    if (typeof code === "string")
      return { failure: { code, message: messageOf(error), example }, spent: false };
    // A trap leaves the instance in an unknown state.
    return { failure: { code: "crashed", message: `the worker failed: ${messageOf(error)}` }, spent: true };
  }
});
