import { type EditorState, Facet, type Text } from "@codemirror/state";

/** UTF-16 offsets into the editor's document, end excluded. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

/** An open suggestion. Whatever of `from`..`to` lies outside the halves is markup. */
export interface SuggestionMark extends Span {
  readonly id: string;
  readonly old: Span | null;
  readonly new: Span | null;
}

/** The open suggestions in document order, at their places in the same state's document. */
export const suggestionMarks = Facet.define<readonly SuggestionMark[], readonly SuggestionMark[]>({
  combine: (lists) => lists[0] ?? [],
});

/** How many of the spans, which are in order, end before a position. */
export function endingBefore(spans: readonly Span[], position: number): number {
  let low = 0;
  let high = spans.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle]?.to ?? 0) < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The marks that overlap or touch a span. */
export function marksAt(marks: readonly SuggestionMark[], { from, to }: Span): SuggestionMark[] {
  const found: SuggestionMark[] = [];
  let index = endingBefore(marks, from);
  for (let mark = marks[index]; mark && mark.from <= to; mark = marks[++index]) found.push(mark);
  return found;
}

export type Half = "old" | "new";

export function halvesOf(mark: SuggestionMark): Span[] {
  return [mark.old, mark.new].filter((half) => half !== null);
}

/** The delimiters and the trailer. */
export function markupOf(mark: SuggestionMark): Span[] {
  const halves = halvesOf(mark);
  return [...halves.map((half) => half.from), mark.to].map((to, index) => ({
    from: halves[index - 1]?.to ?? mark.from,
    to,
  }));
}

/** Whether it replaces whole lines, and so is drawn with its old half above the new. */
export function isStacked(doc: Text, { from, to, old, new: proposed }: SuggestionMark): boolean {
  if (!old || !proposed || old.from === old.to || proposed.from === proposed.to) return false;
  const hasBreak = doc.lineAt(old.to).from === old.to || doc.lineAt(proposed.from).to === proposed.from;
  return !hasBreak && doc.lineAt(from).from === from && doc.lineAt(to).to === to;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.from < b.to && b.from < a.to;
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

/** The half of a suggestion that holds the whole span, if one does. */
export function halfHolding(marks: readonly SuggestionMark[], span: Span): Half | null {
  for (const mark of marksAt(marks, span)) {
    if (mark.old && contains(mark.old, span)) return "old";
    if (mark.new && contains(mark.new, span)) return "new";
  }
  return null;
}

/** A span's text with every suggestion in it replaced by one of its halves. */
export function textWithHalf(state: EditorState, span: Span, keep: Half): string {
  const part = (from: number, to: number): string =>
    state.doc.sliceString(Math.max(from, span.from), Math.min(to, span.to));
  let text = "";
  let at = span.from;
  for (const mark of marksAt(state.facet(suggestionMarks), span)) {
    const half = mark[keep];
    text += part(at, mark.from) + (half ? part(half.from, half.to) : "");
    at = mark.to;
  }
  return text + part(at, span.to);
}
