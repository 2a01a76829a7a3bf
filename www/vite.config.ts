import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { withModels, withServiceWorker } from "./scripts/plugins.ts";

const inRepository = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

export default defineConfig({
  base: "./",
  plugins: [
    withModels(inRepository("target/release"), { learned: "dinov2-small", outlines: "sam2.1-hiera-tiny" }),
    withServiceWorker(),
  ],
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
