/** An edit at a folded section opens it. One that would delete some of its text does nothing else. */

import { foldedRanges, unfoldEffect } from "@codemirror/language";
import { EditorState, type Extension, type Transaction } from "@codemirror/state";
import { editDeclined } from "../editor/input";
import { contains, overlaps, type Span } from "../editor/marks";

function leavesFolded(transaction: Transaction, change: Span, fold: Span, insert: string): boolean {
  const isInHeading = change.to === fold.from && !insert.includes("\n");
  // A section can be cut with its heading, and all of the plan can be replaced.
  const isCut = transaction.isUserEvent("delete.cut") && change.from < fold.from && contains(change, fold);
  return isInHeading || isCut || change.to - change.from === transaction.startState.doc.length;
}

export const openingFolds: Extension = EditorState.transactionFilter.of((transaction) => {
  const folds = foldedRanges(transaction.startState);
  if (folds.size === 0 || transaction.isUserEvent("input.replace")) return transaction;
  const touched: Span[] = [];
  let deletes = false;
  transaction.changes.iterChanges((from, to, _from, _to, insert) =>
    folds.between(from, to, (start, end) => {
      const fold = { from: start, to: end };
      if (leavesFolded(transaction, { from, to }, fold, insert.toString())) return;
      touched.push(fold);
      deletes ||= from < to && (overlaps(fold, { from, to }) || from === end);
    }),
  );
  const effects = touched.map((fold) => unfoldEffect.of(fold));
  if (deletes && !transaction.isUserEvent("format"))
    return {
      effects: [...effects, editDeclined.of("That would have deleted folded text. It is unfolded now.")],
    };
  return effects.length > 0 ? [transaction, { effects }] : transaction;
});
