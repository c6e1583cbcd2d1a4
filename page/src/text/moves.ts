/** Takes edits along when someone else's operation moves the text that they were made in. */

import type { Move, Op, Range } from "../wire";
import { rangeMap } from "./mapping";
import { codePointLength, splitAfterCodePoints } from "./offsets";
import { append, compose, type Splice, splices, transform } from "./op";

type Replacement = Omit<Splice, "at">;

/** `lead` is what the operation writes before the moved text on its line. */
type Moved = Move & { text: string; lead: string };

/** A moved item gets a new number, which is no part of the move. */
const LIST_NUMBER = /^\s*\d+$/;

/** A place at the edge of moved text goes with it unless a line break lies between them. */
export function goesWith([from, to]: Range, text: string, position: number): boolean {
  if (position === to) return !text.endsWith("\n");
  return position === from ? !text.startsWith("\n") : from < position && position < to;
}

function withText(moves: Move[], op: Op): Moved[] {
  const inserts = splices(op);
  return moves.map((move) => {
    const [from, to] = move.to;
    const { at = 0, text = "" } = inserts.findLast((insert) => insert.at <= from) ?? {};
    const [before, rest] = splitAfterCodePoints(text, from - at);
    const lead = before.slice(before.lastIndexOf("\n") + 1);
    return { ...move, text: splitAfterCodePoints(rest, to - from)[0], lead };
  });
}

/** The length of the text that an operation gives. */
const lengthAfter = (op: Op): number =>
  op.reduce<number>((sum, it) => sum + (typeof it === "string" ? codePointLength(it) : Math.max(0, it)), 0);

/** The replacements must be in order. */
function replacing(length: number, replacements: Replacement[]): Op {
  const op: Op = [];
  let done = 0;
  for (const { from, to, text } of replacements) {
    for (const component of [from - done, text, from - to]) append(op, component);
    done = to;
  }
  append(op, length - done);
  return op;
}

/**
 * My `ops`, one after another, and `theirs` start from the same text, and `theirs` makes the `moves`. Gives the edit that
 * follows both and puts my changes into the moved text, and the moves from my text to the final one.
 */
export function followMoves(ops: Op[], theirs: Op, moves: Move[]): { followUp: Op; moves: Move[] } {
  const mine = ops.reduce(compose);
  const moved = withText(moves, theirs).sort((a, b) => a.to[0] - b.to[0]);
  const edits = splices(mine).map((edit) => ({
    ...edit,
    owner: moved.find(({ from, text }) =>
      edit.from < edit.to ? from[0] <= edit.from && edit.from < from[1] : goesWith(from, text, edit.from),
    ),
  }));
  const toMine = rangeMap([mine]);
  const [stranded, repeated]: [Replacement[], Replacement[]] = [[], []];
  const followed: Move[] = [];
  let growth = 0;
  for (const move of moved) {
    const [start, end] = move.from;
    const offset = move.to[0] - start;
    let [from, to] = toMine(move.from, "closed");
    for (const edit of edits) {
      const text = edit.owner === move ? edit.text : "";
      if (!text && (edit.to <= start || end <= edit.from)) continue;
      const number = edit.from < start && LIST_NUMBER.test(move.lead) ? move.lead.length : 0;
      const first = Math.max(edit.from, start - number, (repeated.at(-1)?.to ?? 0) - offset);
      repeated.push({ from: first + offset, to: Math.min(edit.to, end) + offset, text });
      growth -= Math.max(0, start - first);
      if (!text) continue;
      const typedTo = edit.at + codePointLength(text);
      stranded.push({ from: edit.at, to: typedTo, text: "" });
      [from, to] = [Math.min(from, edit.at), Math.max(to, typedTo)];
    }
    followed.push({ from: [from, to], to: [move.to[0] + growth, move.to[0] + growth + to - from] });
    growth += to - from - (end - start);
  }
  stranded.sort((a, b) => a.from - b.from);

  // One by one, as the channel does it: the composed operation may break ties differently.
  let [mineAfter, theirsAfter] = [replacing(lengthAfter(theirs), []), theirs];
  for (const op of ops) {
    const transformed = transform(op, theirsAfter);
    [mineAfter, theirsAfter] = [compose(mineAfter, transformed[0]), transformed[1]];
  }
  const [removal] = transform(replacing(lengthAfter(mine), stranded), theirsAfter);
  const [repeat, rest] = transform(replacing(lengthAfter(theirs), repeated), compose(mineAfter, removal));
  const toFinal = rangeMap([rest]);
  return {
    followUp: compose(removal, repeat),
    moves: followed.map(({ from, to }) => ({ from, to: toFinal(to, "closed") })),
  };
}
