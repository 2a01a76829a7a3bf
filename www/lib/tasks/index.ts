// Every function that `run` can call in a worker. Only this folder touches wasm.

export * from "./classify.ts";
export * from "./compare.ts";
export * from "./formats.ts";
export * from "./locate.ts";
export * from "./model.ts";
export * from "./outline.ts";
export { preview, sizeOf } from "./picture.ts";
export * from "./review.ts";
export * from "./transport.ts";
