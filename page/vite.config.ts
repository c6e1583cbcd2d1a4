import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin, type Rolldown } from "vite";
import { exportedFiles, withOneFontFormat } from "./vite.export.ts";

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

const oneFontFormat: Plugin = {
  name: "one-font-format",
  enforce: "pre",
  transform: (code, id) => (id.includes("katex.min.css") ? withOneFontFormat(code) : null),
};

/** What a plan's page needs before it can draw, and what every plan's page loads right after. */
const FIRST = ["index", "PlanPage"];
const FOLLOWING = ["surroundings", "Markdown", "writing", "Attention"];

function withImports(bundle: Rolldown.OutputBundle, names: string[]): Rolldown.OutputChunk[] {
  const chunks = Object.values(bundle).filter((file) => file.type === "chunk");
  const found = new Set(chunks.filter(({ name }) => names.includes(name)));
  if (found.size < names.length) throw new Error(`Each of ${names} needs a script of its own`);
  for (const { imports } of found) {
    for (const chunk of chunks) if (imports.includes(chunk.fileName)) found.add(chunk);
  }
  return [...found];
}

const quickFirstLoad: Plugin = {
  name: "quick-first-load",
  // The editor is apart so that the first script can join meanwhile, but it is fetched along with it.
  transformIndexHtml: (html, { bundle = {} }) =>
    withImports(bundle, FIRST)
      .filter(({ fileName }) => !html.includes(fileName))
      .map(({ fileName }) => ({
        tag: "link",
        injectTo: "head",
        attrs: { rel: "modulepreload", crossorigin: true, href: `/${fileName}` },
      })),
  generateBundle: {
    order: "post",
    handler(_options, bundle) {
      const pack = (fileName: string, content: string | Uint8Array): string =>
        this.emitFile({ type: "asset", fileName: `${fileName}.gz`, source: gzipSync(content, { level: 9 }) });
      for (const { fileName, code } of withImports(bundle, [...FIRST, ...FOLLOWING])) pack(fileName, code);
      for (const file of Object.values(bundle)) {
        if (file.type === "asset" && /^assets.*\.css$/.test(file.fileName)) pack(file.fileName, file.source);
      }
    },
  },
};

export default defineConfig({
  logLevel: "warn",
  plugins: [separateMarkdownSamples, oneFontFormat, exportedFiles, quickFirstLoad],
  // As a module, the diagram worker loads each kind of diagram only when it meets one.
  worker: { format: "es" },
  build: {
    // The CSP allows no data: fonts or scripts.
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
  },
});
