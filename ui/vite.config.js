import { defineConfig } from "vite";

// Docker Desktop loads the page from a file: origin, where a browser refuses module scripts.
const classicScript = {
  name: "classic-script",
  transformIndexHtml: { order: "post", handler: (html) => html.replace('type="module" crossorigin', "defer") },
};

export default defineConfig({
  base: "./",
  plugins: [classicScript],
  build: {
    outDir: "../extension/dist/page",
    emptyOutDir: true,
    modulePreload: false,
    chunkSizeWarningLimit: 700,
    rolldownOptions: { checks: { moduleLevelDirective: false }, output: { format: "iife" } },
  },
});
