/** Keeps the person's edits off the delimiters, and the delimiters off the clipboard. */

import {
  type ChangeSpec,
  EditorState,
  type Extension,
  Prec,
  StateEffect,
  Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { contains, halvesOf, type Span } from "../marks";
import { cleanText, delimitersIn, marksIn, without } from "./markup";

/** The ids of suggestions that an edit deleted across. Only the channel may remove their markup. */
export const deletedAcross = StateEffect.define<string[]>();

function spareDelimiters(transaction: Transaction): Transaction | TransactionSpec {
  const state = transaction.startState;
  const specs: ChangeSpec[] = [];
  const rejected: string[] = [];
  let caret: { at: number; after: number } | undefined;
  transaction.changes.iterChanges((from, to, _fromB, _toB, insert) => {
    const change = { from, to };
    const delimiters = delimitersIn(state, change);
    if (delimiters.length === 0) {
      specs.push({ from, to, insert });
      return;
    }
    const crossed = marksIn(state, change).filter((mark) =>
      halvesOf(mark).every((half) => contains(change, half)),
    );
    rejected.push(...crossed.map(({ id }) => id));
    // Proposed text is left for the rejection to remove, so that Ctrl+Z cannot bring it back as plan text.
    const spared = [...delimiters, ...crossed.flatMap((mark) => mark.new ?? [])].sort(
      (a, b) => a.from - b.from,
    );
    const at = Math.min(from, delimiters[0]?.from ?? from, crossed[0]?.from ?? from);
    specs.push({ from: at, insert }, ...without(change, spared));
    caret ??= { at, after: insert.length };
  });
  if (!caret) return transaction;
  const changes = state.changes(specs);
  return {
    changes,
    selection: { anchor: changes.mapPos(caret.at, -1) + caret.after },
    effects: rejected.length > 0 ? deletedAcross.of(rejected) : [],
    userEvent: transaction.annotation(Transaction.userEvent),
    scrollIntoView: transaction.scrollIntoView,
  };
}

/** Before Backspace or Delete acts, steps over any delimiter so that it takes the character one sees. */
function stepOverDelimiters(view: EditorView, direction: -1 | 1): void {
  const { empty, head } = view.state.selection.main;
  if (!empty) return;
  const beside = (at: number): Span | undefined =>
    delimitersIn(view.state, direction < 0 ? { from: at - 1, to: at } : { from: at, to: at + 1 })[0];
  let anchor = head;
  for (let next = beside(anchor); next; next = beside(anchor)) anchor = direction < 0 ? next.from : next.to;
  if (anchor !== head) view.dispatch({ selection: { anchor } });
}

function copiedText(_raw: string, state: EditorState): string {
  const { main } = state.selection;
  return cleanText(state, main.empty ? state.doc.lineAt(main.head) : main);
}

export const suggestionGuard: Extension = [
  EditorState.transactionFilter.of((transaction) =>
    transaction.docChanged ? spareDelimiters(transaction) : transaction,
  ),
  Prec.highest(
    EditorView.domEventHandlers({
      keydown({ key }, view) {
        if (key === "Backspace" || key === "Delete") stepOverDelimiters(view, key === "Delete" ? 1 : -1);
      },
    }),
  ),
  EditorView.clipboardOutputFilter.of(copiedText),
];
