import js from "@eslint/js";
import globals from "globals";

const WEB = "src/http/console/web/**";

export default [
  { ignores: ["target/", "**/.venv/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-lines": ["error", 250],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { ignores: [WEB], languageOptions: { globals: globals.node } },
  // The tests hand functions to the page.
  { files: [WEB, "tests/console/**"], languageOptions: { globals: globals.browser } },
  {
    files: [WEB],
    rules: {
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Build elements with h(), so that names stay text.",
        })),
      ],
    },
  },
];
