export { loadModel } from "../wasm/likeness.js";

/** Does nothing, for a caller that wants only its set-ups run. */
export function ready(): void {}
