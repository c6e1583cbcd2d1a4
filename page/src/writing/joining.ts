/** Backspace and Delete at the edge of a row. */

import type { Span } from "../editor/marks";
import type { Row } from "../preview/parser-input";
import { isSpoiled, sourceAfter } from "./edit";
import { itemOn } from "./lists";
import { isBlank, isVerbatim, point, type Source } from "./source";
import { fencesOf } from "./structure";

/** Whether it must stay a row of its own. */
function isFixed(source: Source, row: Row): boolean {
  const leaf = source.leafAt(row.from);
  if (!leaf) return false;
  const isFence = fencesOf(source, leaf).some(({ from }) => from === row.from);
  return isFence || /^(?:Table|HorizontalRule|LinkReference|SetextHeading\d)$/.test(leaf.name);
}

/** Paragraphs may run together, but other blocks need the blank row beside them. */
function needsBlank(source: Source, blank: Row, deletion: Span): boolean {
  const { state, text } = source;
  const [changes, after] = [state.changes(deletion), sourceAfter(state, { changes: deletion })];
  return ([-1, 1] as const).some((side) => {
    const row = side < 0 ? source.above(blank) : source.below(blank);
    const leaf = row && source.leafAt(row.from);
    if (!row || !leaf) return false;
    if (!isVerbatim(leaf) && !isFixed(source, row) && !(side > 0 && itemOn(source, row.from))) return false;
    const place = changes.mapPos(text.span(point(side < 0 ? row.from : row.to)).from, side);
    return isSpoiled(source, after, row, side < 0 ? 1 : -1, place);
  });
}

/** Words that join others leave their marker behind. Null if the two rows must stay apart. */
function joined(source: Source, upper: Row, lower: Row): Span | null {
  const { text } = source;
  const lineBreak = text.place(lower.from, -1) - 1;
  if (!isBlank(upper.text) && !isBlank(lower.text)) {
    const to = Math.max(lineBreak + 1, text.place(source.wordsAt(lower.from), -1));
    return isFixed(source, upper) || isFixed(source, lower) ? null : { from: lineBreak, to };
  }
  const blank = isBlank(lower.text) ? lower : upper;
  const deletion =
    blank === lower
      ? { from: lineBreak, to: lineBreak + 1 + lower.text.length }
      : { from: lineBreak - upper.text.length, to: lineBreak + 1 };
  return needsBlank(source, blank, deletion) ? null : deletion;
}

/** What a key deletes in place of a stretch, or where it only moves the caret. Both are places. */
export function keyDeletion(source: Source, wanted: Span): Span | number {
  const { state, text, selection } = source;
  const isBackward = wanted.to === state.selection.main.head;
  const [row, words] = [source.rowAt(selection.from), source.wordsAt(selection.from)];
  // The indentation that keeps a row in its item or quote is out of sight.
  const isIndented =
    source.prefixAt(row.from) !== "" &&
    !isBlank(row.text) &&
    isBlank(source.read({ from: row.from, to: words }));
  if (wanted.to <= state.doc.lineAt(wanted.from).to) {
    const start = text.place(words, -1);
    if (!isIndented || wanted.from >= start) return wanted;
    if (!isBackward) return start;
    if (wanted.to > start) return { from: start, to: wanted.to };
  }
  const other = isBackward ? source.above(row) : source.below(row);
  if (!other) return wanted;
  const deletion = isBackward ? joined(source, other, row) : joined(source, row, other);
  return deletion ?? (isBackward ? text.place(other.to, -1) : text.place(source.wordsAt(other.from), 1));
}
