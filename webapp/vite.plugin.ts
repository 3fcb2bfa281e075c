import { build, type Plugin } from "vite";

/** React is Mattermost's own. */
export const HOSTS_REACT = [
  { find: /^react$/, replacement: "/src/plugin/react/index.ts" },
  { find: "react/jsx-runtime", replacement: "/src/plugin/react/jsx-runtime.ts" },
];

/** Once the page is written, builds the Mattermost plugin into `plugin/` beside it. */
export function mattermostPlugin(): Plugin {
  return {
    name: "mattermost-plugin",
    async writeBundle({ dir = "" }) {
      const { root, logLevel } = this.environment.getTopLevelConfig();
      await build({
        configFile: false,
        root,
        logLevel,
        base: "./",
        resolve: { alias: HOSTS_REACT },
        plugins: [loader(root)],
        build: {
          outDir: `${dir}/plugin`,
          emptyOutDir: true,
          assetsDir: "",
          cssCodeSplit: false,
          modulePreload: false,
          license: { fileName: "licenses.txt" },
          rolldownOptions: {
            input: "src/plugin/start.tsx",
            preserveEntrySignatures: "allow-extension",
            checks: { moduleLevelDirective: false },
          },
        },
      });
    },
  };
}

/** Writes `main.js`, and moves the styles into it, since no page links to them. */
function loader(root: string): Plugin {
  return {
    name: "loader",
    enforce: "post",
    async generateBundle(_, bundle) {
      const files = Object.values(bundle);
      const start = files.find((file) => file.type === "chunk" && file.isEntry);
      const styles = files.find(({ fileName }) => fileName.endsWith(".css"));
      if (!start || styles?.type !== "asset") return this.error("the plugin is incomplete");
      Reflect.deleteProperty(bundle, styles.fileName);
      const template = await this.fs.readFile(`${root}/src/plugin/main.js`, { encoding: "utf8" });
      const source = template
        .replace("__START__", start.fileName)
        .replace('"__STYLES__"', () => JSON.stringify(styles.source));
      this.emitFile({ type: "asset", fileName: "main.js", source });
    },
  };
}
