import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const REACT_17 = [
  ...[
    "Component",
    "Fragment",
    "Suspense",
    "lazy",
    "memo",
    "createContext",
    "useCallback",
    "useContext",
  ],
  ...["useEffect", "useLayoutEffect", "useMemo", "useReducer", "useRef", "useState"],
];

export default defineConfig(
  {
    files: ["**/*.{ts,tsx}"],
    extends: [
      js.configs.recommended,
      typescript.configs.strictTypeChecked,
      hooks.configs.flat.recommended,
    ],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  {
    // These also run inside other pages, on the host's React.
    files: ["src/{council,diff,operator,order,tree,ui}/**"],
    rules: {
      "no-restricted-globals": [
        "error",
        "localStorage",
        "location",
        "history",
        "fetch",
        "WebSocket",
      ],
      "no-restricted-imports": [
        "error",
        {
          paths: [{ name: "react", allowImportNames: REACT_17, allowTypeImports: true }],
          patterns: ["**/room/**", "**/session/**", "**/markdown/**", "react-dom*"],
        },
      ],
    },
  },
);
