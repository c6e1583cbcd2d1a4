/** A plan as a document to read or print: the body of an exported file. */

import { drawInto } from "./Markdown";
import "./paper.css";

/** Draws each text again from its markdown. Gives the function that lets go of them. */
export function drawPaper(root: Element): () => void {
  const frames = [...root.querySelectorAll<HTMLElement>("[data-markdown]")];
  for (const frame of frames) {
    frame.replaceChildren();
    frame.classList.remove("prose");
    const as = frame.localName === "blockquote" ? "quote" : "blocks";
    drawInto(frame, { text: frame.dataset.markdown ?? "", as });
  }
  // Paper cannot be clicked.
  const openAll = (): void => {
    for (const details of root.querySelectorAll("details")) details.open = true;
  };
  addEventListener("beforeprint", openAll);
  if (root !== document.body) openAll();
  return () => {
    removeEventListener("beforeprint", openAll);
    for (const frame of frames) drawInto(frame, null);
  };
}
