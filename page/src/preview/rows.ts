/** Turns each row's layout into decorations: indentation, quote bars, its marker and direction. */

import { countColumn } from "@codemirror/state";
import { Decoration } from "@codemirror/view";
import { type DecorationBuilder, type RowLayout, styled } from "./builder";

/** Deeper nesting would leave no room for the text. */
const DEEPEST = 10;
/** In columns: how far in the wrapped part of a line of code may start. */
const WIDEST_INDENT = 16;
const RIGHT_TO_LEFT = /^\P{L}*[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}]/u;

export function isRightToLeft(text: string): boolean {
  return RIGHT_TO_LEFT.test(text.slice(0, 200));
}

export function indentation(row: RowLayout): string {
  return `--depth:${Math.min(row.depth, DEEPEST)}`;
}

function drawPrefix(builder: DecorationBuilder, row: RowLayout): void {
  if (row.depth > 0 && !row.verbatim) {
    const indent = row.text.slice(row.content - row.from).search(/\S/);
    if (indent > 0) row.content += indent;
  }
  if (row.content === row.from) return;
  const prefix = { from: row.from, to: row.content };
  const place = builder.text.span(prefix);
  const edited = builder.edited.some(({ from, to }) => from === to && place.from <= from && from < place.to);
  const wording = { from: row.from, to: Math.min(row.to, row.content + 1) };
  if (row.classes.includes("md-row")) builder.hide(prefix);
  else if (edited || builder.isSuggested(prefix, wording))
    builder.mark(prefix, styled("md-prefix"), builder.boxes);
  else builder.hide(prefix, row.marker);
}

function attributesOf(builder: DecorationBuilder, row: RowLayout): Record<string, string> | null {
  const attributes: Record<string, string> = {};
  const text = row.text.slice(row.content - row.from);
  const awaitsText = row.marker !== null || (row.content > row.from && builder.isEdited(row));
  if (!row.verbatim && !awaitsText && !/\S/.test(text)) row.classes.push("md-blank");
  if (!row.verbatim && isRightToLeft(text)) attributes.dir = "rtl";
  if (row.classes.includes("md-row") && !row.classes.includes("md-gone")) attributes.role = "row";
  const styles: string[] = [];
  const indent = row.classes.includes("md-listing")
    ? countColumn(text, 4, Math.max(0, text.search(/\S/)))
    : 0;
  if (indent > 0) styles.push(`--indent:${Math.min(indent, WIDEST_INDENT)}`);
  if (row.depth > 0 && !row.classes.includes("md-row")) {
    row.classes.push("md-nested");
    styles.push(indentation(row));
    if (row.quotes > 0)
      styles.push(`--quotes:${Math.min(row.quotes, DEEPEST)};--quote-depth:${row.quoteDepth}`);
  }
  if (styles.length > 0) attributes.style = styles.join(";");
  if (row.classes.length > 0) attributes.class = row.classes.join(" ");
  return attributes.class || attributes.dir ? attributes : null;
}

/** The row's part of its document line, with any markup at the line's ends. */
export function extentOf(builder: DecorationBuilder, row: RowLayout): { from: number; to: number } {
  const line = builder.state.doc.lineAt(row.from);
  return {
    from: row.from === line.from ? line.from : builder.text.place(row.from, 1),
    to: row.to === line.to ? line.to : builder.text.place(row.to, -1),
  };
}

export function drawRows(builder: DecorationBuilder): void {
  for (const row of builder.rows) {
    drawPrefix(builder, row);
    const attributes = attributesOf(builder, row);
    const line = builder.state.doc.lineAt(row.from);
    if (row.from === line.from && row.to === line.to) {
      if (attributes) builder.decorations.push(Decoration.line({ attributes }).range(line.from));
      continue;
    }
    // A stacked suggestion puts two rows in one line, so each becomes a block inside it.
    const { from, to } = extentOf(builder, row);
    const stacked = Decoration.mark({ class: "md-stacked", attributes: attributes ?? {}, inclusive: true });
    if (from < to) builder.stacks.push(stacked.range(from, to));
    if (row.from === line.from)
      builder.decorations.push(Decoration.line({ class: "md-stack" }).range(line.from));
  }
}
