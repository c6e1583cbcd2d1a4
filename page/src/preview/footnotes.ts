/** Footnotes are numbered in the order in which they are referred to. Each stays where it was written. */

import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { Decoration } from "@codemirror/view";
import { IterMode, type SyntaxNode, Tree } from "@lezer/common";
import type { Span } from "../editor/marks";
import { labelOf } from "../text/markdown/spelling";
import { type DecorationBuilder, Glyphs } from "./builder";
import { ParserInput } from "./parser-input";
import { MOST_PARSED } from "./regions";

/** A reference or a footnote's own label, and how far into its branch of the tree it is. */
type Mention = { label: string; at: number; defines: boolean };
type Footnotes = { numbers: Map<string, number>; places: Map<string, number> };

/** Edits leave most of the tree's branches as they were, so each is searched once. */
const searched = new WeakMap<Tree, Mention[]>();
const gathered = new WeakMap<Tree, Footnotes>();

function mentionsIn(text: ParserInput, tree: Tree, start: number): Mention[] {
  const known = searched.get(tree);
  if (known) return known;
  const found: Mention[] = [];
  if (tree.children.every((child) => child instanceof Tree) && !tree.type.is("LeafBlock")) {
    for (const [index, child] of tree.children.entries()) {
      const offset = tree.positions[index] ?? 0;
      for (const each of mentionsIn(text, child, start + offset))
        found.push({ ...each, at: each.at + offset });
    }
  }
  if (tree.type.is("LeafBlock") || tree.type.name === "FootnoteLabel") {
    tree.cursor(IterMode.IgnoreMounts).iterate(({ name, from, to }) => {
      if (name !== "FootnoteReference" && name !== "FootnoteLabel") return;
      found.push({
        label: labelOf(text.read(start + from, start + to)),
        at: from,
        defines: name === "FootnoteLabel",
      });
    });
  }
  searched.set(tree, found);
  return found;
}

function footnotesOf(state: EditorState): Footnotes {
  const tree = syntaxTree(state);
  const known = gathered.get(tree);
  if (known) return known;
  const { numbers, places }: Footnotes = { numbers: new Map(), places: new Map() };
  const mentions = mentionsIn(new ParserInput(state), tree, 0);
  for (const { label, at, defines } of mentions) if (defines && !places.has(label)) places.set(label, at);
  for (const { label, defines } of mentions)
    if (!defines && places.has(label) && !numbers.has(label)) numbers.set(label, numbers.size + 1);
  gathered.set(tree, { numbers, places });
  return { numbers, places };
}

/** Where the footnote is that a `#^label` leads to. */
export const footnoteAt = (state: EditorState, url: string): number | undefined =>
  footnotesOf(state).places.get(url.slice(1));

/** A long plan is parsed only in part, so there the label stands for the number. */
function signOf(builder: DecorationBuilder, node: Span): string | undefined {
  const label = labelOf(builder.read(node));
  if (builder.state.doc.length > MOST_PARSED) return label.slice(1);
  return footnotesOf(builder.state).numbers.get(label)?.toString();
}

export function drawFootnoteReference(builder: DecorationBuilder, node: SyntaxNode): void {
  const sign = signOf(builder, node);
  if (!sign) return;
  const label = labelOf(builder.read(node));
  const place = footnotesOf(builder.state).places.get(label);
  const title = place === undefined ? "" : builder.text.rowAt(place).text.replace(/^.*?\]:\s*/, "");
  if (!builder.conceal(node, [node], false, new Glyphs(sign, "md-footnote-sign"))) return;
  const attributes = { title, role: "link", "data-url": `#${label}` };
  builder.mark(node, Decoration.mark({ class: "md-link md-link-ready", attributes, inclusive: true }));
}

export function drawFootnote(builder: DecorationBuilder, node: SyntaxNode): void {
  for (const row of builder.rowsOf(node)) {
    row.depth++;
    row.classes.push("md-footnote");
  }
  const label = node.firstChild;
  const sign = label && builder.rowAt(label.from) && signOf(builder, label);
  if (!label || !sign) return;
  const written = { from: label.from, to: Math.min(label.to + 2, node.to) };
  builder.conceal(written, [written], false, new Glyphs(`${sign}.`, "md-hanging"));
}
