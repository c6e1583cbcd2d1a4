/** Serves what the page is compared with: a bare CodeMirror at `/`, and a page with no script at `/static`. */

import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";

const STATIC = '<!doctype html><div class="cm-content" contenteditable="true">The first word</div>';
/** As the channel serves its own. */
const SCRIPT_HEADERS = {
  "content-type": "text/javascript",
  "content-encoding": "gzip",
  "cache-control": "public, max-age=31536000, immutable",
};

export async function serveBare(folder: string, plan: string): Promise<{ url: string; close(): void }> {
  const cwd = fileURLToPath(new URL("../../page", import.meta.url));
  await promisify(execFile)("npx", ["vite", "build", "bare", "--outDir", folder], { cwd });
  const [script = ""] = await readdir(join(folder, "assets"));
  const files: Record<string, string | Buffer> = {
    "/": await readFile(join(folder, "index.html")),
    [`/assets/${script}`]: gzipSync(await readFile(join(folder, "assets", script))),
    "/plan.md": plan,
    "/static": STATIC,
  };
  const server = createServer(({ url = "/" }, response) => {
    response
      .writeHead(200, url.endsWith(".js") ? SCRIPT_HEADERS : { "content-type": "text/html" })
      .end(files[url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close: () => server.close() };
}
