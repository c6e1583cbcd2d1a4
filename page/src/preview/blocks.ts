/** Headings, rules, quotes, alerts, code and front matter. */

import { Decoration } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { type Canvas, type RowLayout, styled } from "./canvas";
import type { Span } from "./marks";
import { FRONT_MATTER_KEY } from "./syntax";

const ALERT = /^\s*>\s?\[!(note|tip|important|warning|caution)\](?=\s*$)/i;
const headings = [1, 2, 3, 4, 5, 6].map((level) => Decoration.mark({ class: `md-heading md-h${level}` }));

export function drawHeading(canvas: Canvas, node: SyntaxNode): void {
  const level = Number(node.name.at(-1));
  const marks: Span[] = node.getChildren("HeaderMark");
  const underline = node.name.startsWith("Setext") ? marks[0] : undefined;
  const style = headings[level - 1];
  canvas.rowAt(node.from)?.classes.push(`md-above-h${level}`);
  if (style) canvas.mark({ from: node.from, to: underline?.from ?? node.to }, style);
  if (underline) {
    if (canvas.conceal(node, marks)) canvas.rowAt(underline.from)?.classes.push("md-gone");
    return;
  }
  const [open, close] = marks;
  if (!open) return;
  const title = canvas.read({ from: open.to, to: node.to }).search(/\S/);
  const syntax = [{ from: open.from, to: open.to + Math.max(title, 0) }];
  if (close && close.from > open.to + title) syntax.push({ from: close.from - 1, to: close.to });
  canvas.conceal(node, syntax, title < 0);
}

export function drawRule(canvas: Canvas, node: SyntaxNode): void {
  if (canvas.conceal(node, [node])) canvas.rowAt(node.from)?.classes.push("md-rule");
}

export function drawQuote(canvas: Canvas, node: SyntaxNode): void {
  const first = canvas.text.rowAt(node.from);
  const alert = ALERT.exec(first.text.slice(node.from - first.from));
  const kind = alert?.[1]?.toLowerCase();
  for (const row of canvas.rowsOf(node)) {
    if (row.quotes === 0) {
      row.quoteDepth = row.depth;
      row.classes.push(kind ? `md-quote md-alert md-alert-${kind}` : "md-quote");
    }
    row.quotes++;
    row.depth++;
    skipQuoteMark(row, node.from);
  }
  if (!alert || !kind || !canvas.rowAt(node.from)) return;
  const to = node.from + alert[0].length;
  const name = { from: to - 1 - kind.length, to: to - 1 };
  const brackets = [
    { from: name.from - 2, to: name.from },
    { from: name.to, to },
  ];
  if (canvas.conceal({ from: name.from - 2, to }, brackets)) canvas.mark(name, styled("md-alert-title"));
}

/** The tree leaves out the quote marks inside tables and some other blocks, so they are read here. */
function skipQuoteMark(row: RowLayout, quoteStart: number): void {
  const from = Math.max(row.content, quoteStart);
  const mark = /^\s*> ?/.exec(row.text.slice(from - row.from));
  if (mark) row.content = from + mark[0].length;
}

/** Lays a block's rows out as one box, and returns those between its fences. */
function drawBox(canvas: Canvas, node: Span, className: string, fences: readonly Span[]): RowLayout[] {
  const inside: RowLayout[] = [];
  for (const row of canvas.rowsOf(node)) {
    row.verbatim = true;
    row.classes.push("md-box", className);
    if (row.from <= node.from) row.classes.push("md-box-top");
    if (row.to >= node.to) row.classes.push("md-box-bottom");
    const fence = fences.find(({ from }) => row.from <= from && from <= row.to);
    if (fence) row.classes.push("md-fence");
    else inside.push(row);
    if (fence) canvas.conceal(node, [fence]);
  }
  return inside;
}

export function drawCode(canvas: Canvas, node: SyntaxNode): void {
  const fences = node.getChildren("CodeMark");
  const column = node.from - canvas.text.rowAt(node.from).from;
  for (const row of drawBox(canvas, node, "md-listing", fences)) {
    const indent = /^[ \t]*/.exec(row.text.slice(row.content - row.from))?.[0].length ?? 0;
    if (row.depth > 0) row.content = Math.max(row.content, Math.min(row.content + indent, row.from + column));
  }
  for (const fence of fences) {
    const row = canvas.rowAt(fence.from);
    if (row && row.depth > 0) row.content = fence.from;
  }
}

export function drawFrontMatter(canvas: Canvas, node: SyntaxNode): void {
  const fences = [canvas.text.rowAt(node.from), canvas.text.rowAt(node.to)];
  for (const row of drawBox(canvas, node, "md-front", fences)) {
    const key = FRONT_MATTER_KEY.exec(row.text)?.[0];
    row.classes.push("md-front-entry");
    if (!key) {
      if (row.text.startsWith("  ")) row.content += 2;
      continue;
    }
    const colon = { from: row.from + key.length - 1, to: row.from + key.length };
    canvas.mark({ from: row.from, to: Math.min(colon.to + 1, row.to) }, styled("md-front-key"), canvas.boxes);
    // `|` and `>` only announce that the value follows on the next lines.
    const continued = canvas.text.rowAt(row.to + 1).text.search(/^(?:\s|- )/) === 0;
    const leads = continued && /^(?:\s+[|>][+-]?)?\s*$/.test(row.text.slice(key.length));
    const syntax = leads ? [colon, { from: Math.min(colon.to + 1, row.to), to: row.to }] : [colon];
    if (canvas.conceal(row, syntax) && leads) row.classes.push("md-front-lead");
  }
}
