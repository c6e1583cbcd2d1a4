/** The start of a block's words looks like the start of its row. This reads a selection as it looks. */

import type { SyntaxNode } from "@lezer/common";
import { contains, type Span } from "../editor/marks";
import { proseIn, wrappersIn } from "./inline";
import { itemOn } from "./lists";
import { isVerbatim, point, type Source } from "./source";
import { cellsAt, codeAround, dividerOf } from "./structure";

export function tableAt(source: Source, position: number): SyntaxNode | undefined {
  const leaf = source.leafAt(position);
  return leaf?.name === "Table" ? leaf : undefined;
}

/** Where a row starts to show: at its words, or at those of its first cell. */
export function shownFrom(source: Source, position: number): number {
  const [cell] = tableAt(source, position) ? cellsAt(source, position) : [];
  return cell?.words.from ?? source.wordsAt(position);
}

/** Whether only markers, a pipe and opening delimiters lie before a position on its row. */
export function isBeforeWords(source: Source, position: number): boolean {
  let words = shownFrom(source, position);
  for (const { open } of proseIn(source, point(position)).flatMap(wrappersIn))
    if (open.from === words) words = open.to;
  return position <= words;
}

/** Whether only closing delimiters and a pipe lie after a position on a table's row. */
function isAfterCells(source: Source, position: number): boolean {
  let words = cellsAt(source, position).at(-1)?.words.to ?? position;
  for (const { close } of proseIn(source, point(position)).flatMap(wrappersIn))
    if (close.to === words) words = close.from;
  return position >= words;
}

/** The place at which a position's row starts. */
export function rowStart(source: Source, position: number): number {
  const row = source.rowAt(position);
  return source.placeFor(row.from, row);
}

/** A selection of all the cells of a table has its outer pipes. So has one of a body's rows, if it `isTaken`. */
function withPipes(source: Source, places: Span, isTaken: boolean): Span {
  const span = source.spanOf(places);
  const [upper, lower] = [tableAt(source, span.from), tableAt(source, span.to)];
  if (upper && cellsAt(source, span.from).some((cell) => contains(cell, span))) return places;
  const [first, last] = [source.rowAt(span.from), source.rowAt(span.to)];
  const startsRow = upper !== undefined && isBeforeWords(source, span.from);
  const endsRow = lower !== undefined && isAfterCells(source, span.to);
  const from = startsRow ? Math.min(places.from, rowStart(source, span.from)) : places.from;
  const to = endsRow ? Math.max(places.to, source.placeFor(last.to, last)) : places.to;
  if (startsRow && dividerOf(source, upper).to < first.from) {
    if (first.from < last.from && isBeforeWords(source, span.to))
      return { from, to: Math.min(places.to, rowStart(source, span.to)) };
    const takesBreak = source.state.sliceDoc(to, to + 1) === "\n";
    return isTaken && endsRow ? { from, to: to + Number(takesBreak) } : places;
  }
  const shown = { from: startsRow ? first.from : span.from, to: endsRow ? last.to : span.to };
  const isWhole = (table: SyntaxNode | undefined): boolean => table !== undefined && contains(shown, table);
  return { from: isWhole(upper) ? from : places.from, to: isWhole(lower) ? to : places.to };
}

/** The rows of code have the indentation of their item or quote as a marker. */
function withIndent(source: Source, places: Span): Span {
  const { from, to } = source.spanOf(places);
  const code = codeAround(source, from);
  if (!code || to > code.to || ![from, to].every((at) => at <= source.wordsAt(at))) return places;
  return {
    from: Math.min(places.from, rowStart(source, from)),
    to: Math.min(places.to, rowStart(source, to)),
  };
}

/**
 * A selection from the words of one row to those of another has the first row's marker, and not the last one's.
 * If it `isTaken` to the clipboard, it also has that marker when it ends with a later block. Both are between places.
 */
export function wholeRows(source: Source, selection: Span, isTaken: boolean): Span {
  const places = withPipes(source, selection, isTaken);
  const { from, to } = source.spanOf(places);
  const [first, last, leaf] = [source.rowAt(from), source.rowAt(to), source.leafAt(from)];
  if (first.from === last.from || leaf?.name === "Table") return places;
  if (isVerbatim(leaf)) return withIndent(source, places);
  if (!isBeforeWords(source, from) || places.to - places.from === source.state.doc.length) return places;
  const [item, start] = [itemOn(source, from), Math.min(places.from, rowStart(source, from))];
  if (isBeforeWords(source, to)) {
    // The rest of an item still needs its marker.
    const staysInItem = item !== undefined && to < item.to && !itemOn(source, to);
    return staysInItem ? places : { from: start, to: Math.min(places.to, rowStart(source, to)) };
  }
  if (!isTaken || to < last.to || to <= (leaf?.to ?? to)) return places;
  // An empty row would be left in the list.
  const takesBreak =
    item?.parent && to <= item.parent.to && source.state.sliceDoc(places.to, places.to + 1) === "\n";
  return { from: start, to: places.to + (takesBreak ? 1 : 0) };
}
