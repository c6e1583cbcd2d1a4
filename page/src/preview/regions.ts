/**
 * A long plan is parsed only in regions around what is on screen, so that going to its end costs no
 * more than opening it. A region begins at a line whose meaning does not depend on the text above.
 */

import type { EditorState, Text } from "@codemirror/state";
import { type PartialParse, Tree } from "@lezer/common";
import { fencedBlocks } from "../editor/headings";
import { endingBefore, type Span } from "../editor/marks";

/** The most that regions may hold, since they are parsed in one go. A shorter plan is parsed whole. */
export const MOST_PARSED = 100_000;
const HEADING_OR_ITEM = /^(?:#{1,6}|[-*+]|1[.)]) /;

/** Null if the block is too long. */
function blockStart(doc: Text, position: number, fenced: readonly Span[]): number | null {
  for (let line = doc.lineAt(position); position - line.from < MOST_PARSED; ) {
    const fence = fenced[endingBefore(fenced, line.from)];
    if (fence && fence.from < line.from) line = doc.lineAt(fence.from);
    if (line.from === 0 || HEADING_OR_ITEM.test(line.text)) return line.from;
    const above = doc.line(line.number - 1);
    if (/^\S/.test(line.text) && above.text.trim() === "") return line.from;
    line = above;
  }
  return null;
}

export const areSmall = (regions: readonly Span[]): boolean =>
  regions.reduce((sum, { from, to }) => sum + to - from, 0) <= MOST_PARSED;

/** In order, and apart. Null if the plan is to be parsed from its start instead. */
export function regionsAround(state: EditorState, wanted: readonly Span[]): Span[] | null {
  const { doc } = state;
  if (doc.length <= MOST_PARSED) return null;
  const sorted = wanted.toSorted((a, b) => a.from - b.from);
  const fenced = fencedBlocks(state, sorted.at(-1)?.from ?? 0);
  const regions: { from: number; to: number }[] = [];
  for (const span of sorted) {
    const [from, to] = [blockStart(doc, span.from, fenced), doc.lineAt(span.to).to];
    if (from === null) return null;
    const last = regions.at(-1);
    if (last && from <= last.to + 1) last.to = Math.max(last.to, to);
    else regions.push({ from, to });
  }
  return areSmall(regions) ? regions : null;
}

/** One tree for the whole text, with nothing between the regions. */
export function parseRegions(
  regions: readonly Span[],
  length: number,
  parse: (region: Span) => Tree,
): PartialParse {
  return {
    parsedPos: length,
    stoppedAt: null,
    stopAt() {},
    advance(): Tree {
      const parts = regions.map((region) => ({ from: region.from, tree: parse(region) }));
      return new Tree(
        (parts[0]?.tree ?? Tree.empty).type,
        parts.flatMap(({ tree }) => tree.children),
        parts.flatMap(({ from, tree }) => tree.positions.map((position) => from + position)),
        length,
      );
    },
  };
}
