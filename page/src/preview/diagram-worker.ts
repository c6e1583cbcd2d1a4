/** Lays diagrams out off the page's thread, where no diagram can hold up typing. */

import mermaid from "mermaid";
import type { DiagramJob, DiagramReply } from "./diagram-queue";

async function render({ source, themeVariables }: DiagramJob): Promise<DiagramReply> {
  try {
    mermaid.initialize({
      securityLevel: "stricter",
      theme: "base",
      themeVariables,
    });
    const { svg, width, height } = await mermaid.render("diagram", source);
    return { svg, width, height };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return { problem: message.split("\n", 1)[0] ?? message };
  }
}

addEventListener("message", async (event: MessageEvent<DiagramJob>) => postMessage(await render(event.data)));
