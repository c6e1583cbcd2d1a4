/** Draws the visible lines, and only those. */

import { syntaxTree } from "@codemirror/language";
import { type EditorState, type Extension, Prec, type RangeSet } from "@codemirror/state";
import { BlockWrapper, Decoration, type DecorationSet, EditorView, ViewPlugin } from "@codemirror/view";
import { IterMode, type SyntaxNode } from "@lezer/common";
import { atomic } from "../editor/atomic";
import type { Span } from "../editor/marks";
import { drawCode, drawFrontMatter, drawHeading, drawQuote, drawRule } from "./blocks";
import { DecorationBuilder, styled } from "./builder";
import { drawFootnote, drawFootnoteReference } from "./footnotes";
import { highlightBlock } from "./highlight";
import { drawImage, imageSource } from "./image";
import { delimitedAs, drawBackslash, drawEntity } from "./inline";
import { drawAddress, drawLink } from "./links";
import { drawListItem } from "./lists";
import { drawMath } from "./rendered";
import { drawRows } from "./rows";
import { looksDifferent } from "./spanning";
import { drawTable } from "./table";
import { drawComment, drawTag } from "./tags";

/** Thousands of elements inside one another would stall the browser's layout. */
const INLINE_DEPTH = 10;

type Painter = (builder: DecorationBuilder, node: SyntaxNode) => void;

const drawRaw: Painter = (builder, node) => builder.mark(node, styled("md-raw"));

const PAINTERS = new Map<string, Painter>([
  ...[1, 2, 3, 4, 5, 6].map((level): [string, Painter] => [`ATXHeading${level}`, drawHeading]),
  ["SetextHeading1", drawHeading],
  ["SetextHeading2", drawHeading],
  ["HorizontalRule", drawRule],
  ["Blockquote", drawQuote],
  ["ListItem", drawListItem],
  ["Table", drawTable],
  ["FencedCode", drawCode],
  ["CodeBlock", drawCode],
  ["FrontMatter", drawFrontMatter],
  ["Emphasis", delimitedAs("em")],
  ["StrongEmphasis", delimitedAs("strong")],
  ["Strikethrough", delimitedAs("s")],
  ["InlineCode", delimitedAs("code")],
  ["Escape", drawBackslash],
  ["HardBreak", drawBackslash],
  ["Entity", drawEntity],
  ["Link", drawLink],
  ["URL", drawAddress],
  ["Image", drawImage],
  ["HTMLBlock", drawRaw],
  ["HTMLTag", drawTag],
  ["Comment", drawComment],
  ["Math", drawMath],
  ["MathBlock", drawRaw],
  ["FootnoteReference", drawFootnoteReference],
  ["Footnote", drawFootnote],
  ["CommentBlock", drawRaw],
  ["LinkReference", drawRaw],
]);

export function drawPreview(builder: DecorationBuilder, frame: Span): void {
  builder.frame(frame);
  let depth = 0;
  syntaxTree(builder.state).iterate({
    ...frame,
    mode: IterMode.IgnoreMounts,
    enter(node): boolean {
      const { name } = node;
      PAINTERS.get(name)?.(builder, node.node);
      if (name === "FencedCode") highlightBlock(builder, node.node, frame);
      if (name === "Image" || name === "FencedCode" || depth === INLINE_DEPTH) return false;
      if (!node.type.is("Block")) depth++;
      return true;
    },
    leave(node): void {
      if (!node.type.is("Block")) depth--;
    },
  });
  drawRows(builder);
}

export interface Drawing {
  readonly decorations: DecorationSet;
  readonly boxes: DecorationSet;
  readonly stacks: DecorationSet;
  readonly atoms: DecorationSet;
  readonly wrappers: RangeSet<BlockWrapper>;
}

type Style = (builder: DecorationBuilder, frame: Span) => void;

export function draw(state: EditorState, visible: readonly Span[], style: Style): Drawing {
  const frames: { from: number; to: number }[] = [];
  for (const range of visible) {
    const [from, to] = [state.doc.lineAt(range.from).from, state.doc.lineAt(range.to).to];
    const last = frames.at(-1);
    if (last && from <= last.to + 1) last.to = to;
    else frames.push({ from, to });
  }
  const builder = new DecorationBuilder(state);
  for (const frame of frames) style(builder, frame);
  return {
    decorations: Decoration.set(builder.decorations, true),
    boxes: Decoration.set(builder.boxes, true),
    stacks: Decoration.set(builder.stacks, true),
    atoms: Decoration.set(builder.atoms, true),
    wrappers: BlockWrapper.set(builder.wrappers, true),
  };
}

export function drawing(style: Style): Extension {
  const plugin = ViewPlugin.define((view) => ({
    drawn: draw(view.state, view.visibleRanges, style),
    update(update): void {
      const newImages = update.startState.facet(imageSource) !== update.state.facet(imageSource);
      if (
        update.docChanged ||
        update.viewportChanged ||
        newImages ||
        looksDifferent(update.startState, update.state)
      ) {
        this.drawn = draw(update.state, view.visibleRanges, style);
      }
    },
  }));
  const layer = (name: Exclude<keyof Drawing, "wrappers">) => (view: EditorView) =>
    view.plugin(plugin)?.drawn[name] ?? Decoration.none;
  return [
    plugin,
    // Outside the app's marks, so that a suggestion's colours win over those of links and code.
    Prec.lowest(EditorView.decorations.of(layer("decorations"))),
    Prec.lowest([
      EditorView.outerDecorations.of(layer("boxes")),
      EditorView.outerDecorations.of(layer("stacks")),
    ]),
    atomic(layer("atoms")),
    EditorView.blockWrappers.of((view) => view.plugin(plugin)?.drawn.wrappers ?? BlockWrapper.set([])),
  ];
}
