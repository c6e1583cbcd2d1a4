/** Colours code, and in source view the markdown too. */

import { syntaxTree } from "@codemirror/language";
import { highlightTree, tagHighlighter, tags } from "@lezer/highlight";
import { type Canvas, styled } from "./canvas";
import type { Span } from "./marks";

const highlighter = tagHighlighter([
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

export function highlight(canvas: Canvas, span: Span): void {
  const style = (from: number, to: number, classes: string): void =>
    canvas.mark({ from, to }, styled(classes));
  if (span.from < span.to) highlightTree(syntaxTree(canvas.state), highlighter, style, span.from, span.to);
}
