/** Which line breaks only wrap a paragraph. Plans also put one fact on each line, and those lines are meant. */

/** No one wraps at fewer columns than this. */
const NARROWEST = 50;
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\u3000-\u303f\uff00-\uff60]/gu;
const SENTENCE_END = /[.:!?。：！？][)*_`"”]*$/;
const LABEL = /^(?:\*\*[^*]+(?::\*\*|\*\*:)|[A-Z][\w -]{0,24}: |\||!\[|\p{Extended_Pictographic})/u;
export const HARD_BREAK = /(?: {2}|\\)$/;

export interface Wrap {
  /** A paragraph flows only if one of its wraps is inside a sentence. */
  readonly midSentence: boolean;
  /** Chinese and Japanese put no spaces between words. */
  readonly tight: boolean;
}

function columns(text: string): number {
  return text.length + (text.match(WIDE)?.length ?? 0);
}

/** Null if the break between two lines looks meant. */
export function wrapBetween(line: string, next: string): Wrap | null {
  const [before, after] = [line.trimEnd(), next.replace(/^[\s>]+/, "")];
  const word = /^\S*/.exec(after)?.[0] ?? "";
  if (columns(before) + Math.min(word.length, 30) < NARROWEST || LABEL.test(after)) return null;
  return {
    midSentence: !SENTENCE_END.test(before),
    tight: columns(before.slice(-1) + after.charAt(0)) === 4,
  };
}
