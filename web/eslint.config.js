// Lint rules for all of the project's JavaScript. ESLint runs from the top of the workspace.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".tools", "dist", "target"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["crates/**", "web/js/**", "web/bench/**", "web/tests/**"], languageOptions: { globals: globals.browser } },
  { files: ["crates/**", "web/js/bundle.js", "web/bench/**", "web/tests/**"], languageOptions: { globals: globals.nodeBuiltin } },
];
