/** Fits pasted text into the item, quote or code block that it lands in. */

import type { Change } from "./edit";
import { checkboxOf, itemOn, markOf } from "./lists";
import { isBlank, isVerbatim, point, type Source } from "./source";

const ITEM = /^([ \t]*)(?:[-*+]|\d{1,9}[.)]) +(\[[ xX~/>-]\] )?/;
const BLOCK = /^(?:#{1,6} |[-*+] |\d+[.)] |[>|]|```)|\n/;

const prefixed = (text: string, prefix: string): string =>
  text.replace(/\n(?=(.?))/g, (_, next: string, at: number) =>
    next || at === text.length - 1 ? `\n${prefix}` : `\n${prefix.trimEnd()}`,
  );

/** A list that is pasted right after a marker brings its own. */
function intoItem(source: Source, change: Change): Change | undefined {
  const at = source.positionOf(change.from);
  const [item, pasted] = [itemOn(source, at), ITEM.exec(change.insert)];
  if (!item || !pasted || at !== checkboxOf(source, item).to) return undefined;
  const [opening, indent = "", checkbox] = pasted;
  const text = change.insert.replace(/\n$/, "");
  const lead = source.read({ from: source.rowAt(at).from, to: markOf(item).from }).replace(/[^\s>]/g, " ");
  if (!text.includes("\n")) {
    const from = checkbox ? source.text.place(source.contentOf(item), 1) : change.from;
    return {
      from: Math.min(from, change.from),
      to: change.to,
      insert: (checkbox ?? "") + text.slice(opening.length),
    };
  }
  const insert = prefixed(text.slice(indent.length).replaceAll(`\n${indent}`, "\n"), lead);
  return { from: source.text.place(markOf(item).from, 1), to: change.to, insert };
}

/** `others` gets any change that must go with it. */
export function fitted(source: Source, change: Change, others: Change[]): Change {
  const { insert } = change;
  const at = source.positionOf(change.from);
  const [leaf, prefix] = [source.leafAt(at), source.prefixAt(at)];
  if (!leaf || !isVerbatim(leaf)) {
    const isUnquoted = prefix.includes(">") && at >= source.wordsAt(at) && !/\n\s*>/.test(insert);
    return (
      intoItem(source, change) ?? (isUnquoted ? { ...change, insert: prefixed(insert, prefix) } : change)
    );
  }
  // A fence among the pasted lines must not end the block.
  const fences = leaf.getChildren("CodeMark").filter(({ to }) => leaf.name === "FencedCode" && to !== at);
  const fence =
    fences[0] && fences[0].to < at && source.positionOf(change.to) < leaf.to ? source.read(fences[0]) : "";
  const inner = (insert.match(/^\s*(?:`{3,}|~{3,})/gm) ?? [])
    .map((it) => it.trim())
    .filter((it) => it[0] === fence[0]);
  const longest = inner.reduce((most, { length }) => Math.max(most, length), 0);
  for (const mark of longest >= fence.length && fence ? fences : []) {
    const more = fence.charAt(0).repeat(Math.max(0, longest + 1 - (mark.to - mark.from)));
    others.push({ ...point(source.text.place(mark.to, -1)), insert: more });
  }
  return prefix && at >= source.wordsAt(at) ? { ...change, insert: prefixed(insert, prefix) } : change;
}

/** Markdown with blocks in it, set apart from the text on either side of the selection. */
export function asBlocks(source: Source, markdown: string): string {
  const { from, to } = source.selection;
  const isItem = itemOn(source, from) !== undefined;
  const startsRow = from <= source.wordsAt(from);
  if (!BLOCK.test(markdown) || (isItem && startsRow && ITEM.test(markdown))) return markdown;
  const [above, below] = [source.above(source.selection), source.below(source.selection)];
  const before = !startsRow ? "\n\n" : above && !isBlank(above.text) && !isItem ? "\n" : "";
  const after = to < source.rowAt(to).to ? "\n\n" : below && !isBlank(below.text) ? "\n" : "";
  return prefixed(before + markdown + after, source.prefixAt(from));
}
