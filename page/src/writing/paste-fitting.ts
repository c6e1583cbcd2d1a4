/** Fits pasted text into the item, quote or code block that it lands in. */

import type { SyntaxNode } from "@lezer/common";
import type { Change, Edit } from "./edit";
import {
  checkboxOf,
  counted,
  itemOn,
  itemsAfter,
  itemsOf,
  markerOf,
  markOf,
  moveItem,
  quotesAround,
  renumberAfter,
  stepOf,
} from "./lists";
import { apartFromWords, belowRow } from "./paste-rows";
import { isBlank, isVerbatim, leadOf, point, type Source } from "./source";
import { codeAround } from "./structure";
import { isBeforeWords, rowStart } from "./whole-rows";

const ITEM = /^([ \t]*)([-*+]|\d{1,9}[.)]) +(\[[ xX~/>-]\] )?/;
const HEADING = /^#{1,6} /;
export const BLOCK = /^(?:#{1,6} |[-*+] |\d+[.)] |[>|]|```)|\n/;
/** Fenced code, or else the start of an item or a heading. */
const CODE_OR_OPENING = /^(`{3,}|~{3,}).*?^\1|^[ \t]*(?:[-*+]|\d{1,9}[.)]|#{1,6}) /gms;

const prefixed = (text: string, prefix: string): string =>
  text.replace(/\n(?=(.?))/g, (_, next: string, at: number) =>
    next || at === text.length - 1 ? `\n${prefix}` : `\n${prefix.trimEnd()}`,
  );

const outdented = (text: string, indent: string): string =>
  text.slice(indent.length).replaceAll(`\n${indent}`, "\n");

/** Gives pasted items markers that count on from `first`, since any other marker would split their list. */
function withMarkers(text: string, first: string, step: number, box = ""): { text: string; count: number } {
  let [count, growth, isInList] = [0, 0, true];
  const lines = text.split("\n").map((line) => {
    const [opening, indent, old = "", checkbox] = ITEM.exec(line) ?? [];
    const isItem = opening !== undefined && indent === "";
    isInList &&= isItem || !/^\S/.test(line);
    if (!isInList || line === "") return line;
    if (!isItem) return line.replace(/^ */, ({ length }) => " ".repeat(Math.max(0, length + growth)));
    const marker = counted(first, step * count++);
    growth = marker.length - old.length;
    return marker + opening.slice(old.length) + (checkbox ? "" : box) + line.slice(opening.length);
  });
  return { text: lines.join("\n"), count };
}

/** Pasted items in place of one of a list's own. */
function joiningList(edit: Edit, item: SyntaxNode, list: string): string {
  const { source } = edit;
  const [first, step, box] = [markerOf(source, item), stepOf(source, item), checkboxOf(source, item)];
  const { text, count } = withMarkers(list, first, step, box.from < box.to ? "[ ] " : "");
  const widening = counted(first, step * (count - 1)).length - first.length;
  for (const row of source.rows(item).slice(1))
    if (!isBlank(row.text)) edit.shift(row, quotesAround(item), widening);
  renumberAfter(edit, item, count - 1);
  return text;
}

/** Pasted items as rows of an item's list, of which the first counts `by` so many from that item. */
function asSiblings(
  source: Source,
  item: SyntaxNode,
  list: string,
  by: number,
): { rows: string; count: number } {
  const [step, indent = ""] = [stepOf(source, item), ITEM.exec(list)?.[1]];
  const { text, count } = withMarkers(
    outdented(list, indent),
    counted(markerOf(source, item), by * step),
    step,
  );
  return { rows: text.replace(/^(?=.)/gm, leadOf(source, markOf(item).from)), count };
}

/** Pasted items above one of a list's own, which counts on from them. */
function aboveItem(edit: Edit, item: SyntaxNode, list: string): string {
  const { source } = edit;
  const { rows, count } = asSiblings(source, item, list, 0);
  moveItem(edit, item, counted(markerOf(source, item), stepOf(source, item) * count));
  renumberAfter(edit, item, count);
  return rows;
}

/** Pasted items in place of some of a list's own, which are selected whole. */
function overItems(edit: Edit, change: Change): Change | undefined {
  const { source } = edit;
  const { from, to } = source.spanOf(change);
  const [item, row] = [itemOn(source, from), source.rowAt(from)];
  if (!item || !ITEM.test(change.insert) || !isBeforeWords(source, from)) return undefined;
  const gone = [item, ...itemsAfter(item).filter((it) => markOf(it).from < to)];
  const last = gone.at(-1) ?? item;
  const isWhole =
    (to > row.to || from === row.from) && to >= last.to && isBlank(source.read({ from: last.to, to }));
  if (!isWhole || gone.length === itemsOf(item.parent).length) return undefined;
  const { rows, count } = asSiblings(source, item, change.insert.trimEnd(), 0);
  renumberAfter(edit, last, count - gone.length);
  const insert = rows + source.read({ from: last.to, to });
  return { from: Math.min(change.from, rowStart(source, from)), to: change.to, insert };
}

/** Whole items that are pasted among the words of an item go below it. */
function belowItem(edit: Edit, { from, to, insert }: Change): Change | undefined {
  const { source } = edit;
  const at = source.positionOf(from);
  const [item, row] = [source.containersAt(at).at(-1), source.rowAt(at)];
  if (item?.name !== "ListItem" || from < to || at <= source.wordsAt(at) || !ITEM.test(insert))
    return undefined;
  // After a space, one line may be meant as words.
  const endsWords = at === row.to && (insert.includes("\n") || !row.text.endsWith(" "));
  if (!endsWords && !insert.endsWith("\n")) return undefined;
  const { rows, count } = asSiblings(source, item, insert.replace(/\n$/, ""), 1);
  renumberAfter(edit, item, count);
  return belowRow(source, source.rowAt(item.to), rows);
}

/** Rows that are pasted at the start of a heading or an item go above it, and leave it its marker. */
function aboveRow(edit: Edit, { from, to, insert }: Change): Change | undefined {
  const { source } = edit;
  const span = source.spanOf({ from, to });
  const [row, end] = [source.rowAt(span.from), source.rowAt(span.to)];
  const [item, indent] = [itemOn(source, span.to), ITEM.exec(insert)?.[1]];
  const isHeading = source.leafAt(span.to)?.name.startsWith("ATX");
  const isBlock = indent !== undefined || HEADING.test(insert);
  const hasRows = insert.includes("\n") || span.from === row.from || isHeading;
  const isAtStart =
    from === to ? isBeforeWords(source, span.to) : span.from === row.from && span.to === end.from;
  if (!isAtStart || source.wordsAt(span.to) === end.to) return undefined;
  if (!(isHeading && insert.endsWith("\n")) && !((isHeading || item) && isBlock && hasRows)) return undefined;
  const joins = item !== undefined && indent !== undefined;
  const rows = insert.endsWith("\n") ? insert : insert + (joins ? "\n" : "\n\n");
  if (from < to) return { from, to, insert: rows };
  const start = Math.min(from, source.placeFor(row.from, row));
  return { ...point(start), insert: joins ? aboveItem(edit, item, rows) : rows };
}

/** Pasted items that go on from the last item of a list, on the row below it. */
function belowList(edit: Edit, change: Change): Change | undefined {
  const { source } = edit;
  const [row, indent] = [source.rowAt(source.positionOf(change.from)), ITEM.exec(change.insert)?.[1]];
  const above = row.text === "" && change.from === change.to ? source.above(row) : undefined;
  const item = (above?.text ? source.containersAt(above.from) : []).find(
    (it) => it.parent?.name === "OrderedList" && leadOf(source, markOf(it).from) === indent,
  );
  if (!item || indent === undefined || !/^\s*\d/.test(change.insert)) return undefined;
  const { rows, count } = asSiblings(source, item, change.insert, 1);
  renumberAfter(edit, item, count);
  return { ...change, insert: rows };
}

/** A list that is pasted right after a marker takes that item's place. */
function intoItem(edit: Edit, change: Change): Change | undefined {
  const { source } = edit;
  const at = source.positionOf(change.from);
  const [item, pasted] = [itemOn(source, at), ITEM.exec(change.insert)];
  if (!item || !pasted || at !== checkboxOf(source, item).to) return undefined;
  const [opening, indent = "", , checkbox] = pasted;
  const text = change.insert.replace(/\n$/, "");
  if (!text.includes("\n")) {
    const from = checkbox ? source.text.place(source.contentOf(item), 1) : change.from;
    return {
      from: Math.min(from, change.from),
      to: change.to,
      insert: (checkbox ?? "") + text.slice(opening.length),
    };
  }
  const list = outdented(text, indent);
  // A selection of several rows may take away the items that would be renumbered.
  const joins = itemsOf(item.parent).length > 1 && source.positionOf(change.to) <= source.rowAt(at).to;
  const insert = prefixed(joins ? joiningList(edit, item, list) : list, leadOf(source, markOf(item).from));
  return { from: source.text.place(markOf(item).from, 1), to: change.to, insert };
}

/** Pasted paragraphs stay in their item. From its first own item or heading on, the text is left as it is. */
function indented(text: string, indent: string): string {
  const end = [...text.matchAll(CODE_OR_OPENING)].find(([, fence]) => !fence)?.index ?? text.length;
  const paragraphs = text.slice(0, end).trimEnd();
  const [first, ...rest] = paragraphs.split("\n");
  // Text that was copied from an item brings its indentation along.
  if (!first || rest.every((line) => line === "" || line.startsWith(indent))) return text;
  return prefixed(paragraphs, indent) + text.slice(paragraphs.length);
}

function amongWords(source: Source, change: Change): Change {
  const at = source.positionOf(change.from);
  const [{ insert }, prefix] = [change, source.prefixAt(at)];
  if (!prefix) return apartFromWords(source, change);
  if (at < source.wordsAt(at)) return change;
  if (!prefix.includes(">")) return { ...change, insert: indented(insert, prefix) };
  return /\n\s*>/.test(insert) ? change : { ...change, insert: prefixed(insert, prefix) };
}

/** Lines that are pasted in code get the indentation of its item or quote. */
function inCode(source: Source, change: Change): Change {
  const { from, to } = source.spanOf(change);
  const [{ insert }, prefix] = [change, source.prefixAt(from)];
  if (!prefix) return change;
  if (from >= source.wordsAt(from)) return { ...change, insert: prefixed(insert, prefix) };
  if (!codeAround(source, from)) return change;
  // Whole lines were selected, and the row after them stays a row of its own.
  const lines = from < to && to === source.rowAt(to).from ? insert.replace(/\n?$/, "\n") : insert;
  const words = source.text.place(source.wordsAt(to), -1);
  return {
    from: rowStart(source, from),
    to: Math.max(change.to, words),
    insert: prefix + prefixed(lines, prefix),
  };
}

/** The edit gets any other change that must go with this one. */
export function fitted(edit: Edit, change: Change): Change {
  const [{ source }, { insert }] = [edit, change];
  const at = source.positionOf(change.from);
  const leaf = source.leafAt(at);
  if (!leaf || !isVerbatim(leaf))
    return (
      overItems(edit, change) ??
      aboveRow(edit, change) ??
      belowList(edit, change) ??
      intoItem(edit, change) ??
      belowItem(edit, change) ??
      amongWords(source, change)
    );
  // A fence among the pasted lines must not end the block.
  const fences = leaf.getChildren("CodeMark").filter(({ to }) => leaf.name === "FencedCode" && to !== at);
  const fence =
    fences[0] && fences[0].to < at && source.positionOf(change.to) < leaf.to ? source.read(fences[0]) : "";
  const inner = (insert.match(/^\s*(?:`{3,}|~{3,})/gm) ?? [])
    .map((it) => it.trim())
    .filter((it) => it[0] === fence[0]);
  const longest = inner.reduce((most, { length }) => Math.max(most, length), 0);
  for (const mark of longest >= fence.length && fence ? fences : []) {
    const more = fence.charAt(0).repeat(Math.max(0, longest + 1 - (mark.to - mark.from)));
    edit.changes.push({ ...point(source.text.place(mark.to, -1)), insert: more });
  }
  return inCode(source, change);
}

/** Markdown with blocks in it, set apart from the text on either side of the selection. */
export function asBlocks(source: Source, markdown: string): string {
  const { from, to } = source.selection;
  const isItem = itemOn(source, from) !== undefined;
  const startsRow = from <= source.wordsAt(from);
  if (!BLOCK.test(markdown) || (isItem && startsRow && ITEM.test(markdown))) return markdown;
  const [above, below] = [source.above(source.selection), source.below(source.selection)];
  const before = !startsRow ? "\n\n" : above && !isBlank(above.text) && !isItem ? "\n" : "";
  const after = to < source.rowAt(to).to ? "\n\n" : below && !isBlank(below.text) ? "\n" : "";
  return prefixed(before + markdown + after, source.prefixAt(from));
}
