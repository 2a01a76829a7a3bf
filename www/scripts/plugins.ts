// What the site's build adds to Vite's: the models, and the list of files for use offline.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vite";

const sha256 = (bytes: Buffer | string) => createHash("sha256").update(bytes).digest();

/** An interrupted download goes on from its last whole part. Static hosts take files of up to 25 MiB. */
const PART_BYTES = 4 * 2 ** 20;

function split(name: string, source: Buffer) {
  const stem = `model/${name}-${sha256(source).toString("hex", 0, 4)}`;
  const parts = Array.from({ length: Math.ceil(source.length / PART_BYTES) }, (_, index) => ({
    url: `${stem}-${index + 1}.bin`,
    source: source.subarray(index * PART_BYTES, (index + 1) * PART_BYTES),
  }));
  return { name, url: `${stem}.bin`, parts };
}

/** Publishes those of the packed models that are in `folder`, and tells the page through `MODELS`. */
export function withModels(folder: string, names: Record<string, string>): Plugin {
  const models = Object.entries(names).flatMap(([use, name]) => {
    const path = join(folder, `${name}.bin`);
    return existsSync(path) ? [{ use, ...split(name, readFileSync(path)) }] : [];
  });
  const published = models.map(({ use, name, url, parts }) => [
    use,
    { name, url, parts: parts.map(({ url, source }) => ({ url, bytes: source.length })) },
  ]);
  return {
    name: "models",
    config: () => ({ define: { MODELS: JSON.stringify(Object.fromEntries(published)) } }),
    generateBundle() {
      if (!models.length) return;
      for (const { url, source } of models.flatMap(({ parts }) => parts))
        this.emitFile({ type: "asset", fileName: url, source });
      const licence = readFileSync(new URL("../../LICENSE-APACHE", import.meta.url), "utf8");
      const notice = `The weights in this folder are by Meta Platforms, Inc. and affiliates:
${models.map(({ name }) => `https://huggingface.co/facebook/${name}`).join("\n")}
Likeness has changed them by rounding them and leaving out what it does not use.
They are under the licence below.\n${licence}`;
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
