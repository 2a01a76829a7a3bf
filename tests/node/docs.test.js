// Runs the manual's examples, page by page, among copies of the samples.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { folder, inRepository, samplePath } from "./support.js";

/** These build or download, which the tests of installing cover. */
const NOT_RUN = /build\.sh|^(curl|npm) |cargo test/m;

function examplesIn(page) {
  const blocks = [...readFileSync(inRepository(page), "utf8").matchAll(/^```(sh|js)\n(.*?)^```/gms)];
  return blocks.filter(([, , code]) => !NOT_RUN.test(code));
}

/** A stand-in for the checkout, in which the package is installed. */
function checkout() {
  const root = folder();
  const samples = join(root, "www/public/samples");
  cpSync(samplePath(""), samples, { recursive: true });
  for (const name of ["node_modules", "tmp"]) mkdirSync(join(root, name));
  symlinkSync(inRepository("pkg"), join(root, "node_modules/likeness"));
  symlinkSync(inRepository("target"), join(root, "target"));
  symlinkSync(inRepository("target/dinov2-small.safetensors"), join(samples, "model.safetensors"));
  return { root, samples };
}

const manual = readdirSync(inRepository("docs")).filter((name) => name.endsWith(".md"));
const pages = ["README.md", ...manual.map((name) => `docs/${name}`)].filter(
  (page) => examplesIn(page).length,
);
assert.ok(pages.includes("README.md") && pages.includes("docs/javascript.md"));

for (const page of pages) {
  test(`the examples in ${page} run`, () => {
    const { root, samples } = checkout();
    const env = { ...process.env, PATH: inRepository("target/release") + delimiter + process.env.PATH };
    for (const [, language, text] of examplesIn(page)) {
      const code = text.replaceAll("/tmp/", `${root}/tmp/`);
      const [program, ...flags] =
        language === "sh"
          ? ["bash", "-eo", "pipefail", "-c"]
          : [process.execPath, "--input-type=module", "-e"];
      const cwd = page === "README.md" ? root : samples;
      assert.doesNotThrow(() => execFileSync(program, [...flags, code], { cwd, env, stdio: "pipe" }));
    }
  });
}
