// The tarball, installed in an empty folder as a user would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { CUP, folder, inRepository, overlap, SCENES, sample } from "../node/support.js";
import { launch, PATIENCE, require, serve } from "./support.js";

const main = `
import { compare, LikenessError, locate, predict, train } from "likeness";

/** @param {(name: string) => Promise<Blob | Uint8Array>} read */
export async function main(read) {
  const [cup, scene] = await Promise.all([read("coffee.jpg"), read("scene-1.jpg")]);
  const { images } = await locate({ examples: [{ image: cup, box: [${CUP}] }], images: [scene] });
  const code = await compare(cup, new Uint8Array(9)).catch((error) => error instanceof LikenessError && error.code);
  /** @param {number[]} colour */
  const flat = (...colour) => ({ width: 1, height: 1, data: Uint8Array.of(...colour, 255) });
  const classes = { red: [flat(200, 0, 0), flat(250, 30, 0)], blue: [flat(0, 0, 200), flat(0, 30, 250)] };
  const { predictions } = await predict({ model: (await train({ classes })).model, images: [flat(230, 9, 9)] });
  return JSON.stringify({ label: predictions[0]?.label, box: images[0]?.detections[0]?.box, same: (await compare(cup, cup)).distance, code });
}`;

const script = `import { main } from "./main.js";
  document.title = await main(async (name) => (await fetch(FOLDER + name)).blob());`;
const page = `<script type="module">${script}</script>`;

const BUNDLED_PAGE = '<script type="module" src="main.js"></script>';
const TOLD_PATHS = `import { setPaths } from "likeness";
  import wasm from "likeness/likeness.wasm";
  setPaths({ wasm: new URL(wasm, import.meta.url), worker: new URL("worker.js", import.meta.url) });`;

const root = folder({
  "package.json": '{ "type": "module" }',
  "main.js": main,
  "node.js": `import { readFile } from "node:fs/promises";
    import { main } from "./main.js";
    console.log(await main((name) => readFile("public/" + name)));`,
  "index.html": page.replace("FOLDER", '""'),
  "webpack.js": script.replace("FOLDER", '"../public/"'),
  "esbuild.js": `${TOLD_PATHS} ${script.replace("FOLDER", '"../public/"')}`,
  "esbuild-node.js": `${TOLD_PATHS} await import("./node.js");`,
  "webpack/index.html": BUNDLED_PAGE,
  "esbuild/index.html": BUNDLED_PAGE,
  "plain.html": `<script type="importmap">{ "imports": { "likeness": "./node_modules/likeness/index.js" } }</script>
    ${page.replace("FOLDER", '"public/"')}`,
  "public/coffee.jpg": sample("coffee.jpg"),
  "public/scene-1.jpg": sample("scene-1.jpg"),
});

const run = (program, ...args) =>
  execFileSync(program, args, { cwd: root, encoding: "utf8", timeout: 300_000 });
run(
  "npm",
  "install",
  "--offline",
  "--silent",
  `./${run("npm", "pack", "--silent", inRepository("pkg")).trim()}`,
);

const vite = await import(pathToFileURL(require.resolve("vite")));
const browser = await launch();
after(() => browser.close());

function check(json) {
  const { box, same, code, label } = JSON.parse(json);
  assert.ok(overlap(box, SCENES["scene-1.jpg"]) > 0.6);
  assert.deepEqual([same, code, label], [0, "unsupported_format", "red"]);
}

async function checkPage(url) {
  const tab = await browser.newPage();
  const failure = new Promise((_, reject) => tab.on("pageerror", reject));
  tab.setDefaultTimeout(PATIENCE);
  const result = async () => {
    await tab.goto(url);
    await tab.waitForFunction(() => document.title);
    return tab.title();
  };
  check(await Promise.race([result(), failure]));
}

test("in Node", () => check(run(process.execPath, "node.js")));

test("its types check", () => {
  const tsc = inRepository("www/node_modules/.bin/tsc");
  assert.equal(
    run(tsc, "--noEmit", "--strict", "--allowJs", "--checkJs", "--module", "nodenext", "main.js"),
    "",
  );
});

test("from a plain module script", async (t) => {
  const site = await serve(root);
  t.after(site.close);
  await checkPage(`${site.url}plain.html`);
});

test("in Vite's development server", async (t) => {
  const server = await vite.createServer({ root, logLevel: "error", server: { port: 0 } });
  t.after(() => server.close());
  await checkPage((await server.listen()).resolvedUrls.local[0]);
});

test("in Vite's build", async (t) => {
  await vite.build({ root, base: "./", logLevel: "error" });
  const site = await serve(join(root, "dist"));
  t.after(site.close);
  await checkPage(site.url);
});

async function checkBundle(t, name) {
  const site = await serve(root);
  t.after(site.close);
  await checkPage(`${site.url}${name}/index.html`);
}

test("in webpack's build", async (t) => {
  const output = { path: join(root, "webpack") };
  const options = { context: root, entry: "./webpack.js", mode: "production", performance: false, output };
  const { errors, warnings } = (await promisify(require("webpack"))(options)).toJson();
  assert.deepEqual([errors, warnings], [[], []]);
  await checkBundle(t, "webpack");
});

const esbuild = (main, outdir, platform) =>
  require("esbuild").build({
    absWorkingDir: root,
    entryPoints: { main, worker: "likeness/worker.js" },
    bundle: true,
    format: "esm",
    loader: { ".wasm": "file" },
    outdir,
    platform,
  });

test("in esbuild's build, for a page and for Node", async (t) => {
  await esbuild("esbuild.js", "esbuild", "browser");
  await checkBundle(t, "esbuild");
  await esbuild("esbuild-node.js", "told", "node");
  check(run(process.execPath, "told/main.js"));
  await esbuild("node.js", "untold", "node");
  assert.throws(() => run(process.execPath, "untold/main.js"), /give its address to setPaths/);
});
