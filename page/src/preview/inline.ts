/** Emphasis, inline code, escapes and entities. */

import { Decoration } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { type Canvas, Glyphs } from "./canvas";

/** Draws text between two delimiters as an element. */
export function delimitedAs(tagName: string): (canvas: Canvas, node: SyntaxNode) => void {
  const style = Decoration.mark({ tagName, class: `md-inline md-${tagName}` });
  return (canvas, node) => {
    const { firstChild, lastChild } = node;
    canvas.mark(node, style);
    if (firstChild && lastChild) canvas.conceal(node, [firstChild, lastChild]);
  };
}

/** An escape, or a hard break written with a backslash. */
export function drawBackslash(canvas: Canvas, node: SyntaxNode): void {
  const backslash = { from: node.from, to: node.from + 1 };
  if (canvas.read(backslash) === "\\") canvas.conceal(node, [backslash]);
}

export function drawEntity(canvas: Canvas, node: SyntaxNode): void {
  if (canvas.isEdited(node) || canvas.isSuggested(node, node)) return;
  const entity = canvas.read(node);
  const meaning = new DOMParser().parseFromString(entity, "text/html").body.textContent;
  if (meaning && meaning !== entity) canvas.hide(node, new Glyphs(meaning));
}
