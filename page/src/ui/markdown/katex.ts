import katex from "katex";
import sheet from "katex/dist/katex.min.css?url";

// An exported file has the style sheet in it, and no address for it.
if (sheet)
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: sheet }));

/** A formula with a mistake is shown as it was written, with the mistake as its title. */
export function typeset(frame: HTMLElement, tex: string, displayMode: boolean): void {
  try {
    katex.render(tex, frame, { displayMode, strict: "ignore", trust: false, maxSize: 30 });
    frame.removeAttribute("title");
  } catch (error) {
    frame.replaceChildren(Object.assign(document.createElement("code"), { textContent: tex }));
    frame.title = error instanceof Error ? error.message : "";
  }
}
