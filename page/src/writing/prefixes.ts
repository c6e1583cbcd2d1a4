/** Turns lines into headings, items and quotes, and back. */

import type { StateCommand } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import type { Span } from "../editor/marks";
import { DecorationBuilder } from "../preview/builder";
import { hidesSyntax } from "../preview/caret";
import type { Row } from "../preview/parser-input";
import { reflow } from "../preview/reflow";
import { command, type Edit } from "./edit";
import {
  checkboxOf,
  counted,
  isList,
  itemOn,
  itemsOf,
  markerOf,
  markOf,
  moveItem,
  quotesAround,
  unlist,
} from "./lists";
import { isBlank, isVerbatim, point, type Source } from "./source";

export type ListKind = "bullets" | "numbers" | "checkboxes";

/** One line as it is drawn, which is several rows if it is hard-wrapped. `start` is where a marker would go. */
type Line = Span & { start: number; leaf: SyntaxNode | undefined; item: SyntaxNode | undefined };

const levelOf = ({ leaf }: Line): number => Number(/Heading(\d)/.exec(leaf?.name ?? "")?.[1] ?? 0);

function linesOf(source: Source, leaf: SyntaxNode): Span[] {
  const { state } = source;
  if (leaf.name.includes("Heading")) return [leaf];
  const joins = state.facet(hidesSyntax) ? reflow(new DecorationBuilder(state), leaf) : [];
  const lines: { from: number; to: number }[] = [];
  for (const row of source.rows(leaf)) {
    const last = lines.at(-1);
    if (last && joins.some(({ from }) => from === row.from - 1)) last.to = row.to;
    else lines.push({ from: row.from, to: row.to });
  }
  return lines;
}

/** Code and tables have none. An item that is selected stands for all of its paragraphs. */
function selectedLines(source: Source): Line[] {
  const rows = source.selectedRows();
  const isBare = (row: Row): boolean =>
    !source.leafAt(row.from) && (row.to === rows.to && row.from === rows.from ? true : !isBlank(row.text));
  const worded = source.leaves(rows).filter((leaf) => !isVerbatim(leaf) && leaf.name !== "Table");
  return [...worded.flatMap((leaf) => linesOf(source, leaf)), ...source.rows(rows).filter(isBare)]
    .filter(({ from, to }) => from <= rows.to && rows.from <= to)
    .sort((a, b) => a.from - b.from)
    .flatMap(({ from, to }) => {
      const [leaf, item, row] = [source.leafAt(from), itemOn(source, from), source.rowAt(from)];
      const owner = source.containersAt(from).at(-1);
      if (!item && owner?.name === "ListItem" && owner.from >= rows.from) return [];
      const start = leaf && leaf.from >= row.from ? leaf.from : source.wordsAt(from);
      return { from: row.from, to, start, leaf, item };
    });
}

function removeHeading(edit: Edit, { leaf, start }: Line): void {
  const { source } = edit;
  const words = source.wordsAt(start);
  for (const mark of leaf?.getChildren("HeaderMark") ?? []) {
    const above = leaf?.name.startsWith("Setext") ? source.above(mark) : undefined;
    const from = above?.to ?? Math.max(words, mark.from - 1);
    edit.replace(mark.from === start ? { from: start, to: words } : { from, to: mark.to }, "");
  }
}

function onLines(fill: (edit: Edit, lines: Line[]) => void): StateCommand {
  return command("format", (edit, source) => {
    const lines = selectedLines(source);
    const [first, last] = [lines[0], lines.at(-1)];
    if (!first || !last) return;
    for (const line of lines) removeHeading(edit, line);
    edit.replace(point(first.start), source.lackingAt(first.start));
    fill(edit, lines);
    edit.subject = { from: first.from, to: last.to };
  });
}

export const toggleHeading = (level: number): StateCommand =>
  onLines((edit, lines) => {
    const { source } = edit;
    if (lines.every((line) => levelOf(line) === level)) return;
    for (const line of lines) {
      const { item, leaf } = line;
      const marker = item ? markerOf(source, item) : "";
      if (item) unlist(edit, item);
      // The number of a step is part of its title.
      const insert = `${"#".repeat(level)} ${/\d/.test(marker) ? `${marker} ` : ""}`;
      edit.replace(point(item ? markOf(item).from : line.start), insert);
      const rows = source.rows(line).slice(0, leaf?.name.startsWith("Setext") ? -1 : undefined);
      for (const [index, row] of rows.slice(1).entries()) {
        edit.replace({ from: rows[index]?.to ?? row.from, to: source.wordsAt(row.from) }, " ");
        edit.settle(row);
      }
    }
  });

function kindOf(source: Source, item: SyntaxNode | undefined): ListKind | undefined {
  if (!item) return undefined;
  const { from, to } = checkboxOf(source, item);
  return from < to ? "checkboxes" : item.parent?.name === "OrderedList" ? "numbers" : "bullets";
}

/** The marker that goes on from the item above, if that is of the right kind. */
function markerAfter(source: Source, line: Line, column: number, isNumbered: boolean): string {
  let row = source.above(line);
  if (row && isBlank(row.text)) row = source.above(row);
  const above = (row ? source.containersAt(row.from) : []).find(
    (it) => it.name === "ListItem" && source.columnAt(markOf(it).from) === column,
  );
  const marker = above ? markerOf(source, above) : "";
  return marker && /\d/.test(marker) === isNumbered ? counted(marker, 1) : isNumbered ? "1." : "-";
}

export const toggleList = (kind: ListKind): StateCommand =>
  onLines((edit, lines) => {
    const { source } = edit;
    const isPresent = lines.every(({ item }) => kindOf(source, item) === kind);
    const box = kind === "checkboxes" ? "[ ] " : "";
    /** The next one at each column. */
    const markers = new Map<number, string>();
    for (const line of lines) {
      const { item, start, leaf } = line;
      const column = source.columnAt(item ? markOf(item).from : start);
      const marker = markers.get(column) ?? markerAfter(source, line, column, kind === "numbers");
      for (const deeper of markers.keys()) if (deeper > column) markers.delete(deeper);
      markers.set(column, counted(marker, 1));
      if (!item) {
        edit.replace(point(start), `${marker} ${box}`);
        const wrapped = leaf && levelOf(line) === 0 ? source.rows(line).slice(1) : [];
        for (const row of wrapped) edit.shift(row, leaf ? quotesAround(leaf) : 0, marker.length + 1);
      } else if (isPresent) unlist(edit, item);
      else {
        const fits = box || (kind === "bullets" && item.parent?.name === "BulletList");
        if (!fits) moveItem(edit, item, marker);
        if ((kindOf(source, item) === "checkboxes") !== (box !== ""))
          edit.replace(checkboxOf(source, item), box);
      }
    }
  });

/** Takes one quote's mark off a row. */
export function unquote(edit: Edit, quote: SyntaxNode, row: Row): void {
  const marks = new RegExp(`^(?:[^>]*>){${quotesAround(quote)}}[\\s\\d.)*+-]*(> ?)`, "d").exec(row.text);
  const [from, to] = marks?.indices?.[1] ?? [];
  if (from !== undefined && to !== undefined) edit.replace({ from: row.from + from, to: row.from + to }, "");
}

/** Quotes whole blocks, so that code, tables and items stay in one piece. */
export const toggleQuote: StateCommand = command("format", (edit, source) => {
  const rows = source.selectedRows();
  const quote = source
    .containersAt(rows.from)
    .findLast((it) => it.name === "Blockquote" && it.to >= source.rowAt(rows.to).from);
  const blocks = source
    .blocks(rows)
    .filter(({ parent, name }) => parent?.type.isTop && name !== "FrontMatter")
    .flatMap((block) =>
      isList(block) ? itemsOf(block).filter((it) => it.to >= rows.from && it.from <= rows.to) : block,
    );
  if (blocks.length === 0 && source.leafAt(rows.from)) return;
  edit.subject = quote ?? { from: blocks[0]?.from ?? rows.from, to: blocks.at(-1)?.to ?? rows.to };
  for (const row of source.rows(edit.subject)) {
    if (quote) unquote(edit, quote, row);
    else edit.replace(point(row.from), row.text || blocks.length === 0 ? "> " : ">");
  }
});

export const toggleCheckbox: StateCommand = command("format", (edit, source) => {
  for (const leaf of source.leaves(source.selectedRows())) {
    const from = (leaf.getChild("TaskMarker")?.from ?? Number.NaN) + 1;
    if (leaf.name === "Task")
      edit.replace({ from, to: from + 1 }, /x/i.test(source.read({ from, to: from + 1 })) ? " " : "x");
  }
});
