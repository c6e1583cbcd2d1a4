/** Finds words as they are drawn: across a wrapped line, styles, links and the markup of suggestions. */

import type { EditorState } from "@codemirror/state";
import { literal, type Reading } from "../editor/find";
import { contains, type Span } from "../editor/marks";
import { delimitersIn, without } from "../editor/suggestion/markup";
import { asWrapper, flattened, parseInline } from "./inline";

/** What may be out of sight between two characters. Whether it is, the parser decides. */
const SYNTAX = String.raw`(?:[*_~\x60\\[]|\]\([^)\n]{0,2000}\)|\]\[[^\]\n]{0,200}\]|\{(?:\+\+|--|~~)|(?:\+\+|--|~~)\}\{>>[^\n]{0,200}?<<\}){0,8}`;
const WRAP = String.raw`[ \t]*\n[ \t>]*`;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\uff00-\uff60]/u;
/** How many lines around a match are read for its styles. */
const REACH = 20;

function pattern(words: string): string {
  const characters = words.normalize().match(/ +|\P{M}\p{M}*|\p{M}/gsu) ?? [];
  const parts = characters.map((character, index) => {
    const isInside = index > 0 && index < characters.length - 1;
    if (character.startsWith(" ") && isInside) return `(?:${WRAP}| +)`;
    return (
      literal(character) + (UNSPACED.test(character) && index < characters.length - 1 ? `(?:${WRAP})?` : "")
    );
  });
  return parts.join(SYNTAX);
}

function hiddenIn(state: EditorState, match: Span): Span[] {
  const { doc } = state;
  const edge = (at: number, step: -1 | 1): number => {
    let { number } = doc.lineAt(at);
    for (
      let count = 0;
      count < REACH && doc.line(Math.min(doc.lines, Math.max(1, number + step))).text.trim();
      count++
    )
      number = Math.min(doc.lines, Math.max(1, number + step));
    return doc.line(number)[step < 0 ? "from" : "to"];
  };
  const around = { from: edge(match.from, -1), to: edge(match.to, 1) };
  const markup = delimitersIn(state, around);
  let text = state.sliceDoc(around.from, around.to);
  for (const { from, to } of markup.filter((it) => contains(around, it)))
    text = text.slice(0, from - around.from) + ",".repeat(to - from) + text.slice(to - around.from);
  const syntax = flattened(parseInline({ from: around.from, text })).flatMap((node): Span[] => {
    const wrapper = asWrapper(node);
    return wrapper
      ? [wrapper.open, wrapper.close]
      : node.name === "Escape"
        ? [{ from: node.from, to: node.from + 1 }]
        : [];
  });
  return [...markup, ...syntax].sort((a, b) => a.from - b.from);
}

const squeezed = (text: string): number => [...text.normalize().replace(/\n[ \t>]*|\s/g, "")].length;

export const asSeen: Reading = {
  pattern,
  wordsIn: (state, selected) =>
    without(selected, hiddenIn(state, selected))
      .map(({ from, to }) => state.sliceDoc(from, to))
      .join("")
      .replace(/\s*\n[\s>]*/g, " "),
  accepts(words, state, match) {
    const wanted = squeezed(words);
    if (squeezed(state.sliceDoc(match.from, match.to)) === wanted)
      return delimitersIn(state, match).length === 0;
    const seen = without(match, hiddenIn(state, match));
    const isWhole = seen[0]?.from === match.from && seen.at(-1)?.to === match.to;
    return isWhole && squeezed(seen.map(({ from, to }) => state.sliceDoc(from, to)).join("")) <= wanted;
  },
};
