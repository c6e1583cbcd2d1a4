/** Which words differ between the two halves of a suggestion. */

import type { Span } from "../marks";

/** Chinese and Japanese have no spaces, so each of their characters is a word. So is a whole emoji. */
const WORD =
  /(?:(?:(?![\u2e80-\u9fff\uff00-\uffef])[\p{L}\p{N}\p{M}_])+|\S)(?:\u200d.|\p{M}|\p{Emoji_Modifier})*/gu;
const LONGEST_HALF = 20_000;
const MOST_COMPARISONS = 250_000;
/** With less in common than this, the shared words are chance and marking the rest only adds noise. */
const LEAST_SHARED = 0.4;

type Word = Span & { text: string };

const wordsIn = (text: string): Word[] =>
  Array.from(text.matchAll(WORD), ({ 0: word, index }) => ({
    text: word,
    from: index,
    to: index + word.length,
  }));

function unshared(words: Word[], shared: Set<Word>): Span[] {
  const spans: Span[] = [];
  let joins = false;
  for (const word of words) {
    if (!shared.has(word)) spans.push({ from: (joins ? spans.pop()?.from : null) ?? word.from, to: word.to });
    joins = !shared.has(word);
  }
  return spans;
}

function longestCommon(old: Word[], fresh: Word[]): Set<Word> {
  const width = fresh.length + 1;
  const lengths = new Uint16Array((old.length + 1) * width);
  const at = (row: number, column: number): number => lengths[row * width + column] ?? 0;
  const same = (row: number, column: number): boolean => old[row]?.text === fresh[column]?.text;
  for (let row = old.length - 1; row >= 0; row--) {
    for (let column = fresh.length - 1; column >= 0; column--) {
      lengths[row * width + column] = same(row, column)
        ? at(row + 1, column + 1) + 1
        : Math.max(at(row + 1, column), at(row, column + 1));
    }
  }
  const shared = new Set<Word>();
  for (let [row, column] = [0, 0]; row < old.length && column < fresh.length; ) {
    if (same(row, column)) shared.add(old[row++] as Word).add(fresh[column++] as Word);
    else if (at(row + 1, column) >= at(row, column + 1)) row++;
    else column++;
  }
  return shared;
}

/** Offsets into each half; null if the halves are too long or too unlike to compare by word. */
export function changedWords(oldText: string, newText: string): { old: Span[]; new: Span[] } | null {
  if (Math.max(oldText.length, newText.length) > LONGEST_HALF) return null;
  const [old, fresh] = [wordsIn(oldText), wordsIn(newText)];
  if (old.length * fresh.length > MOST_COMPARISONS) return null;
  const shared = longestCommon(old, fresh);
  if (shared.size === 0 || shared.size / 2 < LEAST_SHARED * Math.min(old.length, fresh.length)) return null;
  return { old: unshared(old, shared), new: unshared(fresh, shared) };
}
