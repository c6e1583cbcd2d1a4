/** Lays one diagram out: in a worker for the page, and in an exported file itself. */

import type { Mermaid } from "mermaid";

export interface DiagramJob {
  readonly source: string;
  readonly themeVariables: Record<string, string | boolean>;
}

export type DiagramReply = { svg: string; width: number; height: number } | { problem: string };

export async function layOutWith(
  mermaid: Mermaid,
  { source, themeVariables }: DiagramJob,
): Promise<DiagramReply> {
  try {
    mermaid.initialize({ startOnLoad: false, securityLevel: "stricter", theme: "base", themeVariables });
    const { svg, width, height } = await mermaid.render("diagram", source);
    return { svg, width, height };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return { problem: message.split("\n", 1)[0] ?? message };
  }
}
