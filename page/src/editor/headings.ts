/**
 * The plan's headings. The syntax tree reaches only a little past the screen, so the lines that can
 * shape an outline are tracked apart from it: an edit rescans only the lines it touched.
 */

import { syntaxTree } from "@codemirror/language";
import { type EditorState, type Range, RangeSet, RangeValue, StateField, type Text } from "@codemirror/state";
import { endingBefore, type Span } from "./marks";
import { cleanText, marksIn } from "./suggestion/markup";

/** `from` to `to` is the heading itself; its section runs to `end`. */
export type Heading = { level: number; text: string; from: number; to: number; end: number };

const HASHES = /^ {0,3}(#{1,6})(?:[ \t]|$)/;
export const FENCE = /^\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})/;
const UNDERLINE = /^(?:=+|-{2,})[ \t]*$/;
/** A suggestion may begin with the heading that it deletes or replaces. */
const COVERED = /^\{(?:--|~~)#/;
const OUTLINE_LINE = new RegExp([HASHES, COVERED, FENCE, UNDERLINE].map(({ source }) => source).join("|"));
const INLINE =
  /(`+)(.+?)\1|\\([!-/:-@[-`{-~])|!?\[([^\]]*)\]\([^)]*\)|(\*{1,3}|~~)([^\s*](?:.*?\S)??)\5(?!\*)|\b(_{1,3})([^\s_](?:.*?\S)??)\7\b/g;
const NOT_PARAGRAPH = /^(?:\s|$|[>|#`~]|[-*+] |\d+[.)] |---)/;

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
    if (line && OUTLINE_LINE.test(line)) found.push(new OutlineLine(line).range(start));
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

/** Code and escapes are taken as they are. Links and emphasis may hold more syntax. */
function withoutSyntax(text: string): string {
  return text.replace(
    INLINE,
    (_all, _ticks, code, escaped, label, _stars, starred, _lines, underlined) =>
      code ?? escaped ?? withoutSyntax(label ?? starred ?? underlined),
  );
}

function plain(heading: string): string {
  return withoutSyntax(
    heading
      .slice(0, 500)
      .replace(HASHES, "")
      .replace(/\s#+\s*$/, ""),
  ).trim();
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
  let fence = "";
  let inFrontMatter = false;
  for (const cursor = state.field(outlineLines).iter(); cursor.value; cursor.next()) {
    const { from, value: outlineLine } = cursor;
    const { text, level, ticks } = outlineLine;
    const line = { from, to: from + text.length };
    if ((from === 0 || inFrontMatter) && text.trimEnd() === "---") {
      inFrontMatter = !inFrontMatter && doc.lines > 1 && /^[\w#-]/.test(doc.line(2).text);
    } else if (fence) {
      if (outlineLine.closes(fence)) fence = "";
    } else if (inFrontMatter) {
      // A comment or a value there is no heading.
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
    } else if (from > 0) {
      const above = doc.lineAt(from - 1);
      if (NOT_PARAGRAPH.test(above.text)) continue;
      add(text.startsWith("=") ? 1 : 2, plain(cleanText(state, above)), above.from, line.to);
    }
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
