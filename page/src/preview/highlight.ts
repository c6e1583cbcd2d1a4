/** Colours code, and in source view the markdown too. */

import { syntaxTree } from "@codemirror/language";
import type { SyntaxNode } from "@lezer/common";
import { highlightTree, tagHighlighter, tags } from "@lezer/highlight";
import type { Span } from "../editor/marks";
import { type DecorationBuilder, styled } from "./builder";

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.operatorKeyword, tags.tagName], class: "md-tok-keyword" },
  { tag: [tags.string, tags.regexp, tags.attributeValue, tags.inserted], class: "md-tok-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], class: "md-tok-value" },
  { tag: [tags.typeName, tags.className, tags.namespace, tags.standard(tags.name)], class: "md-tok-type" },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.macroName],
    class: "md-tok-call",
  },
  { tag: [tags.propertyName, tags.attributeName], class: "md-tok-property" },
  { tag: [tags.comment, tags.meta, tags.contentSeparator, tags.labelName], class: "md-tok-quiet" },
  { tag: tags.deleted, class: "md-tok-deleted" },
  { tag: [tags.heading, tags.strong], class: "md-tok-strong" },
  { tag: tags.emphasis, class: "md-tok-emphasis" },
  { tag: tags.strikethrough, class: "md-tok-struck" },
  { tag: tags.url, class: "md-tok-call" },
]);

/** From the block, since from the root the highlighter would step through every block before it. */
export function highlightBlock(builder: DecorationBuilder, block: SyntaxNode, frame: Span): void {
  const { from: start } = block;
  const style = (from: number, to: number, classes: string): void =>
    builder.mark({ from: start + from, to: start + to }, styled(classes));
  highlightTree(
    block.toTree(),
    highlighter,
    style,
    Math.max(0, frame.from - start),
    Math.min(block.to, frame.to) - start,
  );
}

export function drawSource(builder: DecorationBuilder, frame: Span): void {
  syntaxTree(builder.state).iterate({
    ...frame,
    enter(node): boolean {
      if (node.type.is("BlockContext")) return true;
      highlightBlock(builder, node.node, frame);
      return false;
    },
  });
}
