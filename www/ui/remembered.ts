/** Browsers can forbid storage, and a small convenience is not worth a message. */
export function withStorage<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
