/** HTML inside a line. Its words stay editor text, and of a tag only the name and an address are used. */

import { Decoration, WidgetType } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { drawnTag, tagName, unescaped } from "../text/markdown/spelling";
import { type DecorationBuilder, element, Glyphs, styled } from "./builder";
import { drawFigure } from "./image";
import { markLink } from "./links";

const STYLES = /^(?:b|code|em|i|kbd|mark|q|s|samp|small|strike|strong|sub|sup|tt|u|var)$/;
/** How many nodes may lie between a tag and its end. */
const FURTHEST = 200;

class LineBreak extends WidgetType {
  override get lineBreaks(): number {
    return 1;
  }

  toDOM(): HTMLElement {
    return element("span", "md-break");
  }
}

const lineBreak = new LineBreak();
/** An agent reads a comment, so a person should be able to tell that there is one. */
export const commentSign = new Glyphs("", "md-comment");

function attribute(tag: string, name: string): string {
  const all = [...tag.matchAll(/\s([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/g)];
  const [, , double, single, bare] = all.find((found) => found[1]?.toLowerCase() === name) ?? [];
  return unescaped(double ?? single ?? bare ?? "");
}

/** The sibling that closes the element which a node leaves open. */
export function closingOf(builder: DecorationBuilder, opening: SyntaxNode, name: string): SyntaxNode | null {
  const tags = new RegExp(`<(/?)${name}[\\s>]`, "gi");
  let [open, node]: [number, SyntaxNode | null] = [0, opening];
  for (let steps = 0; node && steps < FURTHEST; steps++, node = node.nextSibling) {
    if (node.name !== opening.name) continue;
    for (const [, slash] of builder.read(node).matchAll(tags)) open += slash ? -1 : 1;
    if (open <= 0) return node;
  }
  return null;
}

export function drawTag(builder: DecorationBuilder, node: SyntaxNode): void {
  const written = builder.read(node);
  const name = tagName(written);
  if (!name) builder.mark(node, styled("md-raw"));
  else if (name === "br") builder.conceal(node, [node], false, lineBreak);
  else if (name === "img") {
    const [url = "", description = "", width = ""] = ["src", "alt", "width"].map((each) =>
      attribute(written, each),
    );
    drawFigure(builder, node, { url, description, width });
  } else if (written[1] !== "/") {
    const closing = closingOf(builder, node, name);
    if (!closing) return;
    const drawn = builder.conceal({ from: node.from, to: closing.to }, [node, closing]);
    const [words, url, tag] = [
      { from: node.to, to: closing.from },
      attribute(written, "href"),
      drawnTag(name),
    ];
    if (name === "a" && url) markLink(builder, words, url, drawn);
    else if (STYLES.test(tag))
      builder.mark(words, Decoration.mark({ tagName: tag, class: `md-inline md-${tag}` }));
    else if (name === "li" && drawn) builder.mark(words, styled("md-li"));
  }
}

export function drawComment(builder: DecorationBuilder, node: SyntaxNode): void {
  builder.conceal(node, [node], false, commentSign);
}
