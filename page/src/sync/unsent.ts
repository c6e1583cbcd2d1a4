/** Text that the channel never took, in a form that can be shown and put back into another text. */

import type { Text } from "@codemirror/state";
import { splitsPair, toUnits } from "../text/offsets";
import { compose, splices } from "../text/op";
import type { PersonSignal } from "../wire";
import { editsOf, type Pending, signalsOf } from "./client";

const CONTEXT_UNITS = 48;
const SHORTEST_CONTEXT = 6;

/** `place` is missing for words that were meant for the agent and not for the plan. */
export type Piece = { text: string; place?: { offset: number; after: string } };

export function wordsOf({ payload }: PersonSignal): Piece[] {
  const { text, note, reason } = payload as { text?: string; note?: string; reason?: string };
  const words = text ?? note ?? reason;
  return words ? [{ text: words }] : [];
}

/** `local` is the text with the outbox's edits in it. */
export function unsentPieces(outbox: Pending[], local: Text): Piece[] {
  const edits = editsOf(outbox);
  const inserts = edits.length > 0 ? splices(edits.reduce(compose)).filter(({ text }) => text) : [];
  const typed = inserts.map(({ at, text }): Piece => {
    const offset = toUnits(local, at);
    return { text, place: { offset, after: local.sliceString(Math.max(0, offset - CONTEXT_UNITS), offset) } };
  });
  return [...typed, ...signalsOf(outbox).flatMap(wordsOf)];
}

/** Where a piece belongs: behind the words it followed, or else at the end of the line where it was. */
export function placeIn(doc: Text, { offset, after }: NonNullable<Piece["place"]>): number {
  if (offset === 0) return 0;
  const whole = doc.toString();
  for (let length = after.length; length >= Math.min(SHORTEST_CONTEXT, after.length); length >>= 1) {
    const context = after.slice(-length);
    const ends = [whole.lastIndexOf(context, offset - length), whole.indexOf(context, offset - length)]
      .filter((start) => start >= 0)
      .map((start) => start + length)
      .sort((a, b) => Math.abs(a - offset) - Math.abs(b - offset));
    if (ends[0] !== undefined && !splitsPair(doc, ends[0])) return ends[0];
  }
  return doc.lineAt(Math.min(offset, doc.length)).to;
}
