/** Mermaid diagrams. The picture stands in place of the source, or below it while that is edited. */

import { syntaxTree } from "@codemirror/language";
import type { Range } from "@codemirror/state";
import { Decoration, type EditorView, WidgetType } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { type Half, halfHolding, marksAt, overlaps, type Span, textWithHalf } from "../editor/marks";
import { diagramHeight, showDiagram } from "../ui/markdown/diagram";
import { measureAgain } from "./anchoring";
import { type DecorationBuilder, element } from "./builder";
import { isEdited } from "./caret";
import { layOutInWorker } from "./diagram-queue";

const CAPTIONS: Record<Half, string> = { old: "Now", new: "As suggested" };

export const fenceLabel = Decoration.line({ class: "md-diagram-label md-box-bottom" });
/** A slower, older rendering must not replace the diagram that a frame should show. */
const showing = new WeakMap<HTMLElement, AbortController>();

class Diagram extends WidgetType {
  constructor(
    private readonly source: string,
    private readonly half: Half | null,
  ) {
    super();
  }

  override eq(other: Diagram): boolean {
    return other.source === this.source && other.half === this.half;
  }

  override get estimatedHeight(): number {
    return diagramHeight(this.source);
  }

  toDOM(view: EditorView): HTMLElement {
    const frame = element("span", "md-diagram");
    frame.addEventListener("click", () => {
      const position = view.posAtDOM(frame);
      let fence = syntaxTree(view.state).resolve(position, -1);
      while (fence.name !== "FencedCode" && fence.parent) fence = fence.parent;
      const anchor = fence.type.isTop ? position : view.state.doc.lineAt(fence.to).from - 1;
      view.dispatch({ selection: { anchor }, userEvent: "select" });
      view.focus();
    });
    this.updateDOM(frame, view);
    return frame;
  }

  override updateDOM(frame: HTMLElement, view: EditorView): boolean {
    this.destroy(frame);
    const shown = new AbortController();
    showing.set(frame, shown);
    if (this.half) frame.dataset.caption = CAPTIONS[this.half];
    else delete frame.dataset.caption;
    const resized = (): void => measureAgain(view, frame);
    showDiagram(frame, { source: this.source, layOut: layOutInWorker, signal: shown.signal, resized });
    return true;
  }

  override destroy(frame: HTMLElement): void {
    showing.get(frame)?.abort();
  }
}

/** A stretch of a block, without the indentation and the quote marks that stand before the block. */
export function sourceOf({ state, text }: DecorationBuilder, block: Span, part: Span, half: Half): string {
  const column = block.from - text.rowAt(block.from).from;
  return textWithHalf(state, part, half).replace(new RegExp(`^[ \\t>]{0,${column}}`, "gm"), "");
}

export function drawDiagram(builder: DecorationBuilder, node: SyntaxNode): Range<Decoration>[] {
  const info = node.getChild("CodeInfo");
  const [open, close] = node.getChildren("CodeMark");
  if (!info || !open || !close || !/^mermaid\b/i.test(builder.read(info))) return [];
  const { state, text } = builder;
  const [top, bottom] = [state.doc.lineAt(open.from), state.doc.lineAt(close.from)];
  if (top.to + 1 >= bottom.from) return [];

  const whole = text.span(node);
  const body = { from: top.to + 1, to: text.place(close.from, -1) };
  const sourceFor = (half: Half): string => sourceOf(builder, node, body, half);
  const isSuggested = marksAt(text.marks, whole).some((mark) => overlaps(mark, whole));
  const holder = halfHolding(text.marks, whole);
  // Neither is a block widget: typing in the line above one makes CodeMirror lose the line break.
  if (!isSuggested && !isEdited(state, { from: top.from, to: bottom.to })) {
    // The opening line stays, as a label and as the way in for the arrow keys.
    const picture = Decoration.replace({ widget: new Diagram(sourceFor("new"), null) });
    return [fenceLabel.range(top.from), picture.range(top.to, bottom.to)];
  }
  const halves: (Half | null)[] = holder ? [holder] : isSuggested ? ["old", "new"] : [null];
  return halves.map((half, index) => {
    // Before the line's end, so that a fold which ends there takes the picture in.
    const widget = new Diagram(sourceFor(half ?? "new"), half);
    return Decoration.widget({ widget, side: index - halves.length }).range(whole.to);
  });
}
