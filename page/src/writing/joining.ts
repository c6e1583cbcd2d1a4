/** Backspace and Delete at the edge of a row. */

import type { SyntaxNode } from "@lezer/common";
import type { Span } from "../editor/marks";
import type { Row } from "../preview/parser-input";
import { isSpoiled, sourceAfter } from "./edit";
import { itemOn } from "./lists";
import { isBlank, isVerbatim, point, type Source } from "./source";
import { cellsAt, dividerOf, fencesOf } from "./structure";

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

/** Where a key that comes to a fence or a table's row, going to one side, puts the caret instead of on its syntax. */
function pastSyntax(source: Source, row: Row, side: -1 | 1): number | undefined {
  const leaf = source.leafAt(row.from);
  if (leaf?.name === "Table") {
    const cells = cellsAt(source, dividerOf(source, leaf).from === row.from ? leaf.from : row.from);
    return side < 0 ? cells.at(-1)?.words.to : cells[0]?.words.from;
  }
  const index = leaf ? fencesOf(source, leaf).findIndex(({ from }) => from === row.from) : -1;
  if (index < 0) return undefined;
  const inner = index === 0 ? source.below(row) : source.above(row);
  return inner && (side < 0 ? inner.to : source.wordsAt(inner.from));
}

/** What a key deletes from inside code, towards a fence: only an empty row, or the block if that is its last. */
function besideFence(source: Source, code: SyntaxNode, row: Row, side: -1 | 1): Span | number {
  const [beyond, { head }] = [side < 0 ? source.below(row) : source.above(row), source.state.selection.main];
  if (!beyond || source.wordsAt(row.from) < row.to) return head;
  if (fencesOf(source, code).some(({ from }) => from === beyond.from)) return source.text.span(code);
  return source.text.span(side < 0 ? { from: row.from, to: beyond.from } : { from: beyond.to, to: row.to });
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
  const [side, leaf] = [isBackward ? -1 : 1, source.leafAt(row.from)] as const;
  const fences = leaf ? fencesOf(source, leaf).map(({ from }) => from) : [];
  if (leaf && fences.includes(other.from) && !fences.includes(row.from))
    return besideFence(source, leaf, row, side);
  const deletion = isBackward ? joined(source, other, row) : joined(source, row, other);
  const inside = pastSyntax(source, other, side);
  // Deleting the caret's own row would leave it on the syntax too.
  if (deletion && (inside === undefined || !isBlank(row.text))) return deletion;
  return text.place(inside ?? (isBackward ? other.to : source.wordsAt(other.from)), side);
}
