/** Fits the undoing of an edit to what others have written since. */

import { ChangeSet, type Text } from "@codemirror/state";
import type { Span } from "../marks";

type Replacement = Span & { insert: string };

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

function replacementsOf(changes: ChangeSet): Replacement[] {
  const replacements: Replacement[] = [];
  changes.iterChanges((from, to, _fromB, _toB, text) => {
    replacements.push({ from, to, insert: text.toString() });
  });
  return replacements;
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

export function rebase({ doc, changes, since }: Undoing): Rebased {
  const setOf = (parts: Replacement[]): ChangeSet => ChangeSet.of(parts, doc.length, "\n");
  // What was taken away and put back, as by a decision and its undoing, is no change.
  const theirs = replacementsOf(since).filter(({ from, to, insert }) => insert !== doc.sliceString(from, to));
  const mine = replacementsOf(changes);
  const contested = new Set(
    mine.filter((part) => part.insert !== "" && theirs.some((other) => contests(doc, part, other))),
  );
  const [made, left] = [setOf(mine.filter((part) => !contested.has(part))), setOf([...contested])];
  // Words at the end of a line stay on it when a line was added there.
  const ends = new Set(mine.map(({ to }) => to));
  const mineFirst = theirs.some(({ from, insert }) => ends.has(from) && insert.startsWith("\n"));
  const others = setOf(theirs);
  return {
    changes: made.map(others, mineFirst),
    since: left.map(made).invert(made.apply(doc)).compose(others.map(made, !mineFirst)),
    contested: contested.size > 0,
  };
}
