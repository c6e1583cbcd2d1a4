/** Fits pasted text into the item, quote or code block that it lands in. */

import type { SyntaxNode } from "@lezer/common";
import type { Change, Edit } from "./edit";
import {
  checkboxOf,
  counted,
  itemOn,
  itemsOf,
  markerOf,
  markOf,
  moveItem,
  quotesAround,
  renumberAfter,
  stepOf,
} from "./lists";
import { isBlank, isVerbatim, leadOf, point, type Source } from "./source";
import { isBeforeWords } from "./whole-rows";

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

/** Pasted items above one of a list's own, which counts on from them. */
function aboveItem(edit: Edit, item: SyntaxNode, list: string): string {
  const { source } = edit;
  const [first, step] = [markerOf(source, item), stepOf(source, item)];
  const { text, count } = withMarkers(list, first, step);
  moveItem(edit, item, counted(first, step * count));
  renumberAfter(edit, item, count);
  return text.replace(/^(?=.)/gm, leadOf(source, markOf(item).from));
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
  return { ...point(start), insert: joins ? aboveItem(edit, item, outdented(rows, indent)) : rows };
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
  const step = stepOf(source, item);
  const { text, count } = withMarkers(
    outdented(change.insert, indent),
    counted(markerOf(source, item), step),
    step,
  );
  renumberAfter(edit, item, count);
  return { ...change, insert: text.replace(/^(?=.)/gm, indent) };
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
  if (!prefix || at < source.wordsAt(at)) return change;
  if (!prefix.includes(">")) return { ...change, insert: indented(insert, prefix) };
  return /\n\s*>/.test(insert) ? change : { ...change, insert: prefixed(insert, prefix) };
}

/** The edit gets any other change that must go with this one. */
export function fitted(edit: Edit, change: Change): Change {
  const [{ source }, { insert }] = [edit, change];
  const at = source.positionOf(change.from);
  const [leaf, prefix] = [source.leafAt(at), source.prefixAt(at)];
  if (!leaf || !isVerbatim(leaf))
    return (
      aboveRow(edit, change) ??
      belowList(edit, change) ??
      intoItem(edit, change) ??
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
  return prefix && at >= source.wordsAt(at) ? { ...change, insert: prefixed(insert, prefix) } : change;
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
