/**
 * Tables stay editor text: each line is a row of a CSS grid and each cell a mark. So the caret,
 * selections and every other decoration work in a cell as they do anywhere.
 */

import { syntaxTree } from "@codemirror/language";
import { BlockWrapper, Decoration } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { contains, halfHolding, type Span } from "../editor/marks";
import { type DecorationBuilder, hidden, type RowLayout } from "./builder";
import { DIVIDER, type Row } from "./parser-input";
import { extentOf, indentation, isRightToLeft } from "./rows";

/** Cells of up to this many characters never wrap. */
const UNBROKEN_CELL = 12;
/** Only such a word is split. For any other, the table grows or scrolls. */
const LONG_WORD = /\S{61}/;

/** The text between two pipes. An empty cell's `words` is the place to type. */
export interface Cell extends Span {
  readonly words: Span;
}

/** Splits a row that starts at `start`. Cells past `columns` stay in the last one, pipes and all. */
export function cellsOf(text: string, start: number, columns = Number.POSITIVE_INFINITY): Cell[] {
  const pipes = [...text.matchAll(/\\.|\|/g)].filter(([found]) => found === "|").map(({ index }) => index);
  const first = pipes[0] === text.search(/\S/) ? (pipes.shift() ?? 0) + 1 : 0;
  const last = pipes.at(-1) === text.trimEnd().length - 1 ? (pipes.pop() ?? 0) : text.length;
  let from = first;
  return [...pipes.slice(0, columns - 1), last].map((to) => {
    const cell = text.slice(from, to);
    const words = start + from + (cell.trim() ? cell.search(/\S/) : Math.min(1, cell.length));
    const found = {
      from: start + from,
      to: start + to,
      words: { from: words, to: words + cell.trim().length },
    };
    from = to + 1;
    return found;
  });
}

function alignment(dashes: string): string {
  if (!dashes.endsWith(":")) return "start";
  return dashes.startsWith(":") ? "center" : "end";
}

/** The part of a cell that shows. Padding shows as far as the caret, or a space just typed would vanish. */
function shownOf(builder: DecorationBuilder, cell: Cell): Span {
  let { from, to } = cell.words;
  for (const { to: caret } of builder.edited) {
    if (caret < cell.from || caret > builder.state.doc.lineAt(cell.from).to) continue;
    for (let at = cell.from; at <= cell.to; at++) {
      if (builder.text.place(at, -1) === caret) [from, to] = [Math.min(from, at), Math.max(to, at)];
    }
  }
  if (from < to) return { from, to };
  // An empty cell keeps a space for the caret to stand by.
  return to < cell.to ? { from, to: to + 1 } : { from: Math.max(cell.from, from - 1), to };
}

/** Code takes other backslashes as they are, but not the one that keeps a pipe in its cell. */
function hidePipeEscapes(builder: DecorationBuilder, cell: Cell, words: string): void {
  for (const { index } of words.matchAll(/\\\|/g)) {
    const from = cell.words.from + index;
    const node = syntaxTree(builder.state).resolveInner(from, 1);
    if (node.name === "InlineCode") builder.conceal(node, [{ from, to: from + 1 }]);
  }
}

function drawRow(builder: DecorationBuilder, row: RowLayout, alignments: readonly string[]): void {
  const { text } = builder;
  const cells = cellsOf(row.text.slice(row.content - row.from), row.content, alignments.length);
  const extent = extentOf(builder, row);
  const hasCaret = (position: number): boolean =>
    builder.edited.some(({ from, to }) => from === position && to === position);
  const hide = (...edges: number[]): void => {
    for (const [index, to] of edges.entries()) builder.hide({ from: edges[index - 1] ?? to, to });
    builder.mark({ from: Math.min(...edges), to: Math.max(...edges) }, hidden, builder.atoms);
  };
  let drawn = row.content;
  for (const [column, cell] of cells.entries()) {
    const shown = shownOf(builder, cell);
    const isLast = column === cells.length - 1;
    // A caret outside the outer pipes shows them, since it would otherwise seem to be in the cell.
    if (column > 0) hide(drawn, cell.from - 1, cell.from, shown.from);
    else if (!hasCaret(text.place(drawn, 1))) hide(drawn, shown.from);
    if (isLast && !hasCaret(extent.to)) hide(shown.to, row.to);
    drawn = shown.to;

    const words = builder.read(cell.words);
    hidePipeEscapes(builder, cell, words);
    const length =
      words.length <= UNBROKEN_CELL ? " md-cell-short" : LONG_WORD.test(words) ? " md-cell-long" : "";
    const role = row.classes.includes("md-header") ? "columnheader" : "cell";
    const box = Decoration.mark({
      class: `md-cell md-cell-${alignments[column]}${length}`,
      attributes: { role, style: `grid-column:${column + 1}` },
      inclusive: true,
    });
    const from = column === 0 ? extent.from : text.place(cell.from, -1);
    const to = isLast ? extent.to : text.place(cell.to, 1);
    if (from < to) builder.boxes.push(box.range(from, to));
  }
}

export function drawTable(builder: DecorationBuilder, table: SyntaxNode): void {
  const divider = table.getChild("TableDelimiter");
  const { text } = builder;
  const { doc } = builder.state;
  // From the line's start, to take in a header that a suggestion replaces.
  const rows = builder.rowsOf({ from: doc.lineAt(table.from).from, to: table.to });
  const [first, last] = [rows[0], rows.at(-1)];
  if (!divider || !first || !last) return;
  const alignments = cellsOf(builder.read(divider), divider.from).map(({ words }) =>
    alignment(builder.read(words)),
  );

  for (const row of rows) {
    row.verbatim = true;
    row.classes.push("md-row");
    const indent = row.text.slice(row.content - row.from).search(/\S/);
    row.content += Math.max(indent, 0);
    // A table that replaces another continues it, as far as the parser can tell.
    const divides = (candidate: Row): boolean =>
      contains(candidate, divider) ||
      (DIVIDER.test(candidate.text) && halfHolding(text.marks, text.span(candidate)) !== null);
    if (divides(row)) {
      const dashes = { from: row.content, to: row.to };
      row.classes.push(builder.conceal(dashes, [dashes]) ? "md-gone" : "md-divider");
      continue;
    }
    if (row.from <= table.from || divides(text.rowAt(row.to + 1))) row.classes.push("md-header");
    drawRow(builder, row, alignments);
  }

  const attributes = {
    class: "md-table md-wide",
    role: "table",
    style: `--columns:${alignments.length};${indentation(first)}`,
    dir: isRightToLeft(builder.text.rowAt(table.from).text) ? "rtl" : "ltr",
  };
  const wrapper = BlockWrapper.create({ tagName: "div", attributes });
  builder.wrappers.push(wrapper.range(doc.lineAt(first.from).from, doc.lineAt(last.to).to));
}
