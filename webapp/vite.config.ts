import { defineConfig } from "vite";

import { mattermostPlugin } from "./vite.plugin.ts";

export default defineConfig({
  base: "./", // so that the page works behind a proxy's path prefix
  plugins: [mattermostPlugin()],
  build: {
    outDir: "../helix_actors/web/static",
    emptyOutDir: true,
    assetsInlineLimit: 0, // the content security policy allows no data: font
    rolldownOptions: { checks: { moduleLevelDirective: false } }, // the icons say "use client"
    license: { fileName: "assets/licenses.txt" },
  },
});
