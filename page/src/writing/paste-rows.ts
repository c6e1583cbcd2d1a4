/** Pastes rows as rows: in a table, and beside a paragraph. All changes are between places. */

import type { SyntaxNode } from "@lezer/common";
import { DIVIDER, type Row } from "../preview/parser-input";
import { cellsOf } from "../preview/table";
import type { Change } from "./edit";
import { isBlank, point, type Source } from "./source";
import { cellsAt, dividerOf } from "./structure";
import { isBeforeWords, rowStart, shownFrom, tableAt } from "./whole-rows";

export const TABLE_ROWS = /^(?:[ >]*\|.+\| *(?:\n+|$))+$/;
/** What the words before it would keep from being a block. */
const OPENS_BLOCK = /^(?:> |\||```|~~~|#{1,6} |[-*+] |\d+[.)] )/;
/** A last line that would take in the words after it. */
const ENDS_OPEN = /(?:^|\n) *(?:>|\||[-*+] |\d+[.)] ).*\n?$/;
const ENDS_WITH_FENCE = /\n *(?:`{3,}|~{3,})$/;

/** With the caret before the words of the row that the change leaves in front of it, and not among their syntax. */
export function caretAtWords(source: Source, change: Change): Change {
  const at = source.positionOf(change.to);
  const hidden = Math.max(0, source.text.place(shownFrom(source, at), -1) - change.to);
  return { ...change, caret: change.insert.length + hidden };
}

/** Rows that go below one. They keep their last line break if they can, as the text that was cut has it. */
export function belowRow(source: Source, row: Row, rows: string): Change {
  const end = source.placeFor(row.to, row);
  if (source.state.sliceDoc(end, end + 1) !== "\n") return { ...point(end), insert: `\n${rows}` };
  return { ...point(end + 1), insert: `${rows}\n`, caret: rows.length };
}

/** One pasted row's cells in place of the empty ones from the caret on, or of the selected ones. */
function intoCells(source: Source, change: Change, line: string): Change | undefined {
  const { from, to } = source.spanOf(change);
  const pasted = cellsOf(line, 0);
  const cells = cellsAt(source, from)
    .filter((cell) => cell.to >= from)
    .slice(0, pasted.length);
  const [first, last] = [cells[0], cells.at(-1)];
  const isFree = cells.every(
    ({ words }) => words.from === words.to || (from <= words.from && words.to <= to),
  );
  if (!first || !last || !isFree || cells.length < pasted.length || to > last.to + 1) return undefined;
  const insert = line.slice(1, -1);
  return { ...source.text.span({ from: first.from, to: last.to }), insert, caret: insert.trimEnd().length };
}

/** Rows go above the caret's if it is at the start of that, and else below it. They replace an empty row. */
function amongRows(source: Source, table: SyntaxNode, change: Change, lines: string[]): Change | undefined {
  const { from, to } = source.spanOf(change);
  const [row, divider] = [source.rowAt(from), dividerOf(source, table)];
  const columns = cellsAt(source, divider.from).length;
  const rows = lines
    .map(
      (line) => source.prefixAt(from) + line + "  |".repeat(Math.max(0, columns - cellsOf(line, 0).length)),
    )
    .join("\n");
  const [isInBody, start] = [row.from > divider.from, rowStart(source, from)];
  if (from < to) {
    const last = source.rowAt(to);
    const isWhole = isInBody && isBeforeWords(source, from) && to <= table.to + 1;
    if (isWhole && to === last.from)
      return { from: start, to: change.to, insert: `${rows}\n`, caret: rows.length };
    const end = cellsAt(source, to).at(-1)?.words.to ?? to;
    return isWhole && to >= end
      ? { from: start, to: source.placeFor(last.to, last), insert: rows }
      : undefined;
  }
  if (!isInBody) return belowRow(source, divider, rows);
  if (!/[^\s>|]/.test(row.text)) return { from: start, to: source.placeFor(row.to, row), insert: rows };
  if (!isBeforeWords(source, from)) return belowRow(source, row, rows);
  return caretAtWords(source, { ...point(start), insert: `${rows}\n` });
}

/** Rows or cells that are pasted in a table, unless they replace more than that. */
export function intoTable(source: Source, change: Change): Change | undefined {
  const { from, to } = source.spanOf(change);
  const table = tableAt(source, from);
  if (!table || !TABLE_ROWS.test(change.insert) || to > table.to + 1) return undefined;
  const lines = change.insert
    .split("\n")
    .map((line) => line.replace(/^[ >]*/, "").trimEnd())
    .filter((line) => line !== "" && !DIVIDER.test(line));
  const [only, second] = lines;
  if (!only) return undefined;
  return (second ? undefined : intoCells(source, change, only)) ?? amongRows(source, table, change, lines);
}

/** Blocks that are pasted in or above a paragraph get the blank rows that keep them from running into it. */
export function apartFromWords(source: Source, change: Change): Change {
  const [{ insert }, { from, to }] = [change, source.spanOf(change)];
  const [first, last] = [source.rowAt(from), source.rowAt(to)];
  if (!insert.includes("\n") && !(from === first.from && /^> \S/.test(insert))) return change;
  const isWords = (row: Row | undefined): boolean =>
    row !== undefined &&
    !isBlank(row.text) &&
    source.prefixAt(row.from) === "" &&
    source.leafAt(row.from)?.name === "Paragraph";
  const before = from > first.from && isWords(first) && OPENS_BLOCK.test(insert) ? "\n\n" : "";
  const breaks = Number(insert.endsWith("\n")) + Number(to === last.to);
  const isOpen = ENDS_OPEN.test(insert) || (breaks === 0 && ENDS_WITH_FENCE.test(insert));
  const after = isOpen && isWords(to < last.to ? last : source.below(last)) ? "\n".repeat(2 - breaks) : "";
  const caret = before.length + insert.length + (insert.endsWith("\n") ? after.length : 0);
  return { ...change, insert: before + insert + after, caret };
}
