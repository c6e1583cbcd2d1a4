/** Keeps the person's edits off the delimiters: a suggestion's markup is deleted whole or not at all. */

import {
  type ChangeSpec,
  EditorState,
  type Extension,
  Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { contains, halvesOf, markupOf, overlaps, type Span, type SuggestionMark } from "../marks";
import { delimitersIn, marksIn, without } from "./markup";

/** The suggestions of which a change takes all that one sees, and some of the markup. */
function marksCrossed(state: EditorState, change: Span): SuggestionMark[] {
  return marksIn(state, change).filter(
    (mark) =>
      halvesOf(mark).every((half) => contains(change, half)) &&
      markupOf(mark).some((delimiter) => overlaps(delimiter, change)),
  );
}

/** What a change may delete, in order. With `replaces`, it puts text in that place. */
function deletable(state: EditorState, change: Span, replaces: boolean): Span[] {
  const delimiters = delimitersIn(state, change);
  const seen = without(change, delimiters);
  const retypesProposal = ({ new: proposed }: SuggestionMark): boolean =>
    replaces && proposed !== null && seen.every((piece) => contains(proposed, piece));
  const crossed = marksCrossed(state, change).filter((mark) => !retypesProposal(mark));
  const whole = {
    from: Math.min(change.from, crossed[0]?.from ?? change.from),
    to: Math.max(change.to, crossed.at(-1)?.to ?? change.to),
  };
  const spared = delimiters.filter((delimiter) => !crossed.some((mark) => contains(mark, delimiter)));
  return without(whole, spared);
}

function spareDelimiters(transaction: Transaction): Transaction | TransactionSpec {
  const state = transaction.startState;
  const specs: ChangeSpec[] = [];
  let caret: { at: number; after: number } | undefined;
  transaction.changes.iterChanges((from, to, _fromB, _toB, insert) => {
    const [delimiter] = delimitersIn(state, { from, to });
    if (!delimiter) {
      specs.push({ from, to, insert });
      return;
    }
    const [first = { from: delimiter.from }, ...rest] = deletable(state, { from, to }, insert.length > 0);
    specs.push({ ...first, insert }, ...rest);
    caret ??= { at: first.from, after: insert.length };
  });
  if (!caret) return transaction;
  const changes = state.changes(specs);
  return {
    changes,
    selection: { anchor: changes.mapPos(caret.at, -1) + caret.after },
    userEvent: transaction.annotation(Transaction.userEvent),
    scrollIntoView: transaction.scrollIntoView,
  };
}

export const suggestionGuard: Extension = EditorState.transactionFilter.of((transaction) =>
  transaction.docChanged ? spareDelimiters(transaction) : transaction,
);
