/** What may enter the plan from this page: whole code points, LF line ends, and no more than it holds. */

import { EditorState, type Extension, StateEffect, type Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { wholeChanges } from "../text/changes";

const MOST_BYTES = 10 * 1024 * 1024;
const LONE_SURROGATE = /\p{Surrogate}/gu;

/** Stands in for an edit that was not made, with the reason. */
export const editDeclined = StateEffect.define<string>();

function admit(transaction: Transaction): ReturnType<Parameters<typeof EditorState.transactionFilter.of>[0]> {
  if (!transaction.docChanged) return transaction;
  const { changes, startState, newDoc } = transaction;
  if (startState.readOnly) return { effects: editDeclined.of("This plan is approved. Reopen it to edit.") };
  const mends: { from: number; to: number; insert: string }[] = [];
  // The rest of the plan is counted in units, which errs towards letting the channel decide.
  let bytes = newDoc.length;
  for (const { fromB, toB } of wholeChanges(changes, startState.doc, newDoc)) {
    const text = newDoc.sliceString(fromB, toB);
    bytes += new TextEncoder().encode(text).length - text.length;
    for (const { index } of text.matchAll(LONE_SURROGATE)) {
      mends.push({ from: fromB + index, to: fromB + index + 1, insert: "\ufffd" });
    }
  }
  if (bytes > MOST_BYTES && newDoc.length > startState.doc.length) {
    return { effects: editDeclined.of("That would take the plan past its limit of 10 MB.") };
  }
  return mends.length > 0 ? [transaction, { changes: mends, sequential: true }] : transaction;
}

export const inputRules: Extension = [
  // A carriage return in the plan stays a character, as it is for the channel.
  EditorState.lineSeparator.of("\n"),
  EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
  EditorState.transactionFilter.of(admit),
];
