/** The later text with the removed words put back in, marked as the editor marks suggestions. */

import { Text } from "@codemirror/state";
import type { Suggestion } from "../../editor/anchors";
import { FENCE } from "../../editor/headings";
import { endingBefore, type Span } from "../../editor/marks";
import { toUnits } from "../../text/offsets";
import type { Changes } from "../../wire";

/** Stands where a suggestion has its delimiters. It is never drawn. */
const EDGE = "\u2060";
/** Fewer lines than this take less room than the fold that would hide them. */
const SHORTEST_FOLD = 3;
const HEADING = /^#{1,6}\s/;
const LIST_ITEM = /^(?:[-*+]|\d+[.)])\s/;

/** `later` is where the change starts in the later text. */
export type Mark = Suggestion & { readonly later: number };

export type Redline = { doc: Text; marks: Mark[] };

export function redline({ text, changes }: Changes): Redline {
  const later = Text.of(text.split("\n"));
  let merged = "";
  let done = 0;
  const half = (words: string): Span | null => {
    if (!words) return null;
    const from = merged.length;
    merged += words + EDGE;
    return { from, to: from + words.length };
  };
  const marks = changes.map(({ range, removed }, index): Mark => {
    const [start, end] = [toUnits(later, range[0]), toUnits(later, range[1])];
    merged += text.slice(done, start) + EDGE;
    done = end;
    const from = merged.length - EDGE.length;
    const halves = { old: half(removed), new: half(text.slice(start, end)) };
    return { id: String(index), damaged: false, later: start, from, to: merged.length, ...halves };
  });
  return { doc: Text.of((merged + text.slice(done)).split("\n")), marks };
}

type Block = { from: number; to: number; heading: boolean };

/** The pieces that read on their own: paragraphs, tables, whole code blocks and top-level list items. */
function blocksOf(doc: Text): Block[] {
  const blocks: Block[] = [];
  let fence = "";
  let apart = true;
  let from = 0;
  for (const raw of doc.iterLines()) {
    const line = raw.replaceAll(EDGE, "");
    const to = from + raw.length;
    const last = blocks.at(-1);
    const heading = !fence && HEADING.test(line);
    const begins = !fence && (heading || LIST_ITEM.test(line) || (apart && /^\S/.test(line)));
    if (begins || !last) blocks.push({ from, to, heading });
    else if (raw.trim()) last.to = to;
    apart = heading || line.trim() === "";
    if (fence) fence = line.trim().startsWith(fence) ? "" : fence;
    else fence = from === 0 && line === "---" ? line : (FENCE.exec(line)?.[1] ?? "");
    from = to + 1;
  }
  return blocks;
}

/** Whole lines with no change in them. The heading above a change stays, to say where it is. */
export function unchangedStretches({ doc, marks }: Redline): Span[] {
  if (marks.length === 0) return [];
  const blocks = blocksOf(doc);
  const shown = new Set<Block>();
  let heading: Block | undefined;
  for (const block of blocks) {
    if (block.heading) heading = block;
    const next = marks[endingBefore(marks, block.from)];
    if (next && next.from <= block.to) shown.add(block).add(heading ?? block);
  }
  const stretches: { from: number; to: number }[] = [];
  for (const [index, block] of blocks.entries()) {
    if (shown.has(block)) continue;
    const [last, before] = [stretches.at(-1), blocks[index - 1]];
    if (last && last.to === before?.to) last.to = block.to;
    else stretches.push({ from: block.from, to: block.to });
  }
  return stretches.filter((stretch) => lineCount(doc, stretch) >= SHORTEST_FOLD);
}

export const lineCount = (doc: Text, { from, to }: Span): number =>
  doc.lineAt(to).number - doc.lineAt(from).number + 1;
