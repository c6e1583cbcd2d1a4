/**
 * The plan's headings. The syntax tree reaches only a little past the screen, so the lines that can
 * shape an outline are tracked apart from it: an edit rescans only the lines it touched.
 */

import { syntaxTree } from "@codemirror/language";
import { type EditorState, type Range, RangeSet, RangeValue, StateField, type Text } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { frontMatterEnd } from "../text/markdown/front-matter";
import { plainText } from "../text/markdown/plain";
import { labelOf } from "../text/markdown/spelling";
import { markdownParser } from "../text/markdown/syntax";
import { endingBefore, type Span } from "./marks";
import { cleanText, marksIn } from "./suggestion/markup";

/** `from` to `to` is the heading itself; its section runs to `end`. */
export type Heading = { level: number; text: string; from: number; to: number; end: number };

/** A heading may stand in a quote, or right after an item's marker. */
const HASHES = /^ {0,3}(?:(?:>|[-*+] |\d{1,9}[.)] ) {0,3}){0,8}(#{1,6})(?:[ \t]|$)/;
const QUOTED_FENCE = /^ {0,3}>[> ]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})/;
const DEFINITION = /^ {0,3}(\[[^\]^][^\]]*\]):/;
export const FENCE = /^\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})/;
const UNDERLINE = /^ {0,3}(?:=+|-{2,})[ \t]*$/;
/** A suggestion may begin with the heading that it deletes or replaces. */
const COVERED = /^\{(?:--|~~)#/;
/** No heading is drawn inside these. A comment has its own end, and the others end at a blank line. */
const HTML_OR_MATH = /^ {0,3}(?:<!--|<\/?(?:details|div|p|pre|summary|table)\b|(?:\$\$|\\\[)\s*$)/i;
const COMMENT_END = "-->";
const OUTLINE_LINE = new RegExp(
  [HASHES, COVERED, FENCE, QUOTED_FENCE, DEFINITION, UNDERLINE, HTML_OR_MATH]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
/** Most headings have none, and need no parser. */
const SYNTAX = /[\\`*_~[<&#]/;
/** The lines that a paragraph may follow, and those that begin something else. */
const ENDS_BLOCK = /^\s*(?:$|#{1,6}(?:\s|$)|```|~~~|[-=*_]{3}[-=*_\s]*$|\[[^\]]+\]:)|-->\s*$/;
const NOT_PARAGRAPH = /^(?: {4}|\t|\s*(?:[>|]|[-*+] |\d+[.)] ))/;
const MOST_UNDERLINED = 20;

/** It lasts for as long as its line is unchanged, so what is read from the line is read once. */
class OutlineLine extends RangeValue {
  readonly level: number;
  readonly ticks: string;
  private plainText: string | undefined;

  constructor(readonly text: string) {
    super();
    this.level = HASHES.exec(text)?.[1]?.length ?? 0;
    this.ticks = FENCE.exec(text)?.[1] ?? "";
  }

  get title(): string {
    this.plainText ??= plain(this.text);
    return this.plainText;
  }

  closes(fence: string): boolean {
    return this.ticks.startsWith(fence) && this.text.trim() === this.ticks;
  }
}

function scan(doc: Text, from: number, to: number): Range<OutlineLine>[] {
  const found: Range<OutlineLine>[] = [];
  let start = from;
  for (const line of doc.iterLines(doc.lineAt(from).number, doc.lineAt(to).number + 1)) {
    if (line && (OUTLINE_LINE.test(line) || line.includes(COMMENT_END)))
      found.push(new OutlineLine(line).range(start));
    start += line.length + 1;
  }
  return found;
}

export const outlineLines = StateField.define<RangeSet<OutlineLine>>({
  create: ({ doc }) => RangeSet.of(scan(doc, 0, doc.length)),
  update(value, { changes, newDoc }) {
    let set = value.map(changes);
    changes.iterChangedRanges((_fromA, _toA, fromB, toB) => {
      const [filterFrom, filterTo] = [newDoc.lineAt(fromB).from, newDoc.lineAt(toB).to];
      set = set.update({
        add: scan(newDoc, filterFrom, filterTo),
        filter: () => false,
        filterFrom,
        filterTo,
      });
    });
    return set;
  },
});

/** `defined` has the labels that the plan gives an address. */
function plain(heading: string, defined?: ReadonlySet<string>): string {
  const text = `# ${heading.slice(0, 500).replace(HASHES, "")}`;
  if (!SYNTAX.test(text.slice(1))) return text.slice(1).trim();
  const node = markdownParser.parse(text).topNode;
  const isLink = (link: SyntaxNode): boolean => {
    const label = /\[[^[\]]+\](?=(?:\[\])?$)/.exec(text.slice(link.from, link.to))?.[0] ?? "";
    return link.getChildren("LinkMark").length > 2 || defined?.has(labelOf(label)) === true;
  };
  return plainText(text, node, isLink).trim();
}

/** What ends the block that a line opens: HTML, math, or code in a quote. */
function closingOf(opening: string): RegExp {
  const ticks = QUOTED_FENCE.exec(opening)?.[1];
  if (ticks) return new RegExp(`^ [> ]*${ticks}+\\s*$`);
  if (/^\s*<pre/i.test(opening)) return /<\/pre>/i;
  return /^\s*</.test(opening) ? /^\s*$/ : /^\s*$|.(?:\$\$|\\\])\s*$/;
}

/** Where the block ends that starts at a line. */
function endOfRaw(doc: Text, from: number, opening: string): number {
  const closing = closingOf(opening);
  let end = from - 1;
  for (const line of doc.iterLines(doc.lineAt(from).number)) {
    const isFirst = end < from;
    end += line.length + 1;
    // A line that ends a quote without closing its code is no part of that.
    if (!isFirst && QUOTED_FENCE.test(opening) && !/^ *>/.test(line)) return end - line.length - 1;
    if (closing.test(isFirst ? line.trim() : ` ${line}`)) break;
  }
  return end;
}

/** The paragraph that a line of `=` or `-` makes a heading of. */
function paragraphAbove(doc: Text, underline: number, notBefore: number): Span | null {
  let from = underline;
  for (let count = 0; from > notBefore + 1 && count < MOST_UNDERLINED; count++) {
    const line = doc.lineAt(from - 1);
    if (ENDS_BLOCK.test(line.text)) break;
    if (NOT_PARAGRAPH.test(line.text)) return null;
    from = line.from;
  }
  return from < underline ? { from, to: underline - 1 } : null;
}

export function headingsOf(state: EditorState): Heading[] {
  const { doc } = state;
  const headings: Heading[] = [];
  const open: Heading[] = [];
  const add = (level: number, text: string, from: number, to: number): void => {
    const heading = { level, text, from, to, end: doc.length };
    while ((open.at(-1)?.level ?? 0) >= level) (open.pop() as Heading).end = from;
    open.push(heading);
    headings.push(heading);
  };
  const defined = new Set<string>();
  let fence = "";
  let inComment = false;
  let rawEnd = frontMatterEnd(doc.iterLines());
  for (const cursor = state.field(outlineLines).iter(); cursor.value; cursor.next()) {
    const { from, value: outlineLine } = cursor;
    const { text, level, ticks } = outlineLine;
    const line = { from, to: from + text.length };
    if (from < rawEnd) continue;
    if (fence) {
      if (outlineLine.closes(fence)) fence = "";
    } else if (inComment || /^ {0,3}<!--/.test(text)) {
      inComment = !text.includes(COMMENT_END);
    } else if (HTML_OR_MATH.test(text) || QUOTED_FENCE.test(text)) {
      rawEnd = endOfRaw(doc, from, text);
    } else if (ticks) {
      fence = ticks;
    } else if (level > 0) {
      add(
        level,
        marksIn(state, line).length > 0 ? plain(cleanText(state, line)) : outlineLine.title,
        from,
        line.to,
      );
    } else if (COVERED.test(text)) {
      const clean = cleanText(state, line);
      const hashes = HASHES.exec(clean)?.[1];
      if (hashes) add(hashes.length, plain(clean), from, line.to);
    } else if (from > 0 && UNDERLINE.test(text)) {
      const above = paragraphAbove(doc, from, rawEnd);
      const words = above && cleanText(state, above).replace(/\s*\n\s*/g, " ");
      if (above && words) add(text.includes("=") ? 1 : 2, plain(words), above.from, line.to);
    } else {
      const label = DEFINITION.exec(text)?.[1];
      if (label) defined.add(labelOf(label));
    }
  }
  // A definition may come after the heading that uses it.
  for (const heading of defined.size > 0 ? headings : []) {
    if (heading.text.includes("[") && doc.lineAt(heading.from).to === heading.to)
      heading.text = plain(cleanText(state, heading), defined);
  }
  return headings;
}

/** The fenced code that opens before a position. A block that is still open there runs to the end. */
export function fencedBlocks(state: EditorState, before: number): Span[] {
  const blocks: Span[] = [];
  let open: { from: number; ticks: string } | null = null;
  for (const cursor = state.field(outlineLines).iter(); cursor.value && cursor.from < before; cursor.next()) {
    const { from, value: outlineLine } = cursor;
    if (!open && outlineLine.ticks) {
      open = { from, ticks: outlineLine.ticks };
    } else if (open && outlineLine.closes(open.ticks)) {
      blocks.push({ from: open.from, to: from });
      open = null;
    }
  }
  return open ? [...blocks, { from: open.from, to: state.doc.length }] : blocks;
}

/** The index of the innermost section around a position, or -1 above the first. */
export function sectionIndexAt(headings: readonly Heading[], position: number): number {
  const index = endingBefore(headings, position);
  return (headings[index]?.from ?? Number.POSITIVE_INFINITY) <= position ? index : index - 1;
}

export function sectionAt(headings: readonly Heading[], position: number): Heading | undefined {
  return headings[sectionIndexAt(headings, position)];
}

/** For lines on screen, where the syntax tree can answer at once. */
export function startsHeading(state: EditorState, lineStart: number): boolean {
  const node = syntaxTree(state).topNode.childAfter(lineStart);
  return node !== null && node.from === lineStart && node.name.includes("Heading");
}

/** Without the blank lines at its end. */
export function sectionSpan({ doc }: EditorState, { from, to, end }: Heading): Span {
  let last = doc.lineAt(Math.min(end === doc.length ? end : end - 1, doc.length));
  while (last.from > to && last.text.trim() === "") last = doc.line(last.number - 1);
  return { from, to: last.to };
}
