// What the site's build adds to Vite's: the model, and the list of files for use offline.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vite";

const sha256 = (bytes: Buffer | string) => createHash("sha256").update(bytes).digest();

/** Publishes the packed model, if the build has one, and tells the page through `MODEL`. */
export function withModel(path: string): Plugin {
  const source = existsSync(path) ? readFileSync(path) : undefined;
  const url = source && `model/dinov2-small-${sha256(source).toString("hex", 0, 4)}.bin`;
  return {
    name: "model",
    config: () => ({ define: { MODEL: JSON.stringify(source ? { url, bytes: source.length } : null) } }),
    generateBundle() {
      if (!source) return;
      const licence = readFileSync(new URL("../../LICENSE-APACHE", import.meta.url), "utf8");
      const notice = `The weights in this folder are facebook/dinov2-small, by Meta Platforms, Inc. and affiliates
(https://huggingface.co/facebook/dinov2-small). Likeness has changed them by rounding them to 8 bits.
They are under the licence below.\n${licence}`;
      this.emitFile({ type: "asset", fileName: url, source });
      this.emitFile({ type: "asset", fileName: "model/LICENSE.txt", source: notice });
    },
  };
}

/** Builds `service-worker.ts`, and gives it the hash of every file but the model through `BUILD`. */
export function withServiceWorker(): Plugin {
  const fileName = "service-worker.js";
  return {
    name: "service-worker",
    apply: "build",
    buildStart() {
      this.emitFile({
        type: "chunk",
        id: fileURLToPath(new URL("../service-worker.ts", import.meta.url)),
        fileName,
      });
    },
    writeBundle({ dir = "" }, bundle) {
      const names = readdirSync(dir, { recursive: true, encoding: "utf8" })
        .filter((name) => name !== fileName && !name.endsWith(".bin") && statSync(join(dir, name)).isFile())
        .sort();
      const integrity = (name: string) =>
        `sha256-${sha256(readFileSync(join(dir, name))).toString("base64")}`;
      const files = Object.fromEntries(names.map((name) => [name.replaceAll(sep, "/"), integrity(name)]));
      const version = sha256(JSON.stringify(files)).toString("hex", 0, 8);
      const entry = Object.keys(bundle).find((name) => /index-.*\.js$/.test(name));
      const script = readFileSync(join(dir, fileName), "utf8");
      writeFileSync(
        join(dir, fileName),
        `const BUILD = ${JSON.stringify({ version, entry, files })};\n${script}`,
      );
    },
  };
}
