/** Fits the undoing of an edit to what others have written since. */

import { ChangeSet, type Text } from "@codemirror/state";
import type { Span } from "../marks";

type Replacement = Span & { insert: string };
/** `at` is where its text starts afterwards. */
type Change = Replacement & { at: number };

/** `changes` undo an edit of which `doc` was the result, and `since` leads from there to the present. */
export type Undoing = { doc: Text; changes: ChangeSet; since: ChangeSet };

export type Rebased = {
  /** For the present text. */
  changes: ChangeSet;
  /** From the text before the edit to the one that `changes` give. */
  since: ChangeSet;
  /** Some of the edit stays, because others have written in its place. */
  contested: boolean;
};

/** A moved item may have another number. */
const LIST_NUMBER = /^\s*\d+[.)]\s+/;

function changesIn(set: ChangeSet): Change[] {
  const changes: Change[] = [];
  set.iterChanges((from, to, at, _end, text) => changes.push({ from, to, at, insert: text.toString() }));
  return changes;
}

const linesOf = (text: string): string[] => text.split("\n").flatMap((line) => line.trim() || []);

/** Whether bringing back the text of `mine` would repeat their words, or set rival words beside them. */
function contests(doc: Text, mine: Replacement, theirs: Replacement): boolean {
  if (theirs.from < mine.to && mine.from < theirs.to) return true;
  // A diff may put the same word on either side of a space.
  const [from, to] = [Math.min(mine.to, theirs.to), Math.max(mine.from, theirs.from)];
  if (to - from > 2 || !mine.insert.trim() || !theirs.insert.trim()) return false;
  const between = doc.sliceString(from, to);
  if (between.trim()) return false;
  const theirLines = new Set(linesOf(theirs.insert));
  if (theirs.insert.includes(mine.insert.trim())) return true;
  if (linesOf(mine.insert).some((line) => theirLines.has(line))) return true;
  const fillsTheGap = mine.from === mine.to && theirs.from === theirs.to;
  return fillsTheGap && !`${between}${theirs.insert}`.includes("\n");
}

/** The same replacement in the present text, if they took its lines away and put them in at one other place. */
function followMove(doc: Text, mine: Replacement, theirs: Change[]): Replacement | null {
  if (!theirs.some(({ from, to }) => from < to && from <= mine.from && mine.to <= to)) return null;
  const first = doc.lineAt(mine.from);
  const start = Math.min(mine.from, first.from + (LIST_NUMBER.exec(first.text)?.[0].length ?? 0));
  const lines = doc.sliceString(start, doc.lineAt(mine.to).to);
  if (!lines.trim()) return null;
  const [place, ...others] = theirs.filter(({ insert }) => insert.includes(lines));
  if (!place || others.length > 0) return null;
  const index = place.insert.indexOf(lines);
  if (index !== place.insert.lastIndexOf(lines)) return null;
  const shift = place.at + index - start;
  return { from: mine.from + shift, to: mine.to + shift, insert: mine.insert };
}

/**
 * A diff may delete "word " where " word" was typed. Undoing the typing would then delete the other space too.
 * So their deletion slides onto my edit, where that gives the same text.
 */
function aligned(doc: Text, mine: Replacement[], theirs: Change[]): Change[] {
  return theirs.map((change, index) => {
    const { from, to, insert } = change;
    const [floor, ceiling] = [theirs[index - 1]?.to ?? 0, theirs[index + 1]?.from ?? doc.length];
    for (const part of insert ? [] : mine.filter((each) => each.from < to && from < each.to)) {
      const [start, end] = [part.from - from, part.to - to];
      if (start * end <= 0) continue;
      const by = Math.abs(start) < Math.abs(end) ? start : end;
      const passed = (edge: number): string =>
        doc.sliceString(edge + Math.min(by, 0), edge + Math.max(by, 0));
      if (floor <= from + by && to + by <= ceiling && passed(from) === passed(to)) {
        return { ...change, from: from + by, to: to + by };
      }
    }
    return change;
  });
}

export function rebase({ doc, changes, since }: Undoing): Rebased {
  const setOf = (parts: Replacement[], length = doc.length): ChangeSet => ChangeSet.of(parts, length, "\n");
  // What was taken away and put back, as by a decision and its undoing, is no change.
  const real = changesIn(since).filter(({ from, to, insert }) => insert !== doc.sliceString(from, to));
  const mine = changesIn(changes);
  const theirs = aligned(doc, mine, real);
  const [inPlace, left, moved]: [Replacement[], Replacement[], Replacement[]] = [[], [], []];
  for (const part of mine) {
    const followed = followMove(doc, part, theirs);
    if (followed) moved.push(followed);
    const stays = followed || (part.insert !== "" && theirs.some((other) => contests(doc, part, other)));
    (stays ? left : inPlace).push(part);
  }
  // Words at the end of a line stay on it when a line was added there.
  const ends = new Set(inPlace.map(({ to }) => to));
  const mineFirst = theirs.some(({ from, insert }) => ends.has(from) && insert.startsWith("\n"));
  const [made, others] = [setOf(inPlace), setOf(theirs)];
  const here = made.map(others, mineFirst);
  const elsewhere = setOf(moved, since.newLength).map(here);
  const unmade = setOf(left).map(made).invert(made.apply(doc));
  return {
    changes: here.compose(elsewhere),
    since: unmade.compose(others.map(made, !mineFirst)).compose(elsewhere),
    contested: left.length > moved.length,
  };
}
