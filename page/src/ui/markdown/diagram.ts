/** Shows a Mermaid diagram in an element, in the colours of the moment. */

import { element } from "../element";
import type { DiagramJob, DiagramReply } from "./diagram-layout";
import { isDark, onThemeChange, themeVariables } from "./diagram-theme";
import { imageOf, notice, type Outcome, PictureCache, svgUrl } from "./picture";

/** It may give null, without the work, if the diagram is no longer wanted when its turn comes. */
export type LayOut = (job: DiagramJob, signal: AbortSignal) => Promise<DiagramReply | null>;

/** A wider diagram scrolls, since its labels could no longer be read. */
const SMALLEST_SCALE = 0.8;

const pictures = new PictureCache(100);

export const diagramHeight = (source: string): number => pictures.height(`${isDark()} ${source}`);

function show(frame: HTMLElement, source: string, outcome: Outcome): void {
  frame.ariaBusy = null;
  if ("problem" in outcome) {
    frame.replaceChildren(notice("This diagram cannot be drawn", outcome.problem));
    return;
  }
  const description = `Diagram: ${source.slice(0, 500)}`;
  const image = imageOf(outcome, description);
  image.style.setProperty("--smallest", `${outcome.width * SMALLEST_SCALE}px`);
  const button = element("button", "small md-enlarge", "Full screen");
  // In the editor, a press would put the caret into the source.
  button.onmousedown = (event) => event.preventDefault();
  button.onclick = (event) => {
    event.stopPropagation();
    void import("./zoom").then(({ enlarge }) => enlarge(outcome, description, frame.dataset.theme));
  };
  frame.replaceChildren(image, button);
}

export interface DiagramRequest {
  readonly source: string;
  readonly layOut: LayOut;
  /** Ends once the element is gone or shows something else. */
  readonly signal: AbortSignal;
  /** It was drawn late, and may have changed its height. */
  resized?(): void;
}

/** A former picture stays until the new one is ready. */
export function showDiagram(frame: HTMLElement, { source, layOut, signal, resized }: DiagramRequest): void {
  // A document's diagrams are drawn once, in the colours in which they are printed.
  const isOnPaper = frame.closest(".paper") !== null;
  if (isOnPaper) frame.dataset.theme = "light";
  const wantsDark = (): boolean => isDark() && !isOnPaper;
  function refresh(): void {
    const dark = wantsDark();
    const key = `${dark} ${source}`;
    const known = pictures.get(key);
    if (known) {
      show(frame, source, known);
      return;
    }
    frame.ariaBusy = "true";
    // Paper cannot wait, and the source says more than a promise.
    const waiting = isOnPaper ? element("pre", "", source) : notice("Diagram", "Drawing…");
    if (!frame.hasChildNodes()) frame.append(waiting);
    void layOut({ source, themeVariables: themeVariables(dark) }, signal).then((reply) => {
      if (!reply) return;
      const outcome =
        "svg" in reply ? { url: svgUrl(reply.svg), width: reply.width, height: reply.height } : reply;
      pictures.keep(key, outcome);
      if (signal.aborted || dark !== wantsDark()) return;
      show(frame, source, outcome);
      resized?.();
    });
  }
  onThemeChange(refresh, signal);
  refresh();
}
