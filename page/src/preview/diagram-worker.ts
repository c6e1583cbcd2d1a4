/** Lays diagrams out off the page's thread, where no diagram can hold up typing. */

import mermaid from "mermaid";
import { type DiagramJob, layOutWith } from "../ui/markdown/diagram-layout";

addEventListener("message", async ({ data }: MessageEvent<DiagramJob>) =>
  postMessage(await layOutWith(mermaid, data)),
);
