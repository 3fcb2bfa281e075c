import { defineConfig } from "vite";

import { HOSTS_REACT } from "../vite.plugin.ts";

/** The tests build it, and give `--outDir`. The app runs on whichever React the page has loaded. */
export default defineConfig(({ mode }) => ({
  publicDir: "host/public",
  resolve: { alias: mode === "react-19" ? [] : HOSTS_REACT },
  build: {
    emptyOutDir: false,
    modulePreload: false,
    rolldownOptions: {
      input: mode === "react-19" ? "host/react-19.ts" : "host/main.ts",
      output: { entryFileNames: "[name].js", chunkFileNames: "[name].js" },
    },
  },
}));
