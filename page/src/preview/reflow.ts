/**
 * Flows hard-wrapped paragraphs to the page's width. Only breaks that look like wrapping are joined:
 * plans also put one fact on each line, and those lines are meant.
 */

import { type Line, type Range, RangeSet, RangeValue, StateField } from "@codemirror/state";
import { Decoration } from "@codemirror/view";
import type { Span } from "../editor/marks";
import { type DecorationBuilder, Glyphs, hidden } from "./builder";

/** No one wraps at fewer columns than this. */
const NARROWEST = 50;
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\u3000-\u303f\uff00-\uff60]/gu;
const SENTENCE_END = /[.:!?。：！？][)*_`"”]*$/;
const HARD_BREAK = /(?: {2}|\\)$/;
const LABEL = /^(?:\*\*[^*]+(?::\*\*|\*\*:)|[A-Z][\w -]{0,24}: |\||!\[|\p{Extended_Pictographic})/u;

const space = Decoration.replace({ widget: new Glyphs(" ") });

class Break extends RangeValue {
  override startSide = 1;
  override endSide = -1;
}

/** Breaks typed in this page are never joined, or Enter would seem to do nothing. */
export const typedBreaks = StateField.define<RangeSet<Break>>({
  create: () => RangeSet.empty,
  update(breaks, transaction): RangeSet<Break> {
    const add: Range<Break>[] = [];
    if (transaction.isUserEvent("input") && !transaction.isUserEvent("input.paste")) {
      transaction.changes.iterChanges((_fromA, _toA, from, _toB, inserted) => {
        const at = from + inserted.line(1).length;
        if (inserted.lines === 2) add.push(new Break().range(at, at + 1));
      });
    }
    return breaks.map(transaction.changes).update({ add });
  },
});

function wasTyped(builder: DecorationBuilder, position: number): boolean {
  let typed = false;
  builder.state.field(typedBreaks).between(position, position, (from) => {
    typed ||= from === position;
  });
  return typed;
}

function columns(text: string): number {
  return text.length + (text.match(WIDE)?.length ?? 0);
}

export function reflow(builder: DecorationBuilder, paragraph: Span): Range<Decoration>[] {
  const { doc } = builder.state;
  const breaks: { span: Span; midSentence: boolean; tight: boolean }[] = [];
  for (let line: Line = doc.lineAt(paragraph.from); line.to < paragraph.to; ) {
    const next = doc.line(line.number + 1);
    const before = builder.text.rowAt(line.to).text.trimEnd();
    const after = builder.text.rowAt(next.from).text.replace(/^[\s>]+/, "");
    const word = /^\S*/.exec(after)?.[0] ?? "";
    const wrapped = columns(before) + Math.min(word.length, 30) >= NARROWEST && !LABEL.test(after);
    if (wrapped && !HARD_BREAK.test(line.text) && !wasTyped(builder, line.to)) {
      breaks.push({
        span: { from: line.to, to: next.from + Math.max(0, next.text.search(/[^\s>]/)) },
        midSentence: !SENTENCE_END.test(before),
        // Chinese and Japanese put no spaces between words.
        tight: columns(before.slice(-1) + after.charAt(0)) === 4,
      });
    }
    line = next;
  }
  if (!breaks.some(({ midSentence }) => midSentence)) return [];
  return breaks.map(({ span, tight }) => (tight ? hidden : space).range(span.from, span.to));
}
