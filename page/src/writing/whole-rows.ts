/** The start of a block's words looks like the start of its row. This reads a selection as it looks. */

import type { Span } from "../editor/marks";
import { proseIn, wrappersIn } from "./inline";
import { itemOn } from "./lists";
import { isVerbatim, point, type Source } from "./source";

/** Whether only markers and opening delimiters lie before a position on its row. */
export function isBeforeWords(source: Source, position: number): boolean {
  let words = source.wordsAt(position);
  for (const { open } of proseIn(source, point(position)).flatMap(wrappersIn))
    if (open.from === words) words = open.to;
  return position <= words;
}

/**
 * A selection from the words of one row to those of another has the first row's marker, and not the last one's.
 * If it `isTaken` to the clipboard, it also has that marker when it ends with a later block. Both are between places.
 */
export function wholeRows(source: Source, places: Span, isTaken: boolean): Span {
  const { from, to } = source.spanOf(places);
  const [first, last, leaf] = [source.rowAt(from), source.rowAt(to), source.leafAt(from)];
  if (first.from === last.from || isVerbatim(leaf) || leaf?.name === "Table") return places;
  if (!isBeforeWords(source, from) || places.to - places.from === source.state.doc.length) return places;
  const startOf = (row: Span, place: number): number => Math.min(place, source.placeFor(row.from, row));
  const [item, start] = [itemOn(source, from), startOf(first, places.from)];
  if (isBeforeWords(source, to)) {
    // The rest of an item still needs its marker.
    const staysInItem = item !== undefined && to < item.to && !itemOn(source, to);
    return staysInItem ? places : { from: start, to: startOf(last, places.to) };
  }
  if (!isTaken || to < last.to || to <= (leaf?.to ?? to)) return places;
  // An empty row would be left in the list.
  const takesBreak =
    item?.parent && to <= item.parent.to && source.state.sliceDoc(places.to, places.to + 1) === "\n";
  return { from: start, to: places.to + (takesBreak ? 1 : 0) };
}
