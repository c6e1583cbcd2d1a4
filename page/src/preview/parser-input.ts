/**
 * The text as the markdown parser reads it. A line that holds suggestion markup is stripped: the
 * markup is taken out and the line is padded back to its length with spaces. So every line starts
 * where it does in the document, and the syntax tree's positions are the document's, except inside
 * such a line, where `place` and `pieces` convert them.
 */

import type { EditorState, Line, Text } from "@codemirror/state";
import type { Input } from "@lezer/common";
import {
  isStacked,
  marksAt,
  markupOf,
  type Span,
  type SuggestionMark,
  suggestionMarks,
} from "../editor/marks";
import { readable } from "../text/markdown/syntax";

export { DIVIDER } from "../text/markdown/syntax";

const DELIMITER = /[*_`~]/;

/** A line as the parser reads it. A document line has several if a suggestion in it is stacked. */
export interface Row extends Span {
  readonly text: string;
}

/** A stretch of the document, and where it starts once its line is stripped. */
interface Piece extends Span {
  readonly stripped: number;
}

interface StrippedLine extends Row {
  /** Null when the line has no markup. */
  readonly pieces: readonly Piece[] | null;
}

/**
 * What the parser reads between a replacement's halves. Whole lines are stacked, old above new, so
 * that each keeps its own heading, list item or table row. Delimiters are kept from running together.
 */
export function halfSeparator(doc: Text, mark: SuggestionMark): "" | "," | "\n" {
  if (isStacked(doc, mark)) return "\n";
  const { old, new: proposed } = mark;
  if (!old || !proposed || old.from === old.to || proposed.from === proposed.to) return "";
  const last = doc.sliceString(old.to - 1, old.to);
  const first = doc.sliceString(proposed.from, proposed.from + 1);
  return DELIMITER.test(last) && DELIMITER.test(first) ? "," : "";
}

export class ParserInput implements Input {
  readonly lineChunks = false;
  readonly length: number;
  readonly marks: readonly SuggestionMark[];
  private readonly doc: Text;
  private recent: StrippedLine | null = null;

  constructor(state: EditorState) {
    this.doc = state.doc;
    this.length = state.doc.length;
    this.marks = state.facet(suggestionMarks);
  }

  chunk(from: number): string {
    const line = this.lineAt(from);
    return line.text.slice(from - line.from) + (line.to < this.length ? "\n" : "");
  }

  read(from: number, to: number): string {
    let text = "";
    const end = Math.min(to, this.length);
    while (from + text.length < end)
      text += this.chunk(from + text.length).slice(0, end - from - text.length);
    return text;
  }

  rowAt(position: number): Row {
    const line = this.lineAt(position);
    if (!line.pieces) return line;
    const offset = position - line.from;
    const start = offset === 0 ? 0 : line.text.lastIndexOf("\n", offset - 1) + 1;
    const end = line.text.indexOf("\n", offset);
    const text = line.text.slice(start, end < 0 ? undefined : end);
    return { from: line.from + start, to: line.from + start + text.length, text };
  }

  /** Where a tree position lies in the document: before (-1) or after (1) any markup there. */
  place(position: number, side: -1 | 1): number {
    const { pieces, from } = this.lineAt(position);
    if (!pieces) return position;
    let before = from;
    for (const piece of pieces) {
      const offset = position - piece.stripped;
      if (offset < 0 || (offset === 0 && side < 0)) return side < 0 ? before : piece.from;
      if (piece.from + offset < piece.to) return piece.from + offset;
      before = piece.to;
    }
    return before;
  }

  /** The document's span for one of the tree, without the markup at its edges. */
  span({ from, to }: Span): Span {
    const start = this.place(from, 1);
    return { from: start, to: Math.max(start, this.place(to, -1)) };
  }

  /** The document's text for a span of the tree within one line, without any markup. */
  pieces({ from, to }: Span): Span[] {
    const line = this.lineAt(from);
    return (line.pieces ?? [{ from: line.from, to: line.to, stripped: line.from }])
      .map((piece) => ({
        from: piece.from + Math.max(0, from - piece.stripped),
        to: Math.min(piece.to, piece.from + to - piece.stripped),
      }))
      .filter((piece) => piece.from < piece.to);
  }

  private lineAt(position: number): StrippedLine {
    const { recent } = this;
    if (recent && recent.from <= position && position <= recent.to) return recent;
    this.recent = this.strip(this.doc.lineAt(Math.min(position, this.length)));
    return this.recent;
  }

  private strip(line: Line): StrippedLine {
    const { from, to } = line;
    const pieces: Piece[] = [];
    let text = "";
    let at = from;
    const keep = (end: number): void => {
      if (end <= at) return;
      pieces.push({ from: at, to: end, stripped: from + text.length });
      text += line.text.slice(at - from, end - from);
    };
    for (const mark of marksAt(this.marks, line)) {
      for (const markup of markupOf(mark)) {
        if (markup.to <= Math.max(at, markup.from) || markup.from >= to) continue;
        keep(markup.from);
        if (markup.from === mark.old?.to && markup.to === mark.new?.from)
          text += halfSeparator(this.doc, mark);
        at = Math.min(markup.to, to);
      }
    }
    if (at === from) return { from, to, text: readable(line.text), pieces: null };
    keep(to);
    return { from, to, text: readable(text.padEnd(line.length)).slice(0, line.length), pieces };
  }
}
