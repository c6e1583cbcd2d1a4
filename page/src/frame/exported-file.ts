/** The script of an exported HTML file. It draws the file's markdown as the page would. */

import "../styles/base.css";
import "../preview/text.css";
import "../preview/blocks.css";
import type { Mermaid } from "mermaid";
import { element } from "../ui/element";
import { layOutWith } from "../ui/markdown/diagram-layout";
import { embeds } from "../ui/markdown/embeds";
import { drawPaper } from "../ui/markdown/paper";

const bytesOf = (base64: string): Uint8Array<ArrayBuffer> =>
  Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));

async function loadMermaid(): Promise<Mermaid> {
  const packed = new Blob([bytesOf(document.querySelector("template")?.content.textContent ?? "")]);
  const code = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).text();
  const src = URL.createObjectURL(new Blob([code], { type: "text/javascript;charset=utf-8" }));
  await new Promise((onload, onerror) =>
    document.head.append(Object.assign(element("script", ""), { src, onload, onerror })),
  );
  return Reflect.get(window, "mermaid");
}

const images = new Map([...document.images].map((image) => [image.dataset.path, image.src]));
embeds.image = async (path) => {
  const [, type, base64] = /^data:(.*?);base64,(.*)/.exec(images.get(path) ?? "") ?? [];
  return base64 ? new Blob([bytesOf(base64)], { type }) : null;
};

let mermaid: Promise<Mermaid> | undefined;
let queue: Promise<unknown> = Promise.resolve();
embeds.layOut = (job) => {
  mermaid ??= loadMermaid();
  const turn = Promise.all([mermaid, queue]).then(
    ([loaded]) => layOutWith(loaded, job),
    () => ({ problem: "This browser cannot run the code that draws diagrams." }),
  );
  queue = turn;
  return turn;
};

drawPaper(document.body);
