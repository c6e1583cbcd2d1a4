/** The stretches of the plan that hold inline markdown, and what is in them. */

import type { Element } from "@lezer/markdown";
import type { Span } from "../editor/marks";
import { cellsOf } from "../preview/table";
import { markdownParser as parser } from "../text/markdown/syntax";
import { isVerbatim, type Source } from "./source";

export const STYLES = { StrongEmphasis: "**", Emphasis: "*", Strikethrough: "~~", InlineCode: "`" } as const;
export type StyleName = keyof typeof STYLES;

const ALERT = /^\[![A-Z]+\]\s*/i;

export interface Inline extends Span {
  readonly name: string;
  readonly children: readonly Inline[];
}

/** A paragraph, or the words of a heading, a task or a cell. The marks of quotes in it read as spaces. */
export interface Prose extends Span {
  readonly text: string;
}

/** Styled text or a link: words between two pieces of syntax. */
export interface Wrapper extends Inline {
  readonly open: Span;
  readonly close: Span;
}

export const isStyle = (name: string): name is StyleName => name in STYLES;

/** Apart from the plan's tree, so that a change can be tried on the text first. */
export function parseInline({ text, from }: Pick<Prose, "text" | "from">): Inline[] {
  const named = (element: Element & { children?: Element[] }): Inline => ({
    name: parser.nodeSet.types[element.type]?.name ?? "",
    from: element.from,
    to: element.to,
    children: element.children?.map(named) ?? [],
  });
  return parser.parseInline(text, from).map(named);
}

export const flattened = (nodes: readonly Inline[]): Inline[] =>
  nodes.flatMap((node) => [node, ...flattened(node.children)]);

export function asWrapper(node: Inline): Wrapper | undefined {
  const marks = node.children.filter(({ name }) => name.endsWith("Mark"));
  const [open, next] = marks;
  if (!open || !next) return undefined;
  if (isStyle(node.name)) return { ...node, open, close: marks.at(-1) ?? next };
  // Bare brackets are text, unless a definition somewhere makes a link of them.
  const isLink = node.name === "Link" && next.to < node.to;
  return isLink ? { ...node, open, close: { from: next.from, to: node.to } } : undefined;
}

/** Each before those inside it. */
export const wrappersIn = (prose: Prose): Wrapper[] =>
  flattened(parseInline(prose)).flatMap((node) => asWrapper(node) ?? []);

export const contentOf = ({ open, close }: Wrapper): Span => ({ from: open.to, to: close.from });

export function proseOf(source: Source, { from, to }: Span): Prose {
  const text = source.read({ from, to }).replace(/\n[ \t>]+/g, (start) => "\n".padEnd(start.length));
  return { from, to, text };
}

/** All that touches a span. */
export function proseIn(source: Source, span: Span): Prose[] {
  const stretches = source.leaves(span).flatMap((leaf): Span[] => {
    if (isVerbatim(leaf)) return [];
    if (leaf.name === "Table") {
      const divider = leaf.getChild("TableDelimiter")?.from ?? -1;
      const rows = source.rows({ from: Math.max(span.from, leaf.from), to: Math.min(span.to, leaf.to) });
      return rows.flatMap((row) => {
        if (row.from <= divider && divider <= row.to) return [];
        const from = source.wordsAt(row.from);
        return cellsOf(source.read({ from, to: row.to }), from).map(({ words }) => words);
      });
    }
    const from = Math.max(leaf.from, source.wordsAt(leaf.from));
    const closing = leaf.getChildren("HeaderMark").find((mark) => mark.from >= from);
    const to = Math.max(from, closing ? closing.from - 1 : leaf.to);
    const alert = leaf.parent?.name === "Blockquote" && ALERT.exec(proseOf(source, { from, to }).text);
    return [{ from: from + (alert ? alert[0].length : 0), to }];
  });
  return stretches
    .filter(({ from, to }) => from <= span.to && span.from <= to)
    .map((it) => proseOf(source, it));
}
