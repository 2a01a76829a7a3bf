export { type ErrorCode, LikenessError } from "./error.ts";
export { isSupported } from "./host.ts";
export * from "./labels.ts";
export * from "./locate.ts";
export { loadModel } from "./model.ts";
export { setWorkers } from "./pool.ts";
export * from "./preview.ts";
export * from "./project.ts";
export type * from "./types.ts";
