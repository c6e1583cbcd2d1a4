/** Builds what an exported HTML file carries in it. `channel/src/http/html_export.rs` puts that together. */

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build, type Plugin, type Rolldown } from "vite";

const { resolve } = createRequire(import.meta.url);
const MATH_STYLE = resolve("katex/dist/katex.min.css");

/** KaTeX offers each font in three formats, and every browser that runs the page takes the first. */
export const withOneFontFormat = (css: string): string =>
  css.replace(/,url\([^)]*\.(?:woff|ttf)\) format\([^)]*\)/g, "");

function mathStyle(): string {
  return withOneFontFormat(readFileSync(MATH_STYLE, "utf8")).replace(
    /url\((fonts\/[^)]*)\)/g,
    (_all, font) => {
      return `url(data:font/woff2;base64,${readFileSync(join(dirname(MATH_STYLE), font), "base64")})`;
    },
  );
}

const noMathAddress: Plugin = {
  name: "no-math-address",
  enforce: "pre",
  resolveId: (source) => (source.endsWith(".css?url") ? "\0no-address" : null),
  load: (id) => (id === "\0no-address" ? 'export default ""' : null),
};

/** As one script that needs no other, with its style sheet if it has one. */
async function bundled(file: string, name: string): Promise<Rolldown.RolldownOutput["output"]> {
  const entry = join(import.meta.dirname, "src/frame", file);
  const [built] = (await build({
    configFile: false,
    root: import.meta.dirname,
    logLevel: "error",
    plugins: [noMathAddress],
    build: { write: false, lib: { entry, name, cssFileName: name, formats: ["iife"] } },
  })) as [Rolldown.RolldownOutput];
  return built.output;
}

export const exportedFiles: Plugin = {
  name: "exported-files",
  async buildStart() {
    const emit = (name: string, source: string | Uint8Array): string =>
      this.emitFile({ type: "asset", fileName: `export/${name}`, source });
    for (const file of await bundled("exported-file.ts", "reader")) {
      // Neither may stand in a `script` element.
      if (file.type === "chunk") emit("reader.js", file.code.replace(/<(?=\/script|!--)/gi, "\\x3c"));
      else emit("reader.css", file.source);
    }
    const [colours] = await bundled("exported-colours.ts", "colours");
    emit("colour.js.gz", gzipSync(colours.code));
    emit("math.css", mathStyle());
    emit(
      "mermaid.js.gz",
      gzipSync(readFileSync(join(dirname(resolve("mermaid/package.json")), "dist/mermaid.min.js"))),
    );
  },
};
