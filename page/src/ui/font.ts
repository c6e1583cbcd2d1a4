/** Fetches the Latin part of the page's font before any text asks for it. */
export function loadFont(style: "normal" | "italic"): void {
  // Without a sample the browser takes a space, which is in the part for every script.
  document.fonts.load(`${style} 1em "Inter Variable"`, "e").catch(() => {});
}
