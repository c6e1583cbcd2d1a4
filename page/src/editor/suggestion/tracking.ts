/**
 * Follows suggestions through edits that touch their markup, ahead of the channel's records. So every
 * mark that is drawn has all its markup, and one that the person deletes and puts back is drawn at once.
 */

import type { Text } from "@codemirror/state";
import type { Change } from "../../text/changes";
import { contains, markupOf, overlaps, type Span, type SuggestionMark } from "../marks";

export type Suggestion = SuggestionMark & {
  readonly damaged: boolean;
  /** The person has put it back, and the channel has not confirmed that yet. */
  readonly returned?: true;
};

/** A suggestion that the person deleted whole, with its positions counted from the start of its `text`. */
export type Deleted = { readonly mark: SuggestionMark; readonly text: string; readonly mayReturn: boolean };

const TRAILER_END = "<<}";

export const replacedBy = ({ fromA, toA }: Change): Span => ({ from: fromA, to: toA });

export function shifted(mark: SuggestionMark, by: number): SuggestionMark {
  const shift = ({ from, to }: Span): Span => ({ from: from + by, to: to + by });
  return { id: mark.id, ...shift(mark), old: mark.old && shift(mark.old), new: mark.new && shift(mark.new) };
}

/** What the changes leave of a suggestion's markup. */
export function markupAfter(mark: SuggestionMark, changes: Change[]): "whole" | "broken" | "gone" {
  if (!changes.some(({ fromA, toA }) => fromA < mark.to && mark.from < toA)) return "whole";
  const [markup, replaced] = [markupOf(mark), changes.map(replacedBy)];
  if (markup.every((piece) => replaced.some((span) => contains(span, piece)))) return "gone";
  return markup.some((piece) => replaced.some((span) => overlaps(span, piece))) ? "broken" : "whole";
}

/** The deleted suggestions whose text the changes insert, at their places in `doc`, the text after. */
export function reinserted(deleted: readonly Deleted[], changes: Change[], doc: Text): Deleted[] {
  if (deleted.length === 0) return [];
  return changes.flatMap(({ fromB, toB }) => {
    const inserted = doc.sliceString(fromB, toB);
    if (!inserted.includes(TRAILER_END)) return [];
    return deleted.flatMap((each) => {
      const index = inserted.indexOf(each.text);
      return index < 0 ? [] : { ...each, mark: shifted(each.mark, fromB + index) };
    });
  });
}

/** The channel takes a suggestion back only once for each time that it was deleted. */
export function barred(deleted: readonly Deleted[], ids: ReadonlySet<string>): readonly Deleted[] {
  return deleted.map((each) => (ids.has(each.mark.id) ? { ...each, mayReturn: false } : each));
}
