/** What a deletion must leave of fences and tables, whose syntax is out of sight. All between places. */

import type { SyntaxNode } from "@lezer/common";
import { contains, overlaps, type Span } from "../editor/marks";
import { without } from "../editor/suggestion/markup";
import type { Row } from "../preview/parser-input";
import { type Cell, cellsOf } from "../preview/table";
import type { Change } from "./edit";
import { isBlank, point, type Source } from "./source";

/** With any suggestion markup at its ends. */
function placesOf({ text }: Source, row: Row): Span {
  return { from: text.place(row.from, -1), to: text.place(row.to, 1) };
}

/** The rows that open and close code, math or front matter. */
export function fencesOf(source: Source, leaf: SyntaxNode): Row[] {
  if (leaf.name === "FrontMatter") return [source.rowAt(leaf.from), source.rowAt(leaf.to)];
  const marks = ["CodeMark", "MathMark"].flatMap((name) => leaf.getChildren(name));
  return marks.map(({ from }) => source.rowAt(from));
}

/** The fenced block that has a position on a row below its opening fence. */
export function codeAround(source: Source, position: number): SyntaxNode | undefined {
  const leaf = source.leafAt(position);
  const [opening] = leaf ? fencesOf(source, leaf) : [];
  return opening && opening.to < position ? leaf : undefined;
}

/** The cells on a table's row. */
export function cellsAt(source: Source, position: number): Cell[] {
  const from = source.wordsAt(position);
  return cellsOf(source.read({ from, to: source.rowAt(position).to }), from);
}

export const dividerOf = (source: Source, table: SyntaxNode): Row =>
  source.rowAt((table.getChild("TableDelimiter") ?? table).from);

function sparedFences(source: Source, leaf: SyntaxNode, change: Change): Span[] {
  const { doc } = source.state;
  const startsRow = doc.lineAt(change.from).from === change.from && /(?:^|\n)$/.test(change.insert);
  const endsRow = doc.lineAt(change.to).to === change.to;
  return fencesOf(source, leaf)
    .map((row) => placesOf(source, row))
    .filter((row) => !contains(row, change))
    .map(({ from, to }) => ({
      from: startsRow ? from : from - 1,
      to: endsRow && change.to > to ? to : to + 1,
    }));
}

/** Rows of the body that are selected whole go. Of the others, only words do. */
function inTable(source: Source, table: SyntaxNode, change: Change): { spared: Span[]; removed: Span[] } {
  const span = source.spanOf(change);
  const divider = table.getChild("TableDelimiter")?.from ?? table.from;
  const [start, end] = [placesOf(source, source.rowAt(table.from)), placesOf(source, source.rowAt(table.to))];
  const apart = (row: Row | undefined): number => (row && isBlank(row.text) ? row.text.length + 2 : 1);
  const spared = [
    { from: start.from - apart(source.above(table)), to: start.from },
    { from: end.to, to: end.to + apart(source.below(table)) },
  ];
  const removed: Span[] = [];
  for (const row of source.rows({ from: Math.max(span.from, table.from), to: Math.min(span.to, table.to) })) {
    const from = source.wordsAt(row.from);
    const cells = cellsAt(source, from);
    const { to } = placesOf(source, row);
    const whole = { from: placesOf(source, row).from - 1, to };
    const isDivider = row.from <= divider && divider <= row.to;
    if (cells.some((cell) => contains(cell, span)) || (isDivider && contains(row, span))) continue;
    const takesText = change.insert !== "" && span.from >= row.from;
    if (row.from > divider && !takesText && contains(span, { from, to: row.to })) removed.push(whole);
    else spared.push(...without(whole, isDivider ? [] : cells.map(({ words }) => source.text.span(words))));
  }
  return { spared, removed };
}

/** Whole rows of a table's body can go with their line breaks. */
function takesBodyRows(source: Source, table: SyntaxNode, { from, to }: Span): boolean {
  const startsRows = [from, to].every((at) => source.rowAt(at).from === at);
  return startsRows && dividerOf(source, table).to < from && to <= source.text.rowAt(table.to).to + 1;
}

/** What may go of a change's stretch, in order. There is always a first piece, for the new text. */
export function deletable(source: Source, change: Change): Span[] {
  if (change.from === change.to) return [change];
  const span = source.spanOf(change);
  const ends = [span.from, span.to].flatMap((at) => source.leafAt(at) ?? []);
  const cut = ends.filter((leaf, index) => leaf.from !== ends[index - 1]?.from && !contains(span, leaf));
  let whole: Span = change;
  const spared = cut.flatMap((leaf) => {
    if (leaf.name !== "Table") return sparedFences(source, leaf, change);
    if (change.insert === "" && takesBodyRows(source, leaf, span)) return [];
    const { spared, removed } = inTable(source, leaf, change);
    const from = Math.min(whole.from, removed[0]?.from ?? whole.from);
    whole = { from, to: whole.to };
    return spared;
  });
  const last = source.rowAt(span.to);
  const words = source.text.place(source.wordsAt(span.to), -1);
  const holes = spared.filter((it) => overlaps(it, whole));
  // What is left of the last row cannot join the first, and so keeps its marker and its indentation.
  if (holes.length > 0 && last.from > span.from && last.from < span.to)
    holes.push({ from: placesOf(source, last).from - 1, to: words });
  const pieces = without(
    whole,
    holes.sort((a, b) => a.from - b.from),
  );
  return pieces.length > 0 ? pieces : [point(Math.max(change.from, Math.min(words, change.to)))];
}
