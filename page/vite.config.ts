import { defineConfig, type Plugin } from "vite";

/**
 * The editor needs a few commands from lang-markdown. The list of code languages can load all of it,
 * HTML, CSS and JavaScript parsers included, and a shared module would bring those into the first load.
 */
const separateMarkdownSamples: Plugin = {
  name: "separate-markdown-samples",
  enforce: "pre",
  async resolveId(source, importer) {
    if (source !== "@codemirror/lang-markdown" || !importer?.includes("language-data")) return null;
    const found = await this.resolve(source, importer);
    return found && `${found.id}?samples`;
  },
};

export default defineConfig({
  logLevel: "warn",
  plugins: [separateMarkdownSamples],
  // As a module, the diagram worker loads each kind of diagram only when it meets one.
  worker: { format: "es" },
  build: {
    // The CSP allows no data: fonts or scripts.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
  },
});
