/** Mermaid diagrams. The picture stands in place of the source, or below it while that is edited. */

import { syntaxTree } from "@codemirror/language";
import type { Range } from "@codemirror/state";
import { Decoration, type EditorView, WidgetType } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { type Half, halfHolding, marksAt, overlaps, textWithHalf } from "../editor/marks";
import { type DecorationBuilder, element } from "./builder";
import { isEdited } from "./caret";
import { renderDiagram } from "./diagram-queue";
import { isDark, onThemeChange, themeVariables } from "./diagram-theme";
import { imageOf, notice, type Outcome, PictureCache } from "./picture";

/** A wider diagram scrolls, since its labels could no longer be read. */
const SMALLEST_SCALE = 0.55;
const CAPTIONS: Record<Half, string> = { old: "Now", new: "As suggested" };

const label = Decoration.line({ class: "md-diagram-label md-box-bottom" });
const pictures = new PictureCache(100);
/** The diagram that each frame should show; a slower, older rendering must not replace it. */
const wanted = new WeakMap<HTMLElement, { key: string; listening: AbortController }>();

function keyOf(source: string): string {
  return `${isDark()} ${source}`;
}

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
    return pictures.height(keyOf(this.source));
  }

  toDOM(view: EditorView): HTMLElement {
    const frame = element("span", "md-diagram", notice("Diagram", "Drawing…"));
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

  /** The former picture stays until the new one is ready. */
  override updateDOM(frame: HTMLElement, view: EditorView): boolean {
    this.destroy(frame);
    const request = { key: keyOf(this.source), listening: new AbortController() };
    const isWanted = (): boolean => wanted.get(frame) === request;
    wanted.set(frame, request);
    onThemeChange(() => this.updateDOM(frame, view), request.listening.signal);
    if (this.half) frame.dataset.caption = CAPTIONS[this.half];
    else delete frame.dataset.caption;

    const known = pictures.get(request.key);
    if (known) this.show(frame, known);
    else {
      void renderDiagram({ source: this.source, themeVariables: themeVariables() }, isWanted).then(
        (outcome) => {
          if (outcome) pictures.keep(request.key, outcome);
          if (outcome && isWanted()) this.show(frame, outcome);
          view.requestMeasure();
        },
      );
    }
    return true;
  }

  override destroy(frame: HTMLElement): void {
    wanted.get(frame)?.listening.abort();
    wanted.delete(frame);
  }

  private show(frame: HTMLElement, outcome: Outcome): void {
    if ("problem" in outcome) {
      frame.replaceChildren(notice("This diagram cannot be drawn", outcome.problem));
      return;
    }
    const image = imageOf(outcome, `Diagram: ${this.source.slice(0, 500)}`);
    image.style.minWidth = `${outcome.width * SMALLEST_SCALE}px`;
    frame.replaceChildren(image);
  }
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
  const column = open.from - text.rowAt(open.from).from;
  const sourceFor = (half: Half): string =>
    textWithHalf(state, body, half).replace(new RegExp(`^[ \\t>]{0,${column}}`, "gm"), "");
  const isSuggested = marksAt(text.marks, whole).some((mark) => overlaps(mark, whole));
  const holder = halfHolding(text.marks, whole);
  // Neither is a block widget: typing in the line above one makes CodeMirror lose the line break.
  if (!isSuggested && !isEdited(state, { from: top.from, to: bottom.to })) {
    // The opening line stays, as a label and as the way in for the arrow keys.
    const picture = Decoration.replace({ widget: new Diagram(sourceFor("new"), null) });
    return [label.range(top.from), picture.range(top.to, bottom.to)];
  }
  const halves: (Half | null)[] = holder ? [holder] : isSuggested ? ["old", "new"] : [null];
  return halves.map((half, index) => {
    // Before the line's end, so that a fold which ends there takes the picture in.
    const widget = new Diagram(sourceFor(half ?? "new"), half);
    return Decoration.widget({ widget, side: index - halves.length }).range(whole.to);
  });
}
