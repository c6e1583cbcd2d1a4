/** Draws the visible lines, and only those. */

import { syntaxTree } from "@codemirror/language";
import { type EditorState, type Extension, Prec, type RangeSet } from "@codemirror/state";
import { BlockWrapper, Decoration, type DecorationSet, EditorView, ViewPlugin } from "@codemirror/view";
import { IterMode, type SyntaxNode } from "@lezer/common";
import { drawCode, drawFrontMatter, drawHeading, drawQuote, drawRule } from "./blocks";
import { Canvas, styled } from "./canvas";
import { highlightBlock } from "./highlight";
import { drawImage } from "./image";
import { delimitedAs, drawBackslash, drawEntity } from "./inline";
import { drawAddress, drawLink } from "./links";
import { drawListItem } from "./lists";
import type { Span } from "./marks";
import { drawRows } from "./rows";
import { looksDifferent } from "./spanning";
import { drawTable } from "./table";

/** Thousands of elements inside one another would stall the browser's layout. */
const INLINE_DEPTH = 10;

type Painter = (canvas: Canvas, node: SyntaxNode) => void;

const drawRaw: Painter = (canvas, node) => canvas.mark(node, styled("md-raw"));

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
  ["HTMLTag", drawRaw],
  ["Comment", drawRaw],
  ["CommentBlock", drawRaw],
  ["LinkReference", drawRaw],
]);

export function drawPreview(canvas: Canvas, frame: Span): void {
  canvas.frame(frame);
  let depth = 0;
  syntaxTree(canvas.state).iterate({
    ...frame,
    mode: IterMode.IgnoreMounts,
    enter(node): boolean {
      const { name } = node;
      PAINTERS.get(name)?.(canvas, node.node);
      if (name === "FencedCode") highlightBlock(canvas, node.node, frame);
      if (name === "Image" || name === "FencedCode" || depth === INLINE_DEPTH) return false;
      if (!node.type.is("Block")) depth++;
      return true;
    },
    leave(node): void {
      if (!node.type.is("Block")) depth--;
    },
  });
  drawRows(canvas);
}

export interface Drawing {
  readonly decorations: DecorationSet;
  readonly boxes: DecorationSet;
  readonly stacks: DecorationSet;
  readonly atoms: DecorationSet;
  readonly wrappers: RangeSet<BlockWrapper>;
}

type Style = (canvas: Canvas, frame: Span) => void;

export function draw(state: EditorState, visible: readonly Span[], style: Style): Drawing {
  const frames: { from: number; to: number }[] = [];
  for (const range of visible) {
    const [from, to] = [state.doc.lineAt(range.from).from, state.doc.lineAt(range.to).to];
    const last = frames.at(-1);
    if (last && from <= last.to + 1) last.to = to;
    else frames.push({ from, to });
  }
  const canvas = new Canvas(state);
  for (const frame of frames) style(canvas, frame);
  return {
    decorations: Decoration.set(canvas.decorations, true),
    boxes: Decoration.set(canvas.boxes, true),
    stacks: Decoration.set(canvas.stacks, true),
    atoms: Decoration.set(canvas.atoms, true),
    wrappers: BlockWrapper.set(canvas.wrappers, true),
  };
}

export function drawing(style: Style): Extension {
  const plugin = ViewPlugin.define((view) => ({
    drawn: draw(view.state, view.visibleRanges, style),
    update(update): void {
      if (update.docChanged || update.viewportChanged || looksDifferent(update.startState, update.state)) {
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
    EditorView.atomicRanges.of(layer("atoms")),
    EditorView.blockWrappers.of((view) => view.plugin(plugin)?.drawn.wrappers ?? BlockWrapper.set([])),
  ];
}
