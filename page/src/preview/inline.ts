/** Emphasis, inline code, escapes and entities. */

import { Decoration } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { meaningOfEntity } from "../text/markdown/spelling";
import { type DecorationBuilder, Glyphs } from "./builder";

/** Draws text between two delimiters as an element. */
export function delimitedAs(tagName: string): (builder: DecorationBuilder, node: SyntaxNode) => void {
  const style = Decoration.mark({ tagName, class: `md-inline md-${tagName}` });
  return (builder, node) => {
    const { firstChild, lastChild } = node;
    builder.mark(node, style);
    if (firstChild && lastChild) builder.conceal(node, [firstChild, lastChild]);
  };
}

/** An escape, or a hard break written with a backslash. */
export function drawBackslash(builder: DecorationBuilder, node: SyntaxNode): void {
  const backslash = { from: node.from, to: node.from + 1 };
  if (builder.read(backslash) === "\\") builder.conceal(node, [backslash]);
}

export function drawEntity(builder: DecorationBuilder, node: SyntaxNode): void {
  if (builder.isEdited(node) || builder.isSuggested(node, node)) return;
  const entity = builder.read(node);
  const meaning = meaningOfEntity(entity);
  if (meaning && meaning !== entity) builder.hide(node, new Glyphs(meaning));
}
