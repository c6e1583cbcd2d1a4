/** The script of an exported HTML file. It draws the file's markdown as the page would. */

import "../styles/base.css";
import "../preview/preview.css";
import type { Mermaid } from "mermaid";
import { element } from "../ui/element";
import { layOutWith } from "../ui/markdown/diagram-layout";
import { type Embeds, embeds } from "../ui/markdown/embeds";
import { drawPaper } from "../ui/markdown/paper";

const bytesOf = (base64: string): Uint8Array<ArrayBuffer> =>
  Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));

/** Runs one of the file's packed scripts, each of which sets the global of its own name. */
async function load<Value>(name: "mermaid" | "colour"): Promise<Value> {
  const base64 = document.querySelector<HTMLTemplateElement>(`template#${name}`)?.content.textContent;
  const packed = new Blob([bytesOf(base64 ?? "")]);
  const code = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).text();
  const src = URL.createObjectURL(new Blob([code], { type: "text/javascript;charset=utf-8" }));
  await new Promise((onload, onerror) =>
    document.head.append(Object.assign(element("script", ""), { src, onload, onerror })),
  );
  return Reflect.get(window, name);
}

const images = new Map([...document.images].map((image) => [image.dataset.path, image.src]));
embeds.image = async (path) => {
  const [, type, base64] = /^data:(.*?);base64,(.*)/.exec(images.get(path) ?? "") ?? [];
  return base64 ? new Blob([bytesOf(base64)], { type }) : null;
};

let mermaid: Promise<Mermaid> | undefined;
let queue: Promise<unknown> = Promise.resolve();
embeds.layOut = (job) => {
  mermaid ??= load("mermaid");
  const turn = Promise.all([mermaid, queue]).then(
    ([loaded]) => layOutWith(loaded, job),
    () => ({ problem: "This browser cannot run the code that draws diagrams." }),
  );
  queue = turn;
  return turn;
};

let colour: Promise<Required<Embeds>["colour"]> | undefined;
embeds.colour = async (code, language) => {
  if (!language || language.toLowerCase() === "mermaid") return null;
  colour ??= load("colour");
  return (await colour)(code, language);
};

drawPaper(document.body);
