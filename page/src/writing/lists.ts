/** Moving list items in and out, with what they hold, and keeping their numbers in order. */

import type { SyntaxNode } from "@lezer/common";
import { halfHolding, type Span } from "../editor/marks";
import type { Edit } from "./edit";
import { isBlank, type Source } from "./source";

export const isList = (node: SyntaxNode | null | undefined): node is SyntaxNode =>
  node?.name === "BulletList" || node?.name === "OrderedList";

export const itemsOf = (list: SyntaxNode | null | undefined): SyntaxNode[] =>
  list?.getChildren("ListItem") ?? [];

export const markOf = (item: SyntaxNode): Span => item.getChild("ListMark") ?? item;

export const markerOf = (source: Source, item: SyntaxNode): string => source.read(markOf(item));

/** A bullet stays as it is. */
export const counted = (marker: string, by: number): string =>
  marker.replace(/\d+/, (number) => String(Math.max(0, Number(number) + by)));

export const itemsAfter = (item: SyntaxNode): SyntaxNode[] =>
  itemsOf(item.parent).filter(({ from }) => from > item.from);

export const parentOf = (item: SyntaxNode): SyntaxNode | undefined =>
  item.parent?.parent?.name === "ListItem" ? item.parent.parent : undefined;

export function quotesAround(node: SyntaxNode): number {
  return node.parent ? quotesAround(node.parent) + Number(node.parent.name === "Blockquote") : 0;
}

/** The item whose marker is on a row. */
export function itemOn(source: Source, position: number): SyntaxNode | undefined {
  const item = source.containersAt(position).at(-1);
  return item?.name === "ListItem" && item.from >= source.rowAt(position).from ? item : undefined;
}

/** From its content to its words: the checkbox, if it has one. */
export function checkboxOf(source: Source, item: SyntaxNode): Span {
  const from = source.contentOf(item);
  const box = /^\[[ xX~/>?-]\]\*?(?: |$)/.exec(source.read({ from, to: source.rowAt(from).to }));
  return { from, to: from + (box?.[0].length ?? 0) };
}

/** The item at the caret, if its first row has no words yet. */
export function emptyItem(source: Source): SyntaxNode | undefined {
  const item = itemOn(source, source.selection.from);
  const words = item && source.read({ from: checkboxOf(source, item).to, to: source.rowAt(item.from).to });
  return words?.trim() === "" ? item : undefined;
}

/** 0 in a list that gives each item the same number. */
export function stepOf(source: Source, item: SyntaxNode): number {
  const { text } = source;
  const settled = itemsOf(item.parent).filter((it) => !halfHolding(text.marks, text.span(markOf(it))));
  const [first, second] = settled.slice(0, 2).map((it) => markerOf(source, it));
  return second !== undefined && first === second ? 0 : 1;
}

/** Gives an item another marker, or none, and moves it by so many columns. What it holds stays inside it. */
export function moveItem(edit: Edit, item: SyntaxNode, marker: string, by = 0): void {
  const { source } = edit;
  const [mark, old, quotes] = [markOf(item), markerOf(source, item), quotesAround(item)];
  if (marker === old && by === 0) return;
  const replaced = marker ? mark : { from: mark.from, to: source.contentOf(item) };
  // Only the digits of a number change, since an agent may be moving the rest of the item.
  const kept = Number(marker.at(-1) === old.at(-1));
  if (marker !== old)
    edit.replace({ from: replaced.from, to: replaced.to - kept }, marker.slice(0, marker.length - kept));
  const growth = marker.length - (replaced.to - replaced.from);
  for (const [index, row] of source.rows(item).entries())
    if (index === 0 || !isBlank(row.text)) edit.shift(row, quotes, index === 0 ? by : by + growth);
}

/** Adds to the numbers of the items after this one. */
export function renumberAfter(edit: Edit, item: SyntaxNode, by: number): void {
  const { source } = edit;
  if (item.parent?.name !== "OrderedList") return;
  const step = by * stepOf(source, item);
  for (const next of itemsAfter(item)) moveItem(edit, next, counted(markerOf(source, next), step));
}

/** Lines items up at a column, counting on from a marker. Gives the last one's marker. */
function lineUp(edit: Edit, items: readonly SyntaxNode[], column: number, first: string, step = 1): string {
  const { source } = edit;
  let [marker, last] = [first, first];
  for (const item of items) {
    moveItem(edit, item, marker, column - source.columnAt(markOf(item).from));
    // A proposed item takes the number of the one that it would replace.
    const isReplaced = source.state.doc.lineAt(item.from).to > source.text.rowAt(item.from).to;
    [marker, last] = [counted(marker, isReplaced ? 0 : step), marker];
  }
  return last;
}

/** The marker for an item that joins the end of another's sub-list, or starts one. */
function markerUnder(source: Source, parent: SyntaxNode, item: SyntaxNode): string {
  const last = itemsOf(isList(parent.lastChild) ? parent.lastChild : null).at(-1);
  return last
    ? counted(markerOf(source, last), stepOf(source, last))
    : markerOf(source, item).replace(/\d+/, "1");
}

/** The items of one list that the selection touches. */
export function selectedItems(source: Source): SyntaxNode[] {
  const rows = source.selectedRows();
  const around = source.containersAt(rows.from).filter(({ name }) => name === "ListItem");
  const first =
    around.findLast(({ parent }) => parent && parent.to >= source.rowAt(rows.to).from) ?? around[0];
  return first ? [first, ...itemsAfter(first).filter(({ from }) => from <= rows.to)] : [];
}

/** Puts items under the one before them. A list's first item has none, and stays. */
export function indentItems(edit: Edit, items: readonly SyntaxNode[]): void {
  const { source } = edit;
  const [first, last] = [items[0], items.at(-1)];
  if (!first || !last) return;
  const earlier = first.parent?.prevSibling;
  const parent = [...itemsOf(isList(earlier) ? earlier : null), ...itemsOf(first.parent)].findLast(
    ({ from }) => from < first.from,
  );
  if (!parent) return;
  const sibling = itemsOf(isList(parent.lastChild) ? parent.lastChild : null).at(-1);
  const column = sibling ? source.columnAt(markOf(sibling).from) : contentColumn(source, parent);
  lineUp(edit, items, column, markerUnder(source, parent, first));
  renumberAfter(edit, last, -items.length);
}

export function contentColumn(source: Source, item: SyntaxNode): number {
  return Math.max(source.columnAt(source.contentOf(item)), source.columnAt(markOf(item).to) + 1);
}

/** Puts items after their parent. Those that followed them stay in place, and so become the last one's own. */
export function outdentItems(edit: Edit, items: readonly SyntaxNode[]): void {
  const { source } = edit;
  const [first, last] = [items[0], items.at(-1)];
  const parent = first && parentOf(first);
  if (!first || !last || !parent || parent.from >= source.rowAt(first.from).from) return;
  const [column, step] = [source.columnAt(markOf(parent).from), stepOf(source, parent)];
  const marker = lineUp(edit, items, column, counted(markerOf(source, parent), step), step);
  const inside = column + marker.length + contentColumn(source, last) - source.columnAt(markOf(last).to);
  const [next] = itemsAfter(last);
  if (next) lineUp(edit, itemsAfter(last), inside, markerUnder(source, last, next), stepOf(source, next));
  for (const row of source.rows({ from: last.parent?.to ?? last.to, to: parent.to }).slice(1))
    if (!isBlank(row.text)) edit.shift(row, quotesAround(parent), inside - contentColumn(source, parent));
  renumberAfter(edit, parent, items.length);
}

/** Makes plain text of an item. */
export function unlist(edit: Edit, item: SyntaxNode): void {
  const checkbox = checkboxOf(edit.source, item);
  moveItem(edit, item, "");
  if (checkbox.from < checkbox.to) edit.replace(checkbox, "");
}
