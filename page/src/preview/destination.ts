/** Where a link or an image points. */

import { syntaxTree } from "@codemirror/language";
import { type SyntaxNode, Tree } from "@lezer/common";
import { halfHolding, type Span, textWithHalf } from "../editor/marks";
import { addressOf, labelOf } from "../text/markdown/spelling";
import type { DecorationBuilder } from "./builder";

type Definitions = ReadonlyMap<string, string>;

const NONE: Definitions = new Map();
/** Edits leave most of the tree's branches as they were, so each is searched once. */
const searched = new WeakMap<Tree, Definitions>();

/** An address as it would stand if the suggestions in it were accepted. */
function address(builder: DecorationBuilder, url: Span): string {
  const place = builder.text.span(url);
  return addressOf(textWithHalf(builder.state, place, halfHolding(builder.text.marks, place) ?? "new"));
}

function definitionsIn(builder: DecorationBuilder, tree: Tree, start: number): Definitions {
  const isDefinition = tree.type.name === "LinkReference";
  if (!isDefinition && !tree.type.isTop && !tree.type.isAnonymous) return NONE;
  const known = searched.get(tree);
  if (known) return known;
  const found = new Map<string, string>();
  if (isDefinition) {
    const [label, url] = ["LinkLabel", "URL"].map((name) => tree.topNode.getChild(name));
    const placed = (node: Span): Span => ({ from: start + node.from, to: start + node.to });
    if (label && url) found.set(labelOf(builder.read(placed(label))), address(builder, placed(url)));
  }
  tree.children.forEach((child, index) => {
    if (!(child instanceof Tree)) return;
    for (const [label, url] of definitionsIn(builder, child, start + (tree.positions[index] ?? 0))) {
      if (!found.has(label)) found.set(label, url);
    }
  });
  searched.set(tree, found.size > 0 ? found : NONE);
  return found;
}

export interface Destination {
  readonly url: string;
  /** The words between the first pair of brackets. */
  readonly words: Span;
}

/** Null for brackets that point nowhere, which are plain text. */
export function destinationOf(builder: DecorationBuilder, node: SyntaxNode): Destination | null {
  const [open, close, parenthesis] = node.getChildren("LinkMark");
  if (!open || !close) return null;
  const words = { from: open.to, to: close.from };
  if (parenthesis) {
    const url = node.getChildren("URL").find(({ from }) => from >= parenthesis.to);
    return { url: url ? address(builder, url) : "", words };
  }
  const label = node.getChild("LinkLabel");
  const name = label && label.to - label.from > 2 ? label : { from: words.from - 1, to: close.to };
  const url = definitionsIn(builder, syntaxTree(builder.state), 0).get(labelOf(builder.read(name)));
  return url === undefined ? null : { url, words };
}
