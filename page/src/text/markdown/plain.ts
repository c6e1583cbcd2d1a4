import type { SyntaxNode } from "@lezer/common";
import { meaningOfEntity, tagName } from "./spelling";

/** The content of inline code, without its backticks and padding. */
export const codeIn = (written: string): string =>
  written
    .replace(/^`+|`+$/g, "")
    .replace(/\n[ \t]*/g, " ")
    .replace(/^ (.*\S.*) $/, "$1");

/** The words that are drawn for a node. `isLink` tells whether a pair of brackets leads anywhere. */
export function plainText(text: string, node: SyntaxNode, isLink: (node: SyntaxNode) => boolean): string {
  const written = text.slice(node.from, node.to);
  if (node.name === "InlineCode") return codeIn(written);
  if (node.name === "Escape") return written.slice(1);
  if (node.name === "Entity") return meaningOfEntity(written);
  if (node.name === "HTMLTag") return tagName(written) ? "" : written;
  if (node.name === "Math") return written;
  if (node.name === "Comment" || node.name.endsWith("Mark")) return "";
  const isBracketed = node.name === "Link" || node.name === "Image";
  if (isBracketed && !isLink(node)) return written;
  const end = (isBracketed ? node.getChildren("LinkMark")[1]?.from : null) ?? node.to;
  let [words, at] = ["", node.from];
  for (let child = node.firstChild; child && child.from < end; child = child.nextSibling) {
    words += text.slice(at, child.from) + plainText(text, child, isLink);
    at = child.to;
  }
  return words + text.slice(at, end);
}
