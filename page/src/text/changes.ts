/** The editor's changes as the wire's operations, and back. */

import { ChangeSet, type Text } from "@codemirror/state";
import type { Op } from "../wire";
import { splitsPair, toCodePoints, toUnits } from "./offsets";
import { append, splices } from "./op";

/** A changed stretch: `fromA` to `toA` in the text before, `fromB` to `toB` in the text after. */
export type Change = { fromA: number; toA: number; fromB: number; toB: number };

/** Widened to whole code points, since a browser may report 🔴 to 🟢 as a change of half a pair. */
export function wholeChanges(changes: ChangeSet, before: Text, after: Text): Change[] {
  const whole: Change[] = [];
  changes.iterChangedRanges((fromA, toA, fromB, toB) => {
    const left = Number(splitsPair(before, fromA) || splitsPair(after, fromB));
    const right = Number(splitsPair(before, toA) || splitsPair(after, toB));
    const end = { toA: toA + right, toB: toB + right };
    const last = whole.at(-1);
    if (last && last.toA >= fromA - left) Object.assign(last, end);
    else whole.push({ fromA: fromA - left, fromB: fromB - left, ...end });
  });
  return whole;
}

export function toOp(changes: ChangeSet, before: Text, after: Text): Op {
  const op: Op = [];
  let done = 0;
  for (const { fromA, toA, fromB, toB } of wholeChanges(changes, before, after)) {
    const [from, to] = [toCodePoints(before, fromA), toCodePoints(before, toA)];
    append(op, from - done);
    append(op, after.sliceString(fromB, toB));
    append(op, from - to);
    done = to;
  }
  append(op, toCodePoints(before, before.length) - done);
  return op;
}

export function toChanges(op: Op, before: Text): ChangeSet {
  const specs = splices(op).map(({ from, to, text }) => ({
    from: toUnits(before, from),
    to: toUnits(before, to),
    insert: text,
  }));
  return ChangeSet.of(specs, before.length, "\n");
}
