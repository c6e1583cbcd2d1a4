/**
 * The plan's headings. The syntax tree reaches only a little past the screen, so the lines that can
 * shape an outline are tracked apart from it: an edit rescans only the lines it touched.
 */

import { syntaxTree } from "@codemirror/language";
import { type EditorState, type Range, RangeSet, RangeValue, StateField, type Text } from "@codemirror/state";
import { cleanText } from "../editor/suggestion/markup";

/** `from` to `to` is the heading itself; its section runs to `end`. */
export type Heading = { level: number; text: string; from: number; to: number; end: number };

const HASHES = /^ {0,3}(#{1,6})(?:[ \t]|$)/;
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)/;
const UNDERLINE = /^(?:=+|-{2,})[ \t]*$/;
const NOT_PARAGRAPH = /^(?:\s|$|[>|#`~]|[-*+] |\d+[.)] |---)/;

class Landmark extends RangeValue {}
const landmark = new Landmark();

function scan(doc: Text, from: number, to: number): Range<Landmark>[] {
  const found: Range<Landmark>[] = [];
  let start = from;
  for (const line of doc.iterLines(doc.lineAt(from).number, doc.lineAt(to).number + 1)) {
    if (HASHES.test(line) || FENCE.test(line) || UNDERLINE.test(line)) found.push(landmark.range(start));
    start += line.length + 1;
  }
  return found;
}

export const landmarks = StateField.define<RangeSet<Landmark>>({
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

function plain(heading: string): string {
  return heading
    .slice(0, 500)
    .replace(HASHES, "")
    .replace(/\s#+\s*$/, "")
    .replace(/!?\[([^\]]*)\]\([^)]*\)/g, "$1")
    .replace(/\*+|`+|~~/g, "")
    .trim();
}

export function headingsOf(state: EditorState): Heading[] {
  const { doc } = state;
  const headings: Heading[] = [];
  const open: Heading[] = [];
  const add = (level: number, title: { from: number; to: number }, to: number): void => {
    const heading = { level, text: plain(cleanText(state, title)), from: title.from, to, end: doc.length };
    while ((open.at(-1)?.level ?? 0) >= level) (open.pop() as Heading).end = heading.from;
    open.push(heading);
    headings.push(heading);
  };
  let fence = "";
  let inFrontMatter = false;
  for (const cursor = state.field(landmarks).iter(); cursor.value; cursor.next()) {
    const line = doc.lineAt(cursor.from);
    const [, ticks = "", info = ""] = FENCE.exec(line.text) ?? [];
    const hashes = HASHES.exec(line.text)?.[1];
    if (line.text.trimEnd() === "---" && (line.number === 1 || inFrontMatter)) {
      inFrontMatter = !inFrontMatter && doc.lines > 1 && /^[\w#-]/.test(doc.line(2).text);
    } else if (fence) {
      if (ticks.startsWith(fence) && !info.trim()) fence = "";
    } else if (inFrontMatter) {
      // A comment or a value there is no heading.
    } else if (ticks) {
      fence = ticks;
    } else if (hashes) {
      add(hashes.length, line, line.to);
    } else if (line.number > 1 && !NOT_PARAGRAPH.test(doc.line(line.number - 1).text)) {
      add(line.text.startsWith("=") ? 1 : 2, doc.line(line.number - 1), line.to);
    }
  }
  return headings;
}

/** The innermost section around a position. */
export function sectionAt(headings: readonly Heading[], position: number): Heading | undefined {
  return headings.findLast(({ from }) => from <= position);
}

/** For lines on screen, where the syntax tree can answer at once. */
export function startsHeading(state: EditorState, lineStart: number): boolean {
  const node = syntaxTree(state).topNode.childAfter(lineStart);
  return node !== null && node.from === lineStart && node.name.includes("Heading");
}
