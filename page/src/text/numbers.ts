/** Two edits that renumber the same list item at once leave it both numbers, as in `44.`. */

import type { Text } from "@codemirror/state";
import type { Op } from "../wire";
import { codePointLength, toUnits } from "./offsets";
import { compose, splices } from "./op";

/** The digits of mine to delete. `doc` is the result both of my unsent edits and of `theirs`, each carried over the other. */
export function doubledNumbers(mine: Op[], theirs: Op, doc: Text): { from: number; to: number }[] {
  if (mine.length === 0) return [];
  const written = splices(mine.reduce(compose)).filter(({ text }) => /\d$/.test(text));
  const ends = new Set(written.map(({ at, text }) => at + codePointLength(text)));
  return splices(theirs).flatMap(({ at, text }) => {
    if (!ends.has(at) || !/\d$/.test(text)) return [];
    const to = toUnits(doc, at);
    const line = doc.lineAt(to);
    const digits = /^[ \t>]*(\d+)$/.exec(doc.sliceString(line.from, to))?.[1];
    return digits && /^\d+[.)] /.test(doc.sliceString(to, line.to)) ? { from: to - digits.length, to } : [];
  });
}
