/** Takes out markup that the person has put back, if the channel would not take it for its suggestion. */

import { Transaction } from "@codemirror/state";
import { anchors, changesOf, isRemote, mapSuggestion, recordsArrived } from "../anchors";
import type { SuggestionMark } from "../marks";
import { without } from "./markup";
import { markupAfter, reinserted } from "./tracking";

/** The marks that may be stray, at their places after the transaction. */
function putBack(transaction: Transaction): SuggestionMark[] {
  const { startState, state, effects } = transaction;
  // Undo and redo pass by every filter, and the suggestion may have been pasted elsewhere or decided since.
  if (transaction.isUserEvent("undo") || transaction.isUserEvent("redo"))
    return reinserted(state.field(anchors).deleted, changesOf(transaction), state.doc).map(
      ({ mark }) => mark,
    );
  if (!isRemote(transaction) || !effects.some((effect) => effect.is(recordsArrived))) return [];
  // It may have been decided or revised while the person's edits were on their way.
  const changes = changesOf(transaction);
  return startState
    .field(anchors)
    .suggestions.filter((mark) => mark.returned && markupAfter(mark, changes) === "whole")
    .map((mark) => mapSuggestion(mark, changes));
}

/** Adds the transaction that leaves only the old text of each stray mark. */
export function withoutStrayMarkup(transactions: readonly Transaction[]): readonly Transaction[] {
  const last = transactions.at(-1);
  if (!last) return transactions;
  const isOpen = (mark: SuggestionMark): boolean =>
    last.state.field(anchors).suggestions.some(({ id, from }) => id === mark.id && from === mark.from);
  const changes = putBack(last).flatMap((mark) =>
    isOpen(mark) ? [] : without(mark, mark.old ? [mark.old] : []),
  );
  if (changes.length === 0) return transactions;
  const annotations = Transaction.addToHistory.of(false);
  return [...transactions, last.state.update({ changes, annotations, filter: false })];
}
