// The gzipped size of all the site's code, beside that of opencv.js.
//
//     ./build.sh bench download

import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { inRepository } from "../tests/node/support.js";

/** The bytes that each kind of code under a folder takes once gzipped. */
function sizes(root) {
  const kinds = { ".wasm": 0, ".js": 0, ".css": 0, ".html": 0 };
  for (const name of readdirSync(root, { recursive: true }).filter((name) => extname(name) in kinds))
    kinds[extname(name)] += gzipSync(readFileSync(join(root, name)), { level: 9 }).length;
  return kinds;
}

const total = (kinds) => Object.values(kinds).reduce((sum, bytes) => sum + bytes);
const ours = sizes(inRepository("dist"));
const theirs = total(sizes(inRepository("target/peers/node_modules/@opencvjs/web")));
for (const [kind, bytes] of Object.entries(ours)) console.log(`${kind}: ${Math.round(bytes / 1e3)} KB`);
console.log(
  `in all: ${(total(ours) / 1e6).toFixed(3)} MB; opencv.js is ${(theirs / total(ours)).toFixed(1)}x that (${(theirs / 1e6).toFixed(1)} MB)`,
);
