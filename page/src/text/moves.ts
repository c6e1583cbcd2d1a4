/** Takes edits along when someone else's operation moves the text that they were made in. */

import type { Move, Op, Range } from "../wire";
import { type RangeMap, rangeMap } from "./mapping";
import { codePointLength, splitAfterCodePoints } from "./offsets";
import { append, compose, type Splice, splices, transform } from "./op";

type Replacement = Omit<Splice, "at">;

/** A move leaves out an item's `number`, which changes, and the line `breaks` after a block. These are their lengths. */
type Moved = Move & { text: string; number: number; breaks: number };

const numberEnding = (text: string): number => /(?:^|\n)( *\d+)$/.exec(text)?.[1]?.length ?? 0;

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
    const [own, after] = splitAfterCodePoints(rest, to - from);
    return { ...move, text: own, number: numberEnding(before), breaks: after.search(/[^\n]|$/) };
  });
}

/** The length of the text that an operation gives. */
const lengthAfter = (op: Op): number =>
  op.reduce<number>((sum, it) => sum + (typeof it === "string" ? codePointLength(it) : Math.max(0, it)), 0);

function replacing(length: number, replacements: Replacement[]): Op {
  const op: Op = [];
  let done = 0;
  for (const { from, to, text } of replacements.toSorted((a, b) => a.from - b.from)) {
    const start = Math.max(done, from);
    append(op, start - done);
    done = Math.max(start, to);
    append(op, text);
    append(op, start - done);
  }
  append(op, length - done);
  return op;
}

/** What removes the new numbers and line breaks that `theirs` gives to the blocks that I delete. */
function leftovers(deletions: Splice[], theirs: Op, moved: Moved[]): Replacement[] {
  const [found, toTheirs, inserts]: [Replacement[], RangeMap, Splice[]] = [
    [],
    rangeMap([theirs]),
    splices(theirs),
  ];
  const remove = (from: number, length: number): void =>
    void found.push({ from, to: from + length, text: "" });
  for (const { from, to } of deletions) {
    for (const insert of inserts.filter((it) => it.from < it.to && from < it.to && it.to < to)) {
      const number = numberEnding(insert.text);
      remove(insert.at + codePointLength(insert.text) - number, number);
    }
    for (const {
      from: [start, end],
      to: target,
      number,
      breaks,
    } of moved) {
      if (start < from || to < end) continue;
      if (from < start) remove(target[0] - number, number);
      remove(target[1], Math.min(breaks, to - end));
      // I took the breaks before the block in place of those after it, and they may end another block now.
      const before = start - number - from;
      if (to > end || before <= 0 || before > breaks) continue;
      const [first, last] = toTheirs([from, from + before], "closed");
      remove(target[1], before);
      found.push({ from: first, to: first, text: "\n".repeat(last - first) });
    }
  }
  return found;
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
      // The move has given the item its number, which makes mine one too many.
      const number = move.number > 0 && edit.to === start ? numberEnding(edit.text) : 0;
      const typedTo = edit.at + codePointLength(edit.text);
      if (number > 0) stranded.push({ from: typedTo - number, to: typedTo, text: "" });
      const text = edit.owner === move ? edit.text : "";
      if (!text && (edit.to <= start || end <= edit.from)) continue;
      repeated.push({ from: Math.max(edit.from, start) + offset, to: Math.min(edit.to, end) + offset, text });
      if (!text) continue;
      stranded.push({ from: edit.at, to: typedTo, text: "" });
      [from, to] = [Math.min(from, edit.at), Math.max(to, typedTo)];
    }
    followed.push({ from: [from, to], to: [move.to[0] + growth, move.to[0] + growth + to - from] });
    growth += to - from - (end - start);
  }

  // One by one, as the channel does it: the composed operation may break ties differently.
  let [mineAfter, theirsAfter] = [replacing(lengthAfter(theirs), []), theirs];
  for (const op of ops) {
    const transformed = transform(op, theirsAfter);
    [mineAfter, theirsAfter] = [compose(mineAfter, transformed[0]), transformed[1]];
  }
  const [removal] = transform(replacing(lengthAfter(mine), stranded), theirsAfter);
  const inTheirs = (replacements: Replacement[]): Op => replacing(lengthAfter(theirs), replacements);
  const [tidying] = transform(inTheirs(leftovers(edits, theirs, moved)), compose(mineAfter, removal));
  const [repeat, rest] = transform(inTheirs(repeated), [mineAfter, removal, tidying].reduce(compose));
  const toFinal = rangeMap([rest]);
  return {
    followUp: [removal, tidying, repeat].reduce(compose),
    moves: followed.map(({ from, to }) => ({ from, to: toFinal(to, "closed") })),
  };
}
