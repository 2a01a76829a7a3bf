import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const inRepository = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

export default defineConfig({
  base: "./",
  // The page uses the package as it is published.
  resolve: { alias: { likeness: inRepository("pkg/index.js") } },
  worker: { format: "es" },
  build: {
    outDir: inRepository("dist"),
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: false,
    target: ["chrome123", "firefox128", "safari17.5"],
  },
});
