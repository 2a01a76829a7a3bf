export type ErrorCode =
  | "unsupported_format"
  | "damaged_image"
  | "no_visible_pixels"
  | "too_large"
  | "invalid_box"
  | "invalid_input"
  | "nothing_to_match"
  | "model_missing"
  | "damaged_model"
  | "newer_version"
  | "io"
  | "aborted"
  | "crashed"
  | "unavailable";

/** What every call rejects with. The message is for people, and the code is stable. */
export class LikenessError extends Error {
  readonly code: ErrorCode;
  /** The index of the example at fault, if one is. */
  declare readonly example?: number;

  constructor(code: ErrorCode, message: string, example?: number) {
    super(message);
    if (example !== undefined) this.example = example;
    this.code = code;
    this.name = code === "aborted" ? "AbortError" : "LikenessError";
  }
}

export const aborted = () => new LikenessError("aborted", "the call was cancelled");

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Refuses a caller's mistake. */
export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new LikenessError("invalid_input", message);
}

type Keys<Options> = Options extends unknown ? keyof Options & string : never;

/**
 * Refuses a key that is not among `keys`, since a misspelt option would silently keep its default. `what` names the
 * object in the message. The compiler checks that `keys` are all the keys of its type.
 */
export function demandKeys<Options extends object, Key extends Keys<Options>>(
  options: Options | null | undefined,
  what: string,
  keys: readonly Key[] & ([Keys<Options>] extends [Key] ? unknown : { missing: Exclude<Keys<Options>, Key> }),
): void {
  demand(typeof (options ?? {}) === "object", `${what} must be an object`);
  for (const [key, value] of Object.entries(options ?? {})) {
    demand(
      value === undefined || keys.includes(key as Key),
      `unknown key "${key}" in ${what}; its keys are ${keys.join(", ")}`,
    );
  }
}
