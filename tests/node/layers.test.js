// The core keeps to the layers in docs/architecture.md, and no files import each other in a circle.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { test } from "node:test";
import { inRepository } from "./support.js";

/** Each module's code by its path, such as `flow::lut`, without comments or unit tests. The crate's root is "". */
const modules = new Map(
  readdirSync(inRepository("src"), { recursive: true })
    .filter((file) => file.endsWith(".rs") && !file.startsWith(`bin${sep}`))
    .map((file) => [
      file
        .split(sep)
        .join("::")
        .replace(/(^lib|::mod)?\.rs$/, ""),
      readFileSync(inRepository(`src/${file}`), "utf8")
        .split("\n#[cfg(test)]\nmod ")[0]
        .replace(/\/\/.*/g, ""),
    ]),
);

const within = (module, name) => (module ? `${module}::${name}` : name);
const parentOf = (module) => module.split("::").slice(0, -1).join("::");

/** `a::{b, c::{d}}` as `a::b` and `a::c::d`. */
function flattened(tree) {
  const innermost = /([\w:]*)\{([^{}]*)\}/;
  let paths = tree.replace(/ as \w+/g, "").replace(/\s/g, "");
  while (innermost.test(paths))
    paths = paths.replace(innermost, (_, prefix, names) =>
      names
        .split(",")
        .filter(Boolean)
        .map((name) => prefix + name),
    );
  return paths.split(",");
}

const usedIn = (code, visibility = "") =>
  [...code.matchAll(new RegExp(`${visibility}\\buse ([^;]+);`, "g"))].flatMap(([, tree]) => flattened(tree));

/** The module that defines what a path names, through any re-exports. */
function resolve(from, path) {
  let module = from;
  for (const name of path.split("::")) {
    if (name === "crate") module = "";
    else if (name === "super") module = parentOf(module);
    else if (modules.has(within(module, name))) module = within(module, name);
    else if (name !== "self") {
      const source = usedIn(modules.get(module)).find(
        (other) => other !== path && other.endsWith(`::${name}`),
      );
      return source && module !== from ? resolve(module, source) : module;
    }
  }
  return module;
}

const imports = new Map(
  [...modules].map(([module, code]) => {
    const inline = code.replace(/\buse [^;]+;/g, "").match(/(?<!\(|\$)\b(crate|super)::[\w:]+/g) ?? [];
    const paths = [...usedIn(code), ...inline];
    return [module, new Set(paths.map((path) => resolve(module, path)).filter((other) => other !== module))];
  }),
);

test("a module imports only from its own row and those above", () => {
  const rows = readFileSync(inRepository("docs/architecture.md"), "utf8").match(/^\| `[^|]+/gm);
  const rowOf = (module) => rows.findIndex((row) => new RegExp(`\`${module.split("::")[0]}/?\``).test(row));
  const inCore = [...imports].filter(([module]) => module);
  assert.deepEqual(
    inCore.map(([module]) => module).filter((module) => rowOf(module) < 0),
    [],
  );
  const upwards = inCore.flatMap(([module, others]) =>
    [...others].filter((other) => rowOf(other) > rowOf(module)).map((other) => `${module} uses ${other}`),
  );
  assert.deepEqual(upwards, []);
});

test("no files import each other in a circle", () => {
  assert.ok(imports.get("transport::solve").has("transport::problem"), "re-exports are followed");
  const [circles, cleared] = [[], new Set()];
  function visit(module, trail) {
    if (trail.includes(module)) circles.push([...trail.slice(trail.indexOf(module)), module].join(" → "));
    else if (!cleared.has(module)) {
      // A folder's mod.rs may hold the types that its files share.
      const others = [...imports.get(module)].filter((other) => !module.startsWith(within(other, "")));
      for (const other of others) visit(other, [...trail, module]);
      cleared.add(module);
    }
  }
  for (const module of modules.keys()) visit(module, []);
  assert.deepEqual(circles, []);
});
