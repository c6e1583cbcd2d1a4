/** Flows hard-wrapped paragraphs to the page's width. */

import { type Line, type Range, RangeSet, RangeValue, StateField } from "@codemirror/state";
import { Decoration } from "@codemirror/view";
import type { Span } from "../editor/marks";
import { HARD_BREAK, type Wrap, wrapBetween } from "../text/markdown/wrapping";
import { type DecorationBuilder, Glyphs, hidden } from "./builder";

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

export function reflow(builder: DecorationBuilder, paragraph: Span): Range<Decoration>[] {
  const { doc } = builder.state;
  const breaks: (Wrap & { span: Span })[] = [];
  for (let line: Line = doc.lineAt(paragraph.from); line.to < paragraph.to; ) {
    const next = doc.line(line.number + 1);
    const wrap = wrapBetween(builder.text.rowAt(line.to).text, builder.text.rowAt(next.from).text);
    if (wrap && !HARD_BREAK.test(line.text) && !wasTyped(builder, line.to))
      breaks.push({
        ...wrap,
        span: { from: line.to, to: next.from + Math.max(0, next.text.search(/[^\s>]/)) },
      });
    line = next;
  }
  if (!breaks.some(({ midSentence }) => midSentence)) return [];
  return breaks.map(({ span, tight }) => (tight ? hidden : space).range(span.from, span.to));
}
