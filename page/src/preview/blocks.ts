/** Headings, rules, quotes, alerts, code and front matter. */

import { Decoration } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import type { Span } from "../editor/marks";
import { FRONT_MATTER_KEY } from "../text/markdown/front-matter";
import { ALERT } from "../text/markdown/spelling";
import { type DecorationBuilder, type RowLayout, styled } from "./builder";
import { drawTodos } from "./todos";
import { widenCode } from "./wide";

const headings = [1, 2, 3, 4, 5, 6].map((level) => Decoration.mark({ class: `md-heading md-h${level}` }));

export function drawHeading(builder: DecorationBuilder, node: SyntaxNode): void {
  const level = Number(node.name.at(-1));
  const marks: Span[] = node.getChildren("HeaderMark");
  const underline = node.name.startsWith("Setext") ? marks[0] : undefined;
  const style = headings[level - 1];
  builder.rowAt(node.from)?.classes.push(`md-above-h${level}`);
  if (style) builder.mark({ from: node.from, to: underline?.from ?? node.to }, style);
  if (underline) {
    if (builder.conceal(node, marks)) builder.rowAt(underline.from)?.classes.push("md-gone");
    return;
  }
  const [open, close] = marks;
  if (!open) return;
  const title = builder.read({ from: open.to, to: node.to }).search(/\S/);
  const syntax = [{ from: open.from, to: open.to + Math.max(title, 0) }];
  if (close && close.from > open.to + title) syntax.push({ from: close.from - 1, to: close.to });
  builder.conceal(node, syntax, title < 0);
}

export function drawRule(builder: DecorationBuilder, node: SyntaxNode): void {
  if (builder.conceal(node, [node])) builder.rowAt(node.from)?.classes.push("md-rule");
}

export function drawQuote(builder: DecorationBuilder, node: SyntaxNode): void {
  const first = builder.text.rowAt(node.from);
  const alert = ALERT.exec(first.text.slice(node.from - first.from));
  const kind = alert?.[1]?.toLowerCase();
  for (const row of builder.rowsOf(node)) {
    if (row.quotes === 0) {
      row.quoteDepth = row.depth;
      row.classes.push(kind ? `md-quote md-alert md-alert-${kind}` : "md-quote");
    }
    row.quotes++;
    row.depth++;
    skipQuoteMark(row, node.from);
  }
  if (!alert || !kind || !builder.rowAt(node.from)) return;
  const to = node.from + alert[0].length;
  const name = { from: to - 1 - kind.length, to: to - 1 };
  const brackets = [
    { from: name.from - 2, to: name.from },
    { from: name.to, to },
  ];
  if (builder.conceal({ from: name.from - 2, to }, brackets)) builder.mark(name, styled("md-alert-title"));
}

/** The tree leaves out the quote marks inside tables and some other blocks, so they are read here. */
function skipQuoteMark(row: RowLayout, quoteStart: number): void {
  const from = Math.max(row.content, quoteStart);
  const mark = /^\s*> ?/.exec(row.text.slice(from - row.from));
  if (mark) row.content = from + mark[0].length;
}

/** Lays a block's rows out as one box, and returns those between its fences. */
function drawBox(
  builder: DecorationBuilder,
  node: Span,
  className: string,
  fences: readonly Span[],
): RowLayout[] {
  const inside: RowLayout[] = [];
  for (const row of builder.rowsOf(node)) {
    row.verbatim = true;
    row.classes.push("md-box", className);
    if (row.from <= node.from) row.classes.push("md-box-top");
    if (row.to >= node.to) row.classes.push("md-box-bottom");
    const fence = fences.find(({ from }) => row.from <= from && from <= row.to);
    if (fence) row.classes.push("md-fence");
    else inside.push(row);
    if (fence) builder.conceal(node, [fence]);
  }
  return inside;
}

export function drawCode(builder: DecorationBuilder, node: SyntaxNode): void {
  const fences = node.getChildren("CodeMark");
  const column = node.from - builder.text.rowAt(node.from).from;
  for (const row of drawBox(builder, node, "md-listing", fences)) {
    const indent = /^[ \t]*/.exec(row.text.slice(row.content - row.from))?.[0].length ?? 0;
    if (row.depth > 0) row.content = Math.max(row.content, Math.min(row.content + indent, row.from + column));
  }
  for (const fence of fences) {
    const row = builder.rowAt(fence.from);
    if (row && row.depth > 0) row.content = fence.from;
  }
  widenCode(builder, node);
}

export function drawFrontMatter(builder: DecorationBuilder, node: SyntaxNode): void {
  const fences = [builder.text.rowAt(node.from), builder.text.rowAt(node.to)];
  for (const row of drawBox(builder, node, "md-front", fences)) {
    const key = FRONT_MATTER_KEY.exec(row.text)?.[0];
    row.classes.push("md-front-entry");
    if (!key) {
      if (row.text.startsWith("  ")) row.content += 2;
      continue;
    }
    const colon = { from: row.from + key.length - 1, to: row.from + key.length };
    builder.mark(
      { from: row.from, to: Math.min(colon.to + 1, row.to) },
      styled("md-front-key"),
      builder.boxes,
    );
    // `|` and `>` only announce that the value follows on the next lines.
    const continued = builder.text.rowAt(row.to + 1).text.search(/^(?:\s|- )/) === 0;
    const leads = continued && /^(?:\s+[|>][+-]?)?\s*$/.test(row.text.slice(key.length));
    const syntax = leads ? [colon, { from: Math.min(colon.to + 1, row.to), to: row.to }] : [colon];
    if (builder.conceal(row, syntax) && leads) row.classes.push("md-front-lead");
  }
  drawTodos(builder, node);
}
