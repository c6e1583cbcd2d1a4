/** Collects what is drawn over part of the plan. Spans given to it are the syntax tree's. */

import type { EditorState, Range } from "@codemirror/state";
import { type BlockWrapper, Decoration, WidgetType } from "@codemirror/view";
import { contains, endingBefore, halvesOf, marksAt, overlaps, type Span } from "../editor/marks";
import { element } from "../ui/element";
import { editedSpans } from "./caret";
import { ParserInput, type Row } from "./parser-input";

/** How one row is laid out; the blocks around it each add their part. */
export interface RowLayout extends Row {
  readonly classes: string[];
  /** Steps of indentation. */
  depth: number;
  /** How many quotes it lies in, and the depth of the outermost. */
  quotes: number;
  quoteDepth: number;
  /** Where its own text starts, after indentation and the marks of quotes and lists. */
  content: number;
  /** Its indentation is part of its text. */
  verbatim: boolean;
  /** Drawn in place of all before `content`. */
  marker: WidgetType | null;
}

/** A few characters drawn in place of others. */
export class Glyphs extends WidgetType {
  constructor(
    private readonly text: string,
    private readonly className = "",
  ) {
    super();
  }

  override eq(other: Glyphs): boolean {
    return other.text === this.text && other.className === this.className;
  }

  toDOM(): HTMLElement {
    return element("span", this.className, this.text);
  }

  override ignoreEvent(): boolean {
    return false;
  }
}

export { element };

export const hidden = Decoration.replace({});
const styles = new Map<string, Decoration>();

/** The one mark for a class, so that redrawing compares by identity. */
export function styled(className: string): Decoration {
  const style = styles.get(className) ?? Decoration.mark({ class: className });
  styles.set(className, style);
  return style;
}

export class DecorationBuilder {
  readonly text: ParserInput;
  readonly decorations: Range<Decoration>[] = [];
  /** Boxes such as cells, which other marks must not split. */
  readonly boxes: Range<Decoration>[] = [];
  /** Rows of a stacked suggestion, which hold the boxes. */
  readonly stacks: Range<Decoration>[] = [];
  readonly wrappers: Range<BlockWrapper>[] = [];
  /** What the caret steps over. */
  readonly atoms: Range<Decoration>[] = [];
  readonly edited: readonly Span[];
  /** The rows being drawn, in order. */
  rows: RowLayout[] = [];

  constructor(readonly state: EditorState) {
    this.text = new ParserInput(state);
    this.edited = editedSpans(state);
  }

  /** Moves on to a span of whole lines. */
  frame({ from, to }: Span): void {
    this.rows = [];
    for (let at = from; at <= to; ) {
      const row = this.text.rowAt(at);
      this.rows.push({
        from: row.from,
        to: row.to,
        text: row.text,
        classes: [],
        depth: 0,
        quotes: 0,
        quoteDepth: 0,
        content: row.from,
        verbatim: false,
        marker: null,
      });
      at = row.to + 1;
    }
  }

  rowsOf({ from, to }: Span): RowLayout[] {
    return this.rows.slice(endingBefore(this.rows, from), endingBefore(this.rows, to) + 1);
  }

  rowAt(position: number): RowLayout | undefined {
    const row = this.rows[endingBefore(this.rows, position)];
    return row && row.from <= position ? row : undefined;
  }

  read({ from, to }: Span): string {
    return this.text.read(from, to);
  }

  mark(span: Span, style: Decoration, layer: Range<Decoration>[] = this.decorations): void {
    const { from, to } = this.text.span(span);
    if (from < to) layer.push(style.range(from, to));
  }

  /** Hides text, but neither line breaks nor suggestion markup, which the app draws. */
  hide(span: Span, widget: WidgetType | null = null): void {
    let cover = widget ? Decoration.replace({ widget }) : hidden;
    for (let at = span.from; at < span.to; at = this.text.rowAt(at).to + 1) {
      const to = Math.min(span.to, this.text.rowAt(at).to);
      for (const piece of this.text.pieces({ from: at, to })) {
        this.decorations.push(cover.range(piece.from, piece.to));
        cover = hidden;
      }
    }
  }

  isEdited(span: Span): boolean {
    const place = this.text.span(span);
    return this.edited.some((range) => contains(place, range));
  }

  /** Whether hiding `syntax` would hide a suggestion: one changes it, but not all of `whole`. */
  isSuggested(syntax: Span, whole: Span): boolean {
    if (this.text.marks.length === 0) return false;
    const place = this.text.span(syntax);
    return marksAt(this.text.marks, place)
      .flatMap(halvesOf)
      .some((half) => overlaps(half, place) && !contains(half, this.text.span(whole)));
  }

  /** Hides the syntax of `whole`, or dims it while it is needed. Tells whether it was hidden. */
  conceal(whole: Span, syntax: readonly Span[], needed = false, widget: WidgetType | null = null): boolean {
    const shown = needed || this.isEdited(whole) || syntax.some((part) => this.isSuggested(part, whole));
    for (const part of syntax) {
      if (shown) this.mark(part, styled("md-syntax"));
      else this.hide(part, widget);
    }
    return !shown;
  }
}
