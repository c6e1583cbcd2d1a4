/** What may enter the plan from this page: whole code points, no NUL, LF line ends, and no more than it holds. */

import {
  EditorState,
  type Extension,
  StateEffect,
  type Text,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { type Change, wholeChanges } from "../text/changes";
import { PLAN_BYTES } from "../wire";

/** The channel refuses an operation with a NUL or half of a surrogate pair. */
const NOT_TEXT = /[\0\p{Surrogate}]/gu;

/** Stands in for an edit that was not made, with the reason. */
export const editDeclined = StateEffect.define<string>();

/** Unchanged text is counted in units and not bytes, which errs towards letting the channel decide. */
function exceedsLimit(doc: Text, changed: Change[]): boolean {
  const inserted = changed.map(({ fromB, toB }) => doc.sliceString(fromB, toB)).join("");
  return doc.length - inserted.length + new TextEncoder().encode(inserted).length > PLAN_BYTES;
}

function filterInput(transaction: Transaction): TransactionSpec | TransactionSpec[] {
  if (!transaction.docChanged) return transaction;
  const { changes, startState, newDoc } = transaction;
  if (startState.readOnly)
    return {
      effects: editDeclined.of("This plan is approved. Reopen it to edit, or select some text to amend it."),
    };
  const changed = wholeChanges(changes, startState.doc, newDoc);
  if (newDoc.length > startState.doc.length && exceedsLimit(newDoc, changed)) {
    return {
      effects: editDeclined.of(`That would take the plan past its limit of ${PLAN_BYTES / 2 ** 20} MB.`),
    };
  }
  const fixes: { from: number; to: number; insert: string }[] = [];
  for (const { fromB, toB } of changed) {
    const text = newDoc.sliceString(fromB, toB);
    for (const { index } of text.matchAll(NOT_TEXT)) {
      fixes.push({ from: fromB + index, to: fromB + index + 1, insert: "\ufffd" });
    }
  }
  return fixes.length > 0 ? [transaction, { changes: fixes, sequential: true }] : transaction;
}

export const inputRules: Extension = [
  // A carriage return in the plan stays a character, as it is for the channel.
  EditorState.lineSeparator.of("\n"),
  EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
  EditorState.transactionFilter.of(filterInput),
];
