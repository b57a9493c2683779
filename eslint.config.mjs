import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/", "console/"] },
  js.configs.recommended,
  {
    // Debian 12 has Node 18.
    languageOptions: { ecmaVersion: 2023, globals: globals.node },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  // These hand functions to a browser.
  { files: ["tests/e2e/console/**", "bench/console-cells.mjs"], languageOptions: { globals: globals.browser } },
];
