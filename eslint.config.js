import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

const nodeGlobals = ["Buffer", "URL", "__dirname", "clearInterval", "clearTimeout", "console", "process", "setInterval", "setTimeout"];

export default defineConfig(
  // The page has its own configuration.
  globalIgnores(["bin", "**/dist", "ui"]),
  js.configs.recommended,
  {
    files: ["**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    // Scripts that Node runs in containers.
    files: ["{backend,e2e}/**/*.{js,cjs,mjs}"],
    languageOptions: { globals: Object.fromEntries(nodeGlobals.map((name) => [name, "readonly"])) },
  },
);
